"""How a user's graph goes on, pauses and ends, the same in a worker and on a server."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from glassloop.log import events as e
from glassloop.log.decisions import BREAKPOINT, FORK


@dataclass(frozen=True)
class Resumption:
    command: dict[str, Any]  # the fields of LangGraph's Command; with none, the run just goes on
    results: dict[str, str] = field(default_factory=dict)  # of tools, by the call's id


def resumption(answers: dict[str, Any]) -> Resumption:
    if fork := answers.get(FORK):
        return Resumption({"update": fork["update"]} if fork["update"] else {}, fork["results"])
    if BREAKPOINT in answers:
        update = answers[BREAKPOINT]
        return Resumption({"update": update} if update and isinstance(update, dict) else {})
    return Resumption({"resume": answers})


def breakpoint_pause(waiting: Sequence[str]) -> e.TurnPaused:
    """For `interrupt_before` and `interrupt_after`, which have no payload of their own."""
    text = (
        f"The graph was compiled to pause before {', '.join(waiting)}. "
        "Answer with a JSON object to update its state, or with anything else to go on."
    )
    return e.TurnPaused(interrupts=(e.Interrupt(id=BREAKPOINT, value=text),))
