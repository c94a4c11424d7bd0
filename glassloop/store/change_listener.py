"""Tells a process that a conversation was written, by any process. One thread listens, and only while someone cares."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing

UNKNOWN = ""  # something may have changed, and the database does not say what

Listener = Callable[[str], None]
Source = Callable[[], Generator[str | None, None, None]]  # gives each change, and None now and then if there is none


class ChangeFeed:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._listeners: list[Listener] = []
        self._lock = threading.Lock()
        self.listening = False

    def listen(self, listener: Listener) -> Callable[[], None]:
        """Gives the function that ends it. A listener must be quick, and must not raise."""

        def leave() -> None:
            with self._lock:
                self._listeners = [each for each in self._listeners if each is not listener]

        with self._lock:
            self._listeners = [*self._listeners, listener]
            if not self.listening:
                self.listening = True
                threading.Thread(target=self._relay, name="changes", daemon=True).start()
        return leave

    def _relay(self) -> None:
        with closing(self._source()) as changes:
            for change in changes:
                with self._lock:
                    if not (listeners := self._listeners):
                        self.listening = False
                        return
                if change is not None:
                    for listener in listeners:
                        listener(change)
