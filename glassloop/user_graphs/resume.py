"""How a user's graph goes on, pauses and ends, the same in a worker and on a server."""

from collections.abc import Sequence
from typing import Any

from glassloop.log import events as e
from glassloop.log.decisions import BREAKPOINT, FORK


def command_for(answers: dict[str, Any]) -> dict[str, Any]:
    """The fields of LangGraph's `Command`. With none, the run just goes on."""
    if FORK in answers:
        return {}
    if BREAKPOINT in answers:
        update = answers[BREAKPOINT]
        return {"update": update} if update and isinstance(update, dict) else {}
    return {"resume": answers}


def breakpoint_pause(waiting: Sequence[str]) -> e.TurnPaused:
    """For `interrupt_before` and `interrupt_after`, which have no payload of their own."""
    text = (
        f"The graph was compiled to pause before {', '.join(waiting)}. "
        "Answer with a JSON object to update its state, or with anything else to go on."
    )
    return e.TurnPaused(interrupts=(e.Interrupt(id=BREAKPOINT, value=text),))
