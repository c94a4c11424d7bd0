"""Edits to a message, in terms that hold for every implementation of the built-in loop."""

from collections.abc import Sequence
from dataclasses import dataclass

from glassloop.log import events as e
from glassloop.log.delta import patch
from glassloop.log.to_json import Message, messages_of, state_of
from glassloop.log.turn import Turn


@dataclass(eq=False)
class EditedText:
    """A message's new text, typed while the turn was held."""

    place: int  # among the turn's events
    message: int  # its position in `message_ids`, since ids differ from run to run
    text: str
    progress: int


def message_ids(turn: Turn, state: Sequence[str]) -> list[str]:
    """The ids of the history that the turn began with, and then of its replies and their results."""
    seed = next((event.delta for event in turn.events if isinstance(event, e.StateChanged)), ())
    messages: list[Message | None] = [*messages_of(state_of(patch(state, seed)))]
    for reply in turn.replies:
        if reply.message and not reply.hidden:
            messages += [reply.message, *(call.message for call in reply.calls)]
    return [str((message or {}).get("id")) for message in messages]


def progress_of(events: Sequence[e.Event]) -> int:
    """How far a turn has come: the number of its replies and tool calls."""
    replies = sum(isinstance(event, e.ModelReplied) for event in events)
    return replies + len({event.call for event in events if isinstance(event, e.ToolStarted)})
