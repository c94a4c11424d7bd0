"""The process that moves runs from the spool into the store. It ends once its standard input gives a line or closes."""

import argparse
import hashlib
import shlex
import shutil
import sys
import threading
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import NAME_OF_A_KEY, guard, hide_keys
from glassloop.config.settings import load_settings, option
from glassloop.hosting.signin import owner_named
from glassloop.log import events as e
from glassloop.log.words import count
from glassloop.runtime.run import Run
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import new_id
from glassloop.store.database import StoreError
from glassloop.store.summaries import summarise
from glassloop.workspace import Workspace

from .spool import Header, RunFile
from .turns import open_turn

POLL = 0.02  # seconds
SUMMARISE_EVERY = 5  # seconds
MOST_OPEN = 200  # runs that are followed at once, since each holds a lock; the others wait in the spool
CUT_SHORT = "The program ended in the middle of this run. All that had finished is kept."


class Collector:
    def __init__(self, folder: Path, command: str, flags: argparse.Namespace) -> None:
        self.folder, self.command, self.flags = folder, command, flags
        self._runner: Runner | None = None
        self._headers: dict[Path, tuple[RunFile, Header]] = {}  # of the runs that wait for their conversation
        self._open: dict[Path, tuple[RunFile, Run]] = {}
        self._complained = False

    def collect(self, last: bool) -> bool:
        """Stores what is new, and says whether there was any. The `last` time, every unfinished run is cut short."""
        stored = False
        for path in sorted(self.folder.iterdir()):
            try:
                stored |= self._collect(path, last)
            except ExplainedError as error:  # the store or a setting, which would fail every other run too
                self._drop(list(self.folder.iterdir()), str(error))
                break
            except Exception as error:
                self._drop([path], summary(error))
        return stored

    def keep_summarising(self) -> None:
        """So that the Runs page opens at once. It runs on a thread that the end of the program does not wait for."""
        while True:
            time.sleep(SUMMARISE_EVERY)
            with suppress(StoreError):  # storing the runs meets it too, and reports it
                if self._runner:
                    summarise(self._runner.store)

    def _collect(self, path: Path, last: bool) -> bool:
        if path not in self._open and not self._begin(path):
            return False
        file, run = self._open[path]
        abandoned = last or not file.writer_is_alive()  # asked before reading, so that its last lines are not missed
        lines = file.new_lines()
        try:
            events = [e.parse_event(line) for line in lines]
        except ValueError:  # a line that a full disk cut short
            events, abandoned = [], True
        if abandoned and not events:
            events = [e.TurnEnded(outcome="interrupted", message=CUT_SHORT)]
        run.emit_all(events)
        if run.unsaved:
            raise StoreError(run.turn.end.message if run.turn.end else "")
        if run.over.is_set():
            del self._open[path]
            path.unlink()
        return bool(events)

    def _begin(self, path: Path) -> bool:
        """False while the run has to wait: runs of one thread are stored one after the other."""
        if len(self._open) >= MOST_OPEN:
            return False
        if path not in self._headers:
            if not (lines := (file := RunFile(path)).new_lines(most=1)):
                return False
            self._headers[path] = file, Header.model_validate_json(hide_keys(lines[0].decode()))
        file, header = self._headers[path]
        runner, project = self._connect(), option(self.flags, "project") or Path.cwd().name
        conversation = _conversation_of(project, header.thread)
        if any(run.conversation == conversation for _, run in self._open.values()):
            return False
        if run := open_turn(runner, conversation, header, project=project, command=_without_keys(self.command)):
            self._open[path] = self._headers.pop(path)[0], run
        return bool(run)

    def _connect(self) -> Runner:
        if not self._runner:
            settings, owner = load_settings(self.flags), owner_named(option(self.flags, "owner"))
            self._runner = Workspace(settings).runner(owner)
        return self._runner

    def _drop(self, dropped: list[Path], reason: str) -> None:
        for path in dropped:
            if path in self._open:
                self._open.pop(path)[1].abandon()
            self._headers.pop(path, None)
            path.unlink(missing_ok=True)
        if not self._complained:
            self._complained = True
            lost = f"{count(len(dropped), 'run')} could not be stored, and more are dropped while this lasts."
            print(f"glassloop: {lost} {hide_keys(reason)}", file=sys.stderr, flush=True)


def _conversation_of(project: str, thread: str) -> str:
    return hashlib.sha256(f"{project}\0{thread}".encode()).hexdigest()[:12] if thread else new_id()


def _without_keys(command: str) -> str:
    words = shlex.split(command)
    for name, value in [*pairwise(words), *(word.partition("=")[::2] for word in words)]:
        if NAME_OF_A_KEY.search(name):
            guard(value)
    return hide_keys(command)


def main(folder: str, command: str, project: str, owner: str) -> None:
    collector = Collector(Path(folder), command, argparse.Namespace(project=project or None, owner=owner or None))
    ending = threading.Thread(target=sys.stdin.readline)
    ending.start()
    threading.Thread(target=collector.keep_summarising, daemon=True).start()
    while ending.is_alive():
        if not collector.collect(last=False):
            ending.join(POLL)
    while collector.collect(last=True):
        pass
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
