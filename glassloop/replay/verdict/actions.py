"""What a turn did that a replay checks: requests, routes, tool calls and results, the store, questions and output."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from glassloop.log.outside_calls import Start
from glassloop.log.to_json import as_text, is_message, text_of, to_json
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step
from glassloop.record.tape import ToolResult
from glassloop.replay.playback.stand_in_store import WRITES, what_was_read
from glassloop.replay.recorded_turn import RecordedPart, RecordedTurn, StepPaths

Kind = Literal["request", "route", "call", "result", "write", "read", "question", "outside"]


@dataclass(eq=False)
class CheckedAction:
    kind: Kind
    place: int  # among the turn's events
    step: str  # for a route, the step that it leads to
    name: str  # of the tool; for a route, of the nodes that it comes from
    value: Any  # a request's is its `RecordedRequest`, and an outside call's is its first event
    optional: bool = False  # today's code may do without it
    tool: str = ""  # the id of the tool call that it was done inside, or that it is the result of


def actions_of(recorded: RecordedTurn, is_compared: Callable[[Start], bool]) -> list[CheckedAction]:
    """All but the routes, and of the outside calls only those that are compared."""

    def action(kind: Kind, part: RecordedPart, name: str, value: Any, optional: bool = False) -> CheckedAction:
        return CheckedAction(kind, part.place, part.step, name, value, optional, part.tool)

    actions = [action("request", each, "", each, each.optional) for each in recorded.requests]
    for call in recorded.tool_calls:
        if recorded.rules.follows_steps:
            actions.append(action("call", call, call.name, call.args))
        if call.chosen and call.runs and call.ended and call.outcome:
            actions.append(
                CheckedAction("result", call.ended, call.step, call.name, _result(call.outcome), tool=call.call)
            )
    actions += [action("question", each, "", each.value) for each in recorded.questions]
    for outside in recorded.outside_calls:
        if not outside.sets_up and is_compared(start := outside.made.start):
            actions.append(action("outside", outside, start.kind, start, outside.optional))
    reads: dict[str, CheckedAction] = {}  # each once, as code may keep what it has read
    for memory in recorded.memories:
        if (use := memory.use).action in WRITES:
            written = {"namespace": [*use.namespace], "key": use.key, "value": use.value}
            actions.append(action("write", memory, "", written))
        elif recorded.rules.follows_steps:
            reads.setdefault(to_json(read := what_was_read(use)), action("read", memory, "", read))
    return [*actions, *reads.values()]


def writes_of(turn: Turn, paths: StepPaths) -> Iterator[tuple[str, tuple[Step, Any]]]:
    """By its path, each step that finished, with what it wrote to the state."""
    for step in turn.steps.values():
        if step.status == "done":
            yield paths[step.id], (step, _essence(step.writes or {}))


def outputs_of(recorded: RecordedTurn, today: RecordedTurn, same_graph: bool) -> tuple[Any, Any]:
    """A turn's ending holds only the answer of a chat, so the rest of its output is taken from the last state."""
    ends = [each.turn.end for each in (recorded, today) if each.turn.end]
    states = [each.last_state() for each in (recorded, today)]
    if not (same_graph and all(states)):
        old, new = (text_of(end.answer["content"]) if end.answer else end.output for end in ends)
        return _essence(old), _essence(new)
    if all(isinstance(end.output, dict) and end.output.keys() <= s.keys() for end, s in zip(ends, states, strict=True)):
        returned = {name for end in ends for name in end.output}  # the other channels are the graph's own affair
        states = [{name: value for name, value in state.items() if name in returned} for state in states]
    return _essence(states[0]), _essence(states[1])


def _result(outcome: ToolResult) -> Any:
    """What a tool gave or raised. Plain text, unless there is more to it."""
    if error := outcome.error:
        return f"raised {error.type.rpartition('.')[2]}: {error.text}"
    if isinstance(outcome.returned, dict) and "$value" in outcome.returned:
        result = _essence(outcome.returned["$value"])
    elif artifact := outcome.message.get("artifact"):
        result = {"content": text_of(outcome.message["content"]), "artifact": _essence(artifact)}
    else:
        result = text_of(outcome.message["content"])
    if outcome.message.get("status") == "error":
        result = f"failed: {as_text(result)}"
    return {"result": result, "wrote": _essence(outcome.wrote)} if outcome.wrote else result


def _essence(value: Any) -> Any:
    """A message counts by what it says. Its id and its metadata depend on the run, and on whether it was streamed."""
    match value:
        case dict() if is_message(value):
            calls = [{"name": call.get("name"), "args": call.get("args")} for call in value.get("tool_calls", [])]
            said = {"type": value["type"], "content": text_of(value["content"])}
            more = {"tool_calls": calls, "artifact": value.get("artifact"), "failed": value.get("status") == "error"}
            return said | {name: part for name, part in more.items() if part}
        case {"role": "user", "content": content} | ["user" | "human", content]:  # as a program gave its question
            return {"type": "human", "content": text_of(content)}
        case dict():
            return {name: _essence(item) for name, item in value.items()}
        case list():
            return [_essence(item) for item in value]
    return value
