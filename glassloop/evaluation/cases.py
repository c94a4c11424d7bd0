"""Turns rows into cases, and checks every one against the agent before any of them runs."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from langchain_core.messages import convert_to_openai_messages

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.log.to_json import as_text, jsonable, to_json
from glassloop.user_graphs.check_inputs import context_of, input_of, object_in
from glassloop.user_graphs.protocol import Description
from glassloop.workspace import Workspace

from .case_files import read_rows
from .case_files.columns import CHECK, COLUMNS, CONTEXT, NO_TOOLS, RESUME, THREAD, Row, is_ours
from .promptfoo_checks import VARIABLE, Assertion, read_assertion
from .reference_checks import describe_reference
from .resume import Resume, read_resume, value_of
from .stored_messages import messages_in

BAD_ROWS_NAMED = 5
NOTES = ("__description", "__metadata", "__metric")  # promptfoo's columns that change no verdict
LIKE_OURS = re.compile(r"expected.+|thread([ _]?id)?|resume")


@dataclass(frozen=True)
class Case:
    place: str  # in its file, such as "row 3"
    question: str  # what is sent: a message, or a graph's input as JSON. Empty if the case only resumes a turn.
    inputs: dict[str, Any]
    reference: dict[str, Any]  # LangSmith's `outputs`; an `expected` cell is {"answer": ...}
    tools: frozenset[str] | None  # None: not checked
    assertions: tuple[Assertion, ...]
    checks: tuple[str, ...]  # all of the above, in words
    other_columns: Row
    thread: str
    context: dict[str, Any]  # on top of the run's
    resume: Resume | None
    key: str  # as in `Attempt`
    ends_paused: bool = False  # the thread's next row resumes its turn

    @property
    def label(self) -> str:
        return self.question or f"Resume: {self.resume}"

    def setup_from(self, setup: AgentSetup) -> AgentSetup:
        if not self.context:
            return setup
        return setup.model_copy(update={"context": to_json(object_in(setup.context, "context") | self.context)})


def read_cases(path: Path, workspace: Workspace, setup: AgentSetup, has_evaluators: bool) -> list[Case]:
    reader = _CaseReader(workspace, setup, has_evaluators)
    problems, columns = [], dict[str, None]()
    for place, row in read_rows(path):
        columns |= dict.fromkeys(row)
        try:
            reader.add(place, jsonable(row))
        except UsageError as problem:
            problems.append(f"{path}, {place}: {problem}")
    if problems:
        more = [f"{len(problems) - BAD_ROWS_NAMED:,} more are wrong."] if problems[BAD_ROWS_NAMED:] else []
        raise UsageError("\n".join([*problems[:BAD_ROWS_NAMED], *more]))
    if not reader.cases:
        raise UsageError(f"{path} has no cases. Add a row with an input.")
    if not (has_evaluators or any(name in ("expected", "outputs", "tools") or CHECK in name for name in columns)):
        raise UsageError(
            f"{path} has no column named expected, only {', '.join(columns)}. Rename one, or give an --evaluator."
        )
    return reader.cases


def unread_columns(cases: Sequence[Case]) -> list[str]:
    """Warnings of columns that are named almost as ours are, and that only an evaluator would read."""
    filled = [(name, cell) for case in cases for name, cell in case.other_columns.items() if cell not in (None, "")]
    checks = (as_text(cell) for name, cell in filled if name.startswith(CHECK))
    variables = {name.lower() for check in checks for name in VARIABLE.findall(check)}
    return [
        f"Nothing reads the column {name}. If you meant {CHECK}, {THREAD} or {RESUME}, rename it."
        for name in dict(filled)
        if LIKE_OURS.fullmatch(name) and name not in variables
    ]


def conversations_of(cases: Sequence[Case]) -> list[list[int]]:
    """The numbers of the cases that run in each chat, in the order of the file."""
    chats: dict[str | int, list[int]] = {}
    for number, case in enumerate(cases):
        chats.setdefault(case.thread or number, []).append(number)
    return list(chats.values())


class _CaseReader:
    def __init__(self, workspace: Workspace, setup: AgentSetup, has_evaluators: bool) -> None:
        self.setup, self.has_evaluators = setup, has_evaluators
        self.graph = workspace.graphs().description(setup.graph) if setup.graph else None
        self.longest = workspace.settings.limits.max_message_chars
        self.cases: list[Case] = []
        self._last_of: dict[str, int] = {}  # the number of each thread's last case so far
        self._seen = Counter[str]()

    def add(self, place: str, row: Row) -> None:
        given = {name: cell for name, cell in row.items() if cell is not None and cell != ""}
        _check_columns(given)
        thread = as_text(given.get(THREAD, "")).strip()
        before = self.cases[self._last_of[thread]] if thread in self._last_of else None
        resume = read_resume(given[RESUME]) if RESUME in given else None
        inputs, question = self._input_in(given)
        if not question and not (resume and before):
            raise UsageError("The input is empty. Fill it in, or delete the row.")
        context = (before.context if before else {}) | self._context_in(given)
        reference, tools = _reference_in(given), self._tools_in(given.get("tools"))
        cells = (as_text(cell).strip() for name, cell in given.items() if name.startswith(CHECK))
        assertions = tuple(read_assertion(cell, row) for cell in cells if cell)
        checks = (*self._described(reference, tools), *map(str, assertions))
        others = {name: cell for name, cell in row.items() if name == "expected" or name not in COLUMNS}
        key = self._key(question, thread, context)
        case = Case(place, question, inputs, reference, tools, assertions, checks, others, thread, context, resume, key)
        if self.graph and context:
            context_of(case.setup_from(self.setup).context, self.graph.context)

        if before and not question:
            self.cases[self._last_of[thread]] = replace(before, ends_paused=True)
        if thread:
            self._last_of[thread] = len(self.cases)
        self.cases.append(case)

    def _key(self, question: str, thread: str, context: dict[str, Any]) -> str:
        """A number that counts equal cases, after the thread and the context if there are any."""
        setting = to_json([thread, sorted(context.items())]) if thread or context else ""
        self._seen[setting + question] += 1
        return f"{setting}{self._seen[setting + question] - 1}"

    def _input_in(self, given: Row) -> tuple[dict[str, Any], str]:
        """As evaluators get it, and as it is sent."""
        if "inputs" in given:
            inputs = _object_in(given, "inputs")
            question = _question_in(inputs, self.graph)
        else:
            inputs = {"input": given.get("input", "")}
            question = as_text(inputs["input"])
        if len(question) > self.longest:
            raise UsageError(
                f"The input is over {self.longest:,} characters. Shorten it, or raise --max-message-chars."
            )
        if not question.strip():
            return inputs, ""
        if self.graph:
            input_of(question, self.graph)
        return inputs, question

    def _context_in(self, given: Row) -> dict[str, Any]:
        cells = {name.removeprefix(CONTEXT): cell for name, cell in given.items() if name.startswith(CONTEXT)}
        if not cells:
            return {}
        if not self.graph:
            raise UsageError(f"{CONTEXT}{next(iter(cells))} sets the context of your own graph. Add --graph.")
        fields = self.graph.context.get("properties", {})
        in_lower_case = {name.lower(): name for name in fields}
        named = {name if name in fields else in_lower_case.get(name.lower(), name): cells[name] for name in cells}
        return {name: _context_value(name, cell, fields.get(name, {})) for name, cell in named.items()}

    def _tools_in(self, cell: Any) -> frozenset[str] | None:
        if cell is None:
            return None
        if isinstance(cell, str):
            cell = [] if cell.lower() == NO_TOOLS else re.findall(r"""[^\s,;|+\[\]"']+""", cell)
        if not (isinstance(cell, list) and all(isinstance(name, str) for name in cell)):
            raise UsageError('tools must be names, like "calculator, current_time".')
        tools = frozenset(name.strip() for name in cell)
        if not self.graph and (unknown := sorted(tools.difference(self.setup.tools))):
            known = ", ".join([*self.setup.tools, NO_TOOLS])
            raise UsageError(f"There is no tool {unknown[0]!r}. For your own graph, add --graph. Or use {known}.")
        return tools

    def _described(self, reference: dict[str, Any], tools: frozenset[str] | None) -> list[str]:
        fields = self.graph.channels.get("", ()) if self.graph else ()
        if self.graph and not (fields or self.graph.chats):  # such as an entrypoint, which may return anything
            fields = tuple(reference)
        described = [] if self.has_evaluators else describe_reference(reference, fields)
        if tools is not None:
            described.append(
                f"It calls {', '.join(sorted(tools))} and no other tool." if tools else "It calls no tool."
            )
        return described


