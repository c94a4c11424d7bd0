"""The spool: one file for each run, with a header and then one event to a line."""

import itertools
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from glassloop.config.frozen import Frozen
from glassloop.log.events import TurnStarted

MOST_WAITING = 10_000  # runs that the collector has yet to take; later ones are dropped, so that no disk fills up
COUNT_EVERY = 100  # runs, since listing the folder is slow
APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)


class Header(Frozen):
    """The first line of a run's file: what the run was given, and which thread it belongs to."""

    start: TurnStarted
    thread: str  # the run's thread_id, if it has one. It only groups runs, so no key is hidden in it.
    resumes: bool = False  # its input was None or a Command, so it goes on from a pause if there is one
    answer: Any = None  # what it resumes with


class Spool:
    """The watched program's side of the spool. It never waits or keeps a file open."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._numbers = itertools.count()
        self._writing = threading.RLock()
        self._full = self._complained = False
        if hasattr(os, "register_at_fork"):  # another thread may be holding the lock at that moment
            os.register_at_fork(after_in_child=lambda: setattr(self, "_writing", threading.RLock()))

    def begin(self, header: Header) -> Path | None:
        number = next(self._numbers)
        file = self.folder / f"{time.time_ns():020}-{os.getpid()}-{number}"
        try:
            if not number % COUNT_EVERY:
                self._full = len(os.listdir(self.folder)) >= MOST_WAITING  # noqa: PTH208
            if self._full:
                self.complain(f"{MOST_WAITING:,} runs wait to be stored")
                return None
            self._append(file, header, os.O_CREAT)
        except OSError as error:
            self.complain("Glassloop has stopped watching" if isinstance(error, FileNotFoundError) else error.strerror)
            return None
        return file

    def add(self, file: Path, event: Frozen) -> None:
        """Any fault, such as a full disk, is for the recorder's guard."""
        with suppress(FileNotFoundError):  # the collector is done with this run
            self._append(file, event)

    def complain(self, reason: object) -> None:
        if not self._complained:
            self._complained = True
            print(f"glassloop: Runs are dropped from now on, while this lasts: {reason}.", file=sys.stderr)

    def _append(self, file: Path, line: Frozen, flags: int = 0) -> None:
        data = line.model_dump_json().encode() + b"\n"
        with self._writing:
            opened = os.open(file, APPEND | flags, 0o600)
            try:
                while data:
                    data = data[os.write(opened, data) :]
            finally:
                os.close(opened)
