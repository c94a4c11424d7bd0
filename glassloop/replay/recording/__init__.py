"""What a turn got from outside its graph: the model's replies, the tools' results, memories, and a person's say."""

from collections.abc import Iterator, Sequence

from glassloop.log.delta import patch
from glassloop.log.events import RequestSent, StateChanged
from glassloop.log.turn import Turn

from . import built_in, user_graph
from .built_in import message_ids, progress_of
from .parts import Body, Exchange, Memory, Question, Recording, Result, Spots

__all__ = [
    "Exchange",
    "Memory",
    "Question",
    "Recording",
    "Result",
    "Spots",
    "message_ids",
    "progress_of",
    "recording_of",
    "recordings_of",
]


def recording_of(turn: Turn, state: Sequence[str], request: Body) -> Recording:
    """`state` and `request` are as they stood before the turn, which stores only how its own differ."""
    read = user_graph.read if turn.setup.graph else built_in.read
    return read(turn, state, request)


def recordings_of(turns: Sequence[Turn]) -> Iterator[Recording]:
    """Of a whole conversation."""
    state: list[str] = []
    request: list[str] = []
    for turn in turns:
        yield recording_of(turn, state, request)
        for event in turn.events:
            if isinstance(event, RequestSent):
                request = patch(request, event.delta)
            elif isinstance(event, StateChanged) and not event.inside:
                state = patch(state, event.delta)