def _check_columns(given: Row) -> None:
    for ours, langsmiths in (("input", "inputs"), ("expected", "outputs")):
        if ours in given and langsmiths in given:
            raise UsageError(f"It has both {ours} and {langsmiths}. Keep one.")
    for name in given:
        if f"_{name}".startswith((CHECK, THREAD, RESUME)):
            raise UsageError(f"The column {name} needs two underscores. Name it _{name}.")
        if name.startswith("__") and not (is_ours(name) or name.startswith(NOTES) or name.endswith("__")):
            raise UsageError(f"The column {name} is not supported. Remove it, or use {CHECK}, {THREAD} or {RESUME}.")


def _object_in(row: Row, column: str) -> dict[str, Any]:
    try:
        value = json.loads(row[column]) if isinstance(row[column], str) else row[column]
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        other = "input" if column == "inputs" else "expected"
        raise UsageError(f'{column} must be a JSON object, like {{"name": "value"}}. For plain text, name it {other}.')
    return value


def _reference_in(given: Row) -> dict[str, Any]:
    if "expected" in given:
        expected = given["expected"]
        return _with_openai_messages({"messages": expected}) if messages_in(expected) else {"answer": as_text(expected)}
    return _with_openai_messages(_object_in(given, "outputs")) if "outputs" in given else {}


