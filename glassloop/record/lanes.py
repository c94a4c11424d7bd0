"""Tells apart the threads that one step starts, by the order in which it starts them.

That order is the same in every run. The order in which the threads get to their calls is not.
"""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

_here = threading.local()  # not a context variable: LangChain's pools run their work in a copy of the caller's context


@dataclass(eq=False)
class ThreadLane:
    """One piece of work on a thread."""

    owner: "Lanes"
    numbers: tuple[int, ...]  # its own, after those of the lanes that it was started from
    idle: threading.Event = field(default_factory=threading.Event)  # it has ended, or waits for a replayed call

    @contextmanager
    def working(self) -> Iterator[None]:
        _here.lane = self
        try:
            yield
        finally:
            _here.lane = None
            self.idle.set()


class Lanes:
    """Those of one step, or of one tool call."""

    def __init__(self) -> None:
        self._counts: dict[tuple[int, ...], Iterator[int]] = {}

    @property
    def current(self) -> tuple[int, ...]:
        lane = current_lane()
        return lane.numbers if lane and lane.owner is self else ()

    def new(self) -> ThreadLane:
        outer = self.current
        return ThreadLane(self, (*outer, next(self._counts.setdefault(outer, itertools.count()))))


def current_lane() -> ThreadLane | None:
    return getattr(_here, "lane", None)
