"""A conversation's state and last request, folded from their differences.

A turn that has another after it never changes. So the fold of a long conversation is remembered up to its last turn,
and the next fold reads only what is new.
"""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from glassloop.log.delta import patch_in_place
from glassloop.log.events import Event, RequestSent, StateChanged

LONG = 50  # turns
MOST_REMEMBERED = 4  # conversations


@dataclass
class Folded:
    turns: int = 0
    next_start: str = ""  # the event that began the turn after these, which tells a conversation from a namesake
    state: list[str] = field(default_factory=list)
    request: list[str] = field(default_factory=list)

    def plus(self, events: Iterable[Event], turns: int, next_start: str = "") -> "Folded":
        folded = Folded(turns, next_start, self.state.copy(), self.request.copy())
        for event in events:
            if isinstance(event, RequestSent):
                patch_in_place(folded.request, event.delta)
            elif isinstance(event, StateChanged) and not event.inside:
                patch_in_place(folded.state, event.delta)
        return folded


_remembered: dict[str, Folded] = {}  # by the conversation's key, the one used last at the end
_lock = threading.Lock()


def fold(key: str, turns: int, read: Callable[[int, int], list[Event]], start_of: Callable[[int], str]) -> Folded:
    """Of the first `turns`. `read(first, end)` gives the differences in those turns."""
    if turns < LONG:
        return Folded().plus(read(0, turns), turns)
    last, known = turns - 1, _remembered.get(key)
    if not (known and known.turns <= last and known.next_start == start_of(known.turns)):
        known = Folded()
    settled = known.plus(read(known.turns, last), last, start_of(last))
    with _lock:
        _remembered.pop(key, None)
        _remembered[key] = settled
        for oldest in list(_remembered)[:-MOST_REMEMBERED]:
            del _remembered[oldest]
    return settled.plus(read(last, turns), turns)
