"""Keeps a conversation's last turn up to date, wherever it runs."""

import threading

from glassloop.log.turn import Turn
from glassloop.runtime.runner import Runner

CHECK_ALIVE = 1  # seconds between checks that the other process which runs the turn has not died


class LastTurn:
    def __init__(self, runner: Runner, name: str) -> None:
        self._runner, self._name = runner, name
        self._feed = runner.follow(name)

    @property
    def turn(self) -> Turn | None:
        return self._feed.turn if self._feed else None

    def catch_up(self, wake: threading.Event) -> float | None:
        """For `live.follow`."""
        self._take_events(wake)
        if self._has_moved_on():
            self._feed = self._runner.follow(self._name)
            self._take_events(wake)
        return CHECK_ALIVE if self._feed and self._feed.turn.running and not self._feed.run else None

    def _take_events(self, wake: threading.Event) -> None:
        if (feed := self._feed) and feed.turn.running:
            if feed.run:
                feed.run.notify(wake)
            feed.wait(0)

    def _has_moved_on(self) -> bool:
        """Whether a turn has started, resumed or been deleted, which the feed does not report."""
        feed, store = self._feed, self._runner.store
        if run := self._runner.running(self._name):
            return not feed or feed.run is not run
        if not feed:
            return store.turn_count(self._name) > 0
        turn = feed.turn
        if turn.running:
            return False
        resumed = turn.pause and store.events(self._name, turn.number, len(turn.events))
        return bool(resumed) or store.turn_count(self._name) != turn.number + 1
