"""One run's file in the spool, as the collector reads it."""

import hashlib
import itertools
import os
import sys
import time
from pathlib import Path
from typing import TypeGuard

from glassloop.config.frozen import Frozen
from glassloop.log import events as e
from glassloop.record.outliving_graphs import LONGEST_WAIT, given_up
from glassloop.store.conversations import new_id

from .spool import Header

BOOKMARK = ".begun"
CUT_SHORT = "The program ended in the middle of this run. All that had finished is kept."
BEFORE_THE_SEED = (e.GraphBuilt, e.RunLabelled, e.Notice)


class Bookmark(Frozen):
    """Where a run's events begin in the store. It is written first, so that a second collector stores none twice."""

    conversation: str
    turn: int
    place: int


class SpooledRun:
    def __init__(self, path: Path, project: str) -> None:
        self.path, self._project, self._read = path, project, 0
        self.header: Header | None = None
        self.conversation = ""
        self._bookmark_file = path.with_suffix(BOOKMARK)
        self.bookmark = self._read_bookmark()  # of a collector that died
        self.keeps_another_waiting = False
        self._events: list[e.Event] = []  # read, and not yet taken
        self._open_graphs: dict[str, str] = {}  # names by id
        self._ending: e.TurnEnded | e.TurnPaused | None = None  # held back while a graph outlives the run
        self._is_read = False

    def read_header(self) -> Header | None:
        if not self.header and (lines := self._new_lines(most=1)):
            self.header = Header.model_validate_json(lines[0])
            self.conversation = self.bookmark.conversation if self.bookmark else self._conversation_of(self.header)
        return self.header

    def read(self, last: bool) -> None:
        """The `last` time, a run that is not finished is cut short."""
        if not self.is_being_read:  # a run that waits for its conversation stays on the disk
            return
        abandoned = last or not self._writer_is_alive()  # asked before reading, so that its last lines are not missed
        lines = self._new_lines()
        try:
            for line in lines:
                self._take_line(line)
        except ValueError:  # a line that a full disk cut short
            lines, abandoned = [], True
        if abandoned and not lines:
            self._end(self._ending or e.TurnEnded(outcome="interrupted", message=CUT_SHORT))
        elif self._ending and not (self._open_graphs and self._can_wait(self._ending)):
            self._end(self._ending)

    @property
    def has_begun(self) -> bool:
        """Whether enough is read to know the state that the run began with."""
        return any(not isinstance(event, BEFORE_THE_SEED) for event in self._events)

    @property
    def is_being_read(self) -> bool:
        return not (self._is_read or self.has_begun)

    @property
    def seed(self) -> e.StateChanged | None:
        return next(filter(_is_seed, self._events), None)

    def take_events(self) -> list[e.Event]:
        """A seed is given as a plain change, as a turn that is resumed has had its own."""
        events, self._events = self._events, []
        return [e.StateChanged(at=each.at, delta=each.delta) if _is_seed(each) else each for each in events]

    def drop_seed(self) -> None:
        self._events = [event for event in self._events if not _is_seed(event)]

    def mark(self, bookmark: Bookmark) -> None:
        self._bookmark_file.write_text(bookmark.model_dump_json(), encoding="utf-8")

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        self._bookmark_file.unlink(missing_ok=True)

    def _take_line(self, line: bytes) -> None:
        match event := e.parse_event(line):
            case e.TurnEnded() | e.TurnPaused():
                self._ending = self._ending or event
                return
            case e.GraphStarted():
                self._open_graphs[event.graph] = event.name
            case e.GraphFinished():
                self._open_graphs.pop(event.graph, None)
        self._events.append(event)

    def _conversation_of(self, header: Header) -> str:
        if not header.thread:
            return new_id()
        return hashlib.sha256(f"{self._project}\0{header.thread}".encode()).hexdigest()[:12]

    def _can_wait(self, ending: e.Timed) -> bool:
        return not self.keeps_another_waiting or time.time() < ending.at + LONGEST_WAIT

    def _end(self, ending: e.TurnEnded | e.TurnPaused) -> None:
        self._events += [*(given_up(self._open_graphs) if self._ending else ()), ending]
        self._is_read = True

    def _read_bookmark(self) -> Bookmark | None:
        try:
            return Bookmark.model_validate_json(self._bookmark_file.read_bytes())
        except (FileNotFoundError, ValueError):  # one that is half written was followed by no event
            return None

    def _new_lines(self, most: int = 1000) -> list[bytes]:
        with self.path.open("rb") as file:
            file.seek(self._read)
            lines = [*itertools.takewhile(lambda line: line.endswith(b"\n"), itertools.islice(file, most))]
        self._read += sum(map(len, lines))
        return lines

    def _writer_is_alive(self) -> bool:
        if sys.platform == "win32":  # where this test would end the process
            return True
        try:
            os.kill(int(self.path.name.split("-")[1]), 0)
        except OSError as error:
            return isinstance(error, PermissionError)
        return True


def _is_seed(event: e.Event) -> TypeGuard[e.StateChanged]:
    return isinstance(event, e.StateChanged) and event.seed
