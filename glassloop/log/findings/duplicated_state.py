"""A reducer added items that the channel already had, as when a node or a subgraph returns the whole list."""

from collections.abc import Iterator
from typing import Any

from ..captions import count
from ..events import StateChanged, StepFinished
from ..inspection import Inspection
from ..states import States
from ..to_json import is_message, state_of, to_json
from ..turn_parts import Step
from .finding import Finding

TITLE = "Duplicated state"


def find(inspection: Inspection) -> Iterator[Finding]:
    turn, states = inspection.turn, States(inspection.state_before)
    latest: dict[str, list[str]] = {}  # by graph: the lines of its state
    writers: dict[str, list[Step]] = {}  # by graph: the steps that have finished since that state
    for event in turn.events:
        if isinstance(event, StepFinished) and (step := turn.steps.get(event.step)) and isinstance(step.writes, dict):
            writers.setdefault(step.graph or step.parent, []).append(step)
        elif isinstance(event, StateChanged):
            graph = event.graph or event.inside
            before, latest[graph] = latest.get(graph, []), states.read(event)
            for step in writers.pop(graph, []):
                yield from _duplicated_by(step, before, latest[graph])


def _duplicated_by(step: Step, before: list[str], after: list[str]) -> Iterator[Finding]:
    for channel, written in step.writes.items():
        if not isinstance(written, list) or not _is_telling(written):
            continue
        old, new = _lines_of(channel, before), _lines_of(channel, after)
        if not old or new[: len(old)] != old or not set(old) <= set(new[len(old) :]):
            continue
        items = state_of(old)[channel]
        if written[: len(items)] == items or written[0] == {"unchanged_messages": len(items)}:
            yield Finding(
                step,
                happened=f"{step.node} returned the {count(len(items), 'item')} that '{channel}' already had, "
                "and the reducer added them again.",
                mend="Return only the new items, or use a reducer that merges by id, as add_messages does.",
                evidence={
                    "Items": f"{len(old):,} before, {len(new):,} after",
                    "The first that is there twice": items[0],
                },
                subject=channel,
            )


def _is_telling(written: list[Any]) -> bool:
    """A vote or a counter may well repeat a value. Several different values, or a message, do not repeat by chance."""
    if not written:
        return False
    first = written[0]
    is_old_messages = isinstance(first, dict) and "unchanged_messages" in first
    return is_old_messages or (is_message(first) and first["type"] == "human") or any(item != first for item in written)


def _lines_of(channel: str, lines: list[str]) -> list[str]:
    """One line for each item of the channel's list."""
    start = f"[{to_json(channel)},"
    return [line for line in lines if line.startswith(start)]
