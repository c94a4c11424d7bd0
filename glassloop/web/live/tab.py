"""One browser tab, and the loop that keeps it painted."""

import json
import threading
import time
from collections.abc import Callable

from glassloop.config.errors import ExplainedError
from glassloop.store.conversations import Store

from .event_bursts import Burst
from .page_regions import Frame, Screen
from .patches import patch

RETRY = 1  # seconds, after the store could not be read
COUNT_EVERY = 0.5  # seconds, so that many runs at once do not have every tab list its chats again and again
SLOW = 0.004  # seconds of CPU for one paint


class Tab:
    def __init__(self, store: Store) -> None:
        self.store, self.conversation = store, ""
        self.drawing = self.shown = Screen()  # they differ while the script runs
        self.wake = threading.Event()
        self.writes = 0  # grows when any of the owner's conversations has been written
        self._written, self._counted = False, 0.0
        self._burst = Burst()
        self._painting = threading.Lock()
        self._connection: threading.Event | None = None

    def paint(self, send: Callable[[str], None], closed: threading.Event) -> None:
        """Sends a snapshot and then patches, until `closed` is set or a newer connection takes over.

        Nothing is queued. While `send` waits for a slow browser the run goes on, and the next patch covers it all.
        """
        if earlier := self._connection:
            self.close(earlier)
        self._connection, self._written = closed, True
        stop_listening = self.store.on_change(self._hear)
        try:
            self._keep_painted(send, closed)
        finally:
            stop_listening()

    def obey(self, message: str) -> object:
        """Handles what the browser has sent up the socket, and gives the answer to it, if there is one."""
        sent = json.loads(message)
        try:
            handler = self.shown.handlers.get(sent["action"])
            return handler(sent["value"]) if handler else {}
        finally:
            self.wake.set()

    def close(self, connection: threading.Event) -> None:
        connection.set()
        self.wake.set()

    def _keep_painted(self, send: Callable[[str], None], closed: threading.Event) -> None:
        has, asked_for = Frame(), None
        while True:
            started = time.thread_time()
            with self._painting:  # the earlier connection's thread may be in its last round
                self.wake.clear()
                if closed.is_set():
                    self.wake.set()  # in case that was meant for the newer connection
                    return
                frame, outdated, wait = self._look(screen := self.shown, has)
            message = patch(has, frame)
            if outdated and screen is self.drawing and screen is not asked_for:
                message["redraw"], asked_for = screen.number, screen
            if message:
                send(json.dumps(message))
            if (spent := time.thread_time() - started) > SLOW:  # a long turn is slow to paint, and the run comes first
                time.sleep(2 * spent)
            if not closed.is_set():
                self.wake.wait(wait)

    def _look(self, screen: Screen, has: Frame) -> tuple[Frame, bool, float | None]:
        """Gives the frame, whether the script must run again, and how long to wait for news."""
        try:
            waits = [wait for wait in (self._count_writes(), *screen.catch_up(self.wake)) if wait is not None]
            marks = screen.painted_marks()
            moved = any(marks[name] is not has.marks[name] for name in marks.keys() & has.marks.keys())
            if (wait := self._burst.time_left(moved, time.monotonic())) and not screen.is_urgent():
                return Frame(marks=marks), False, wait
            return Frame(screen.painted_regions(), marks), screen.needs_redraw, min(waits, default=None)
        except ExplainedError:  # the script meets the same error, and shows it
            time.sleep(RETRY)
            return Frame(), True, RETRY

    def _hear(self, conversation: str) -> None:
        already, self._written = self._written, True
        if not already or conversation in ("", self.conversation):
            self.wake.set()

    def _count_writes(self) -> float | None:
        if not self._written:
            return None
        if (wait := self._counted + COUNT_EVERY - time.monotonic()) > 0:
            return wait
        self._written, self._counted = False, time.monotonic()
        self.writes += 1
        return None
