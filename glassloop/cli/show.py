"""Print a conversation's tree of steps, calls and results, or one step whole."""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.log import captions, outside_call_captions, tree
from glassloop.log.cost import cost_of
from glassloop.log.findings import Finding
from glassloop.log.inspection import Inspection, RunningTime
from glassloop.log.outside_calls import HttpRequest, OutsideCall, Retrieval
from glassloop.log.summary import outcome_of
from glassloop.log.to_json import as_text, state_of
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply, Step, ToolCall
from glassloop.runtime.check_decisions import json_or_text
from glassloop.store.conversations import Conversation, Store, checked_id
from glassloop.store.marks import Mark, marks_of
from glassloop.store.muted_findings import unmuted_findings

from .filters import add_owner, fields_of, runner_for
from .terminal import print_escaped, print_json
from .tree_lines import finding_lines

LONGEST = 200  # characters of a value, in the tree
LONGEST_NOTE = 800

Json = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("thread", metavar="ID", help="the conversation, as `glassloop list` prints it")
    parser.add_argument("--step", metavar="TURN.STEP", help="print this step whole: input, requests, replies, writes")
    parser.add_argument("--json", action="store_true", help="print one object, with nothing shortened")
    add_owner(parser)


def run(flags: argparse.Namespace) -> int:
    runner = runner_for(flags)
    runner.follow(checked_id(flags.thread))  # closes a turn whose process was killed
    if not (conversation := runner.store.find(flags.thread)):
        raise UsageError(f"There is no conversation {flags.thread!r}. `glassloop list` shows the ids.")
    if flags.step is not None:
        step = _whole_step(runner.store, conversation.id, flags.step)
        if flags.json:
            print_json(step)
        else:
            print_escaped(json.dumps(step, indent=2, ensure_ascii=False))
        return 0
    marks = marks_of(runner.store, conversation.id)
    turns = [
        (turn, unmuted_findings(runner.store, conversation.id, turn), marks.get(turn.number))
        for turn in runner.store.turns(conversation.id)
    ]
    if flags.json:
        print_json(fields_of(conversation) | {"turns": [_turn(*each) for each in turns]})
    else:
        print_escaped("\n".join(_lines(conversation, turns)))
    return 0


def _lines(conversation: Conversation, turns: list[tuple[Turn, list[Finding], Mark | None]]) -> Iterator[str]:
    yield conversation.title
    if conversation.origin == "watched":
        yield f"Watched in {conversation.project}: {_short(conversation.command)}"
    for turn, findings, mark in turns:
        spent = _spent(RunningTime(turn).total, turn.tokens, str(cost_of(turn)))
        yield f"\nTurn {turn.number + 1}: {outcome_of(turn)}{spent}"
        for labels in filter(None, map(outside_call_captions.labels, turn.labels)):
            yield "  " + ", ".join(f"{_short(name)}: {_short(value)}" for name, value in labels.items())
        yield from (f"  Note: {captions.shorten(note, LONGEST_NOTE)}" for note in _notes(turn))
        yield f"  > {_short(turn.question)}"
        for row in tree.rows(turn):
            yield from (f"{'  ' * (row.depth + 1)}{line}" for line in _row_lines(turn, row))
            for finding in (finding for finding in findings if finding.step is row.part):
                yield from (f"{'  ' * (row.depth + 2)}{line}" for line in finding_lines(finding))
        for interrupt in turn.pause.interrupts if turn.pause else ():
            yield f"  ? {_short(interrupt.value)}"
        if turn.end and not turn.answered:
            yield f"  ! {_short(captions.ending(turn.end))}"
        elif turn.end and (answer := turn.answer if turn.end.output is None else turn.end.output):
            yield f"  < {_short(answer)}"
        if mark:
            yield f"  Marked {mark.verdict}" + (f": {_short(mark.note)}" if mark.note else "")


def _row_lines(turn: Turn, row: tree.Row) -> Iterator[str]:
    part, spent = row.part, _spent(row.seconds, row.tokens)
    if isinstance(part, Step):
        yield f"{turn.number + 1}.{row.number} {_short(row.name)}  {_short(captions.doing(part))}".rstrip() + spent
        notes = [
            *captions.marks(part),
            *map(captions.note, part.notes),
            *map(captions.memory, part.memories),
            part.error,
        ]
        yield from (f"  {_short(note)}" for note in notes if note)
    elif isinstance(part, ToolCall):
        status = "rejected" if part.rejected else part.status
        result = ("" if status == "success" else f"[{status}] ") + _short(part.result)
        yield f"{_short(part.name)}({_short(captions.arguments(part.args))}) -> {result}".rstrip() + spent
        yield from (f"  {_short(captions.earlier_run(part, *each))}" for each in enumerate(part.earlier_runs, 1))
    else:
        yield _short(row.name) + spent
        return
    for depth, call in outside_call_captions.with_inner(part.outside_calls):
        indent = "  " * (depth + 1)
        yield f"{indent}{outside_call_captions.in_a_line(call, LONGEST, '->')}{_spent(call.seconds, (0, 0))}"
        for rank, document in enumerate(call.documents if isinstance(call, Retrieval) and not depth else (), 1):
            yield f"{indent}  {outside_call_captions.document_line(rank, document, LONGEST)}"


def _notes(turn: Turn) -> list[str]:
    return [note for note in dict.fromkeys([*turn.notices, captions.no_token_count(turn)]) if note]


