"""Follows one turn, wherever it runs. Each watcher folds its own copy, so no turn is read while it changes."""

import time
from collections.abc import Callable, Iterator

from glassloop.log.events import Event
from glassloop.log.turn import Turn

from .run import POLL, Run


class Feed:
    def __init__(self, turn: Turn, fetch: Callable[[float], list[Event]], run: Run | None = None) -> None:
        self.turn, self._fetch = turn, fetch
        self.run = run  # if the turn runs in this process

    def wait(self, timeout: float) -> list[Event]:
        """Applies and gives the events that have come, as soon as there are any."""
        events = self._fetch(timeout)
        for event in events:
            self.turn.apply(event)
        return events

    def __iter__(self) -> Iterator[Event]:
        """Each new event, right after it is applied, until the turn pauses or ends."""
        return self.events()

    def events(self, gather: float = 0) -> Iterator[Event]:
        """To let events `gather` for that many seconds spares a thread's waking for each. The end is never late."""
        while self.turn.running:
            if gather and self.run:
                self.run.over.wait(gather)
            for event in self._fetch(POLL):
                self.turn.apply(event)
                yield event

    def finish(self) -> Turn:
        for _ in self:
            pass
        return self.turn


def feed_of_run(run: Run, seen: int | None = None) -> Feed:
    events = run.events[:seen]

    def fetch(timeout: float) -> list[Event]:
        events.extend(new := run.events_since(len(events), timeout))
        return new

    return Feed(Turn(run.turn.number, events), fetch, run)


def feed_by_polling(turn: Turn, poll: Callable[[int], list[Event]]) -> Feed:
    """For a turn in another process. Its tokens are not stored, so each reply comes whole."""

    def fetch(timeout: float) -> list[Event]:
        time.sleep(min(timeout, POLL))
        return poll(len(turn.events))

    return Feed(turn, fetch)