def _question_in(inputs: dict[str, Any], graph: Description | None) -> str:
    """LangSmith's inputs are an object, and a chat takes a message."""
    if graph and not graph.chats:
        return to_json(inputs)
    match list(inputs.values()):
        case [str(text)] | [[str(text)]]:
            return text
        case [only] if messages := messages_in(only):
            if len(messages) == 1 and messages[0].type == "human" and isinstance(messages[0].content, str):
                return messages[0].content
            inputs = {"messages": only}
    if not graph:
        raise UsageError(
            'A built-in agent takes one message. For your own graph, add --graph. Or write {"question": "..."}.'
        )
    inputs = _with_openai_messages(inputs)
    if input_of(to_json(inputs), graph) is None:
        fields = ", ".join(graph.input["properties"])
        raise UsageError(f"This graph takes one text, or messages with any of its other fields. It has: {fields}.")
    return to_json(inputs)


def _with_openai_messages(fields: dict[str, Any]) -> dict[str, Any]:
    """Graphs and trajectory evaluators read `role` and `content`, but not every form in which messages are stored."""
    stored = fields.get("messages")
    if isinstance(stored, list) and all(isinstance(each, dict) and "role" in each for each in stored):
        return fields
    messages = messages_in(stored)
    return fields | {"messages": convert_to_openai_messages(messages)} if messages else fields


def _context_value(name: str, cell: Any, schema: dict[str, Any]) -> Any:
    """A table's cells are all text. One stays so if its field takes text or, with no schema, is named as an id."""
    types = [choice.get("type") for choice in schema.get("anyOf", [schema])]
    is_text = "string" in types if any(types) else name.lower().endswith("id")
    return value_of(cell) if isinstance(cell, str) and not is_text else cell
