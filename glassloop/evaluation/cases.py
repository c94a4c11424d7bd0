"""Turns rows into cases, and checks every one against the agent before any of them runs."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.log.to_json import as_text, jsonable, to_json
from glassloop.user_graphs.inputs import input_of
from glassloop.user_graphs.protocol import Description
from glassloop.workspace import Workspace

from .case_files import COLUMNS, NO_TOOLS, Row, read_rows

BAD_ROWS_NAMED = 5


@dataclass(frozen=True)
class Case:
    place: str  # in its file, such as "row 3"
    question: str  # what is sent: a message, or a graph's input as JSON
    inputs: dict[str, Any]
    reference: dict[str, Any]  # LangSmith's `outputs`; an `expected` cell is {"answer": ...}
    tools: frozenset[str] | None  # None: not checked
    other_columns: Row


def read_cases(path: Path, workspace: Workspace, setup: AgentSetup, has_evaluators: bool) -> list[Case]:
    graph = workspace.graphs().description(setup.graph) if setup.graph else None
    cases, problems, columns = [], [], dict[str, Any]()
    for place, row in read_rows(path):
        columns |= row
        try:
            case = _case_of(place, jsonable(row), graph)
            _check_fits(case, workspace, setup, graph)
            cases.append(case)
        except UsageError as problem:
            problems.append(f"{path}, {place}: {problem}")
    if problems:
        more = [f"{len(problems) - BAD_ROWS_NAMED:,} more are wrong."] if problems[BAD_ROWS_NAMED:] else []
        raise UsageError("\n".join([*problems[:BAD_ROWS_NAMED], *more]))
    if not cases:
        raise UsageError(f"{path} has no cases. Add a row with an input.")
    if not (has_evaluators or columns.keys() & {"expected", "outputs", "tools"}):
        raise UsageError(
            f"{path} has no column named expected, only {', '.join(columns)}. Rename one, or give an --evaluator."
        )
    return cases


def _case_of(place: str, row: Row, graph: Description | None) -> Case:
    given = {name: cell for name, cell in row.items() if cell not in (None, "")}
    for ours, langsmiths in (("input", "inputs"), ("expected", "outputs")):
        if ours in given and langsmiths in given:
            raise UsageError(f"It has both {ours} and {langsmiths}. Keep one.")
    if "inputs" in given:
        inputs = _object_in(given, "inputs")
        question = _question_in(inputs, graph)
    else:
        inputs = {"input": given.get("input", "")}
        question = as_text(inputs["input"])
    if not question.strip():
        raise UsageError("The input is empty. Fill it in, or delete the row.")
    reference = _object_in(given, "outputs") if "outputs" in given else {}
    if "expected" in given:
        reference = {"answer": as_text(given["expected"])}
    others = {name: cell for name, cell in row.items() if name == "expected" or name not in COLUMNS}
    return Case(place, question, inputs, reference, _tools_in(given.get("tools")), others)


def _check_fits(case: Case, workspace: Workspace, setup: AgentSetup, graph: Description | None) -> None:
    if len(case.question) > (limit := workspace.settings.limits.max_message_chars):
        raise UsageError(f"The input is over {limit:,} characters. Shorten it, or raise --max-message-chars.")
    if graph:
        input_of(case.question, graph)
    elif unknown := sorted((case.tools or frozenset()).difference(setup.tools)):
        raise UsageError(f"There is no tool {unknown[0]!r}. Use {', '.join([*setup.tools, NO_TOOLS])}.")


def _object_in(row: Row, column: str) -> dict[str, Any]:
    try:
        value = json.loads(row[column]) if isinstance(row[column], str) else row[column]
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        other = "input" if column == "inputs" else "expected"
        raise UsageError(f'{column} must be a JSON object, like {{"name": "value"}}. For plain text, name it {other}.')
    return value


def _question_in(inputs: dict[str, Any], graph: Description | None) -> str:
    """LangSmith's inputs are an object, and a chat takes a message."""
    if graph and not graph.chats:
        return to_json(inputs)
    match list(inputs.values()):
        case [str(text)] | [[str(text)]] | [[["user" | "human", str(text)]]]:
            return text
        case [[{"role": "user", "content": str(text)} | {"type": "human", "content": str(text)}]]:
            return text
    if not graph:
        raise UsageError('A built-in agent takes one message. Write the inputs like {"question": "..."}.')
    if input_of(to_json(inputs), graph) is None:
        fields = ", ".join(graph.input["properties"])
        raise UsageError(f"This graph takes one text, or messages with any of its other fields. It has: {fields}.")
    return to_json(inputs)


def _tools_in(cell: Any) -> frozenset[str] | None:
    if cell is None:
        return None
    if isinstance(cell, str):
        return frozenset(() if cell.lower() == NO_TOOLS else re.findall(r"""[^\s,;|+\[\]"']+""", cell))
    if not (isinstance(cell, list) and all(isinstance(name, str) for name in cell)):
        raise UsageError('tools must be names, like "calculator, current_time".')
    return frozenset(name.strip() for name in cell)
