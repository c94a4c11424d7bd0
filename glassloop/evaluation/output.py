"""What a graph returned at the end of a turn."""

from typing import Any

from glassloop.log.to_json import state_of, to_json
from glassloop.log.turn import Turn
from glassloop.store.conversations import Store


def answer_of(turn: Turn) -> str:
    """The answer's text or, from a graph that returns data, that data as JSON."""
    return to_json(turn.end.output) if turn.end and turn.end.output is not None else turn.answer


def output_of(store: Store, conversation: str, turn: Turn) -> Any:
    """A turn's ending holds the output only if that is data. A chat's output is its last state, messages and all."""
    if not (turn.end and turn.answered):
        return None
    if turn.end.output is not None:
        return turn.end.output
    return state_of(store.before(conversation, turn.number + 1)[0])
