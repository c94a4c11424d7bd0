"""What a turn did that a replay checks: its requests, routes, tool calls, writes to memory, questions and output."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from glassloop.log import events as e
from glassloop.log.parts import Step
from glassloop.log.shape import END, START, inside, parent_of
from glassloop.log.to_json import is_message, text_of

from .playback.stand_in_store import WRITES
from .recording import Recording

Kind = Literal["request", "route", "call", "memory", "question"]


@dataclass(eq=False)
class Act:
    kind: Kind
    place: int  # among the turn's events
    step: str  # for a route, the step that it leads to
    name: str  # of the tool; for a route, of the nodes that it comes from
    value: Any  # a request's is its `Exchange`
    optional: bool = False  # today's code may do without it


def acts_of(recording: Recording, with_routes: bool) -> list[Act]:
    """In order. A built-in graph is held to its requests alone, so that another implementation can replay it."""
    acts = [Act("request", x.place, x.step, "", x, x.optional) for x in recording.exchanges]
    if recording.turn.setup.graph:
        acts += [Act("call", each.place, each.step, each.name, each.args) for each in recording.results]
        acts += [Act("question", q.place, q.step, "", q.value) for q in recording.questions]
        for memory in recording.memories:
            if (use := memory.use).action in WRITES:
                written = {"namespace": list(use.namespace), "key": use.key, "value": use.value}
                acts.append(Act("memory", memory.place, use.step, "", written))
        acts += _routes(recording) if with_routes else ()
    return sorted(acts, key=lambda act: act.place)


def outputs_of(recorded: Recording, today: Recording, same_graph: bool) -> tuple[Any, Any]:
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


def _routes(recording: Recording) -> Iterator[Act]:
    """From each superstep to the next, in every graph that ran. The tasks of the Functional API have no such order."""
    turn, last_wave = recording.turn, dict[str, list[Step]]()
    seen: set[str] = set()
    for place, event in enumerate(turn.events):
        match event:
            case e.StepStarted() if event.step not in seen:
                step = turn.steps[event.step]
                if caller := turn.steps.get(step.caller):
                    seen.add(step.id)
                    yield Act("route", place, step.id, caller.node, step.node)
                    continue
                wave = [turn.steps[each] for each in step.beside] or [step]
                seen.update(each.id for each in wave)
                before = last_wave.get(step.graph)
                source = _names(before) if before else inside(parent_of(step.node), START)
                yield Act("route", place, step.id, source, _names(wave))
                last_wave[step.graph] = wave
            case e.GraphFinished(status="done") | e.TurnEnded(outcome="answered"):
                if ended := last_wave.pop(getattr(event, "graph", ""), None):
                    yield Act("route", place, ended[0].id, _names(ended), END)


def _names(wave: list[Step]) -> str:
    counted = sorted(Counter(step.node for step in wave).items())
    return " and ".join(f"{node} ({times} times)" if times > 1 else node for node, times in counted)


def _essence(value: Any) -> Any:
    """A message counts by what it says. Its id and its metadata depend on the run, and on whether it was streamed."""
    match value:
        case dict() if is_message(value):
            calls = [{"name": call.get("name"), "args": call.get("args")} for call in value.get("tool_calls", [])]
            said = {"type": value["type"], "content": text_of(value["content"])}
            return said | {name: x for name, x in (("tool_calls", calls), ("artifact", value.get("artifact"))) if x}
        case {"role": "user", "content": content} | ["user" | "human", content]:  # as a program gave its question
            return {"type": "human", "content": text_of(content)}
        case dict():
            return {name: _essence(item) for name, item in value.items()}
        case list():
            return [_essence(item) for item in value]
    return value