def _short(value: Any) -> str:
    return captions.shorten(as_text(value), LONGEST)


def _spent(seconds: float, tokens: tuple[int, int], cost: str = "") -> str:
    parts = [captions.duration(seconds)] * bool(seconds) + [captions.count(sum(tokens), "token")] * any(tokens)
    parts += [cost] * bool(cost)
    return f"  ({', '.join(parts)})" if parts else ""


def _turn(turn: Turn, findings: list[Finding], mark: Mark | None) -> Json:
    numbers = {step.id: f"{turn.number + 1}.{number}" for number, step in enumerate(captions.listed_steps(turn), 1)}
    below: dict[str, list[Json]] = {"": []}
    for row in tree.rows(turn):
        below[row.id] = []
        below[row.parent].append(_row(turn, row) | {"children": below[row.id]})
    return {
        "turn": turn.number + 1,
        "question": turn.question,
        "runs": [labels.model_dump(exclude={"at", "kind"}) for labels in turn.labels],
        "outcome": outcome_of(turn),
        "notes": _notes(turn),
        "incomplete": turn.incomplete,
        "answer": turn.answer,
        "output": turn.end.output if turn.end else None,
        "error": captions.ending(turn.end) if turn.end and not turn.answered else "",
        "interrupts": [interrupt.model_dump() for interrupt in turn.pause.interrupts] if turn.pause else [],
        **_figures(RunningTime(turn).total, turn.tokens),
        "estimated_dollars": cost.dollars if (cost := cost_of(turn)).priced else None,
        "steps": below[""],
        "findings": [_finding(finding, numbers.get(finding.step.id, "")) for finding in findings],
        "mark": mark.model_dump(exclude={"turn"}) if mark else None,
    }


def _finding(finding: Finding, step: str) -> Json:
    told = {"happened": finding.happened, "mend": finding.mend, "evidence": finding.evidence}
    return {"kind": finding.kind, "step": step, "node": finding.step.node, **told}


def _row(turn: Turn, row: tree.Row) -> Json:
    part, common = row.part, {"name": row.name, "status": row.part.status, **_figures(row.seconds, row.tokens)}
    if isinstance(part, Step):
        common |= _outside_calls(part.outside_calls)
        return {"kind": "step", "step": f"{turn.number + 1}.{row.number}", **common, "error": part.error}
    return {"kind": "tool", **common, **_call(part)} if isinstance(part, ToolCall) else {"kind": "graph", **common}


def _figures(seconds: float, tokens: tuple[int, int]) -> Json:
    return {"seconds": round(seconds, 4), "input_tokens": tokens[0], "output_tokens": tokens[1]}


def _call(call: ToolCall) -> Json:
    status = "rejected" if call.rejected else call.status
    fields = {"name": call.name, "args": call.args, "status": status, "result": call.result}
    return (
        fields | {"earlier_runs": [*map(asdict, call.earlier_runs)]}
        if call.earlier_runs
        else fields | _outside_calls(call.outside_calls)
    )


def _outside_calls(calls: list[OutsideCall]) -> Json:
    """Each has its own `call`, and names in `within` the one that it was made for."""
    lists: Json = {"requests": [], "retrievals": [], "embeddings": []}
    for _, call in outside_call_captions.with_inner(calls):
        fields = call.start.model_dump(exclude={"at", "kind", "step", "tool"})
        fields |= {"seconds": round(call.seconds, 4), "error": call.error}
        if isinstance(call, HttpRequest):
            reply = {"status": call.end.status, "reply": call.end.body.model_dump()} if call.end else {}
            lists["requests"].append(fields | {"status": None, "reply": None} | reply)
        elif isinstance(call, Retrieval):
            lists["retrievals"].append(fields | {"documents": [each.model_dump() for each in call.documents]})
        else:
            lists["embeddings"].append(fields)
    return {name: found for name, found in lists.items() if found}


def _whole_step(store: Store, conversation: str, typed: str) -> Json:
    """A number alone is a step of the last turn."""
    if not (named := re.fullmatch(r"(?:(\d{1,9})\.)?(\d{1,9})", typed.strip())):
        raise UsageError(f"--step {typed!r} is not a step's number. Write it as the tree does, such as 1.2.")
    number = int(named[1] or store.turn_count(conversation)) - 1
    for turn in store.turns(conversation, number, number):
        for row in tree.rows(turn):
            if isinstance(step := row.part, Step) and row.number == int(named[2]):
                inspection = Inspection(turn, *store.before(conversation, number))
                return _row(turn, row) | {
                    "input": step.input.input if step.input else state_of(inspection.states_around(step)[0]),
                    "model_calls": [_model_call(inspection, reply) for reply in step.replies],
                    "tool_calls": [*map(_call, step.tool_calls)],
                    "memories": [use.model_dump(exclude={"at", "kind", "step", "tool"}) for use in step.memories],
                    "notes": [{"name": note.name, "data": note.data} for note in step.notes],
                    "writes": step.writes,
                    "routed_to": [target for route in step.routes for target in route.returned],
                    "traceback": turn.end.traceback if turn.end and step.status == "failed" else "",
                }
    raise UsageError(f"This conversation has no step {typed.strip()}. Leave out --step to see them all.")


def _model_call(inspection: Inspection, reply: Reply) -> Json:
    request = inspection.request(reply.call)
    return {"request": json_or_text(request.body) if request and request.body else None, "reply": reply.original}
