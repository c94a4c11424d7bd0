"""One browser tab, and the loop that keeps it painted."""

import json
import threading
import time
from collections.abc import Callable

from glassloop.config.errors import ExplainedError

from .patches import patch
from .screen import Frame, Screen

RETRY = 1  # seconds, after the store could not be read


class Tab:
    def __init__(self, owner: str) -> None:
        self.owner, self.conversation = owner, ""
        self.drawing = self.shown = Screen()  # they differ while the script runs
        self.wake = threading.Event()
        self._painting = threading.Lock()
        self._connection: threading.Event | None = None

    def paint(self, send: Callable[[str], None], closed: threading.Event) -> None:
        """Sends a snapshot and then patches, until `closed` is set or a newer connection takes over.

        Nothing is queued. While `send` waits for a slow browser the run goes on, and the next patch covers it all.
        """
        if earlier := self._connection:
            self.close(earlier)
        self._connection = closed
        has, asked_for = Frame(), None
        while not closed.is_set():
            started = time.thread_time()
            with self._painting:  # the earlier connection's thread may be in its last round
                if closed.is_set():
                    return
                self.wake.clear()
                screen = self.shown
                frame, outdated, wait = _look(screen, self.wake)
            message = patch(has, frame)
            if outdated and screen is self.drawing and screen is not asked_for:
                message["redraw"], asked_for = True, screen
            if message:
                send(json.dumps(message))
            time.sleep(time.thread_time() - started)  # a long answer is slow to render: leave the run half the time
            if not closed.is_set():
                self.wake.wait(wait)

    def close(self, connection: threading.Event) -> None:
        connection.set()
        self.wake.set()


def _look(screen: Screen, wake: threading.Event) -> tuple[Frame, bool, float | None]:
    """Gives the frame, whether the script must run again, and how long to wait for news."""
    try:
        wait = screen.catch_up(wake)
        return screen.frame(), screen.needs_redraw, wait
    except ExplainedError:  # the script meets the same error, and shows it
        time.sleep(RETRY)
        return Frame(), True, RETRY
