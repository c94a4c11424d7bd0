"""The process that moves runs from the spool into the store. It ends once its standard input gives a line or closes."""

import argparse
import shlex
import shutil
import sys
import threading
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.find_keys import is_key_setting
from glassloop.config.keys import RunKeys, guard, guard_environment, hide_keys
from glassloop.config.settings import load_settings, option
from glassloop.hosting.signin import owner_named
from glassloop.log.captions import count
from glassloop.runtime.run import Run
from glassloop.runtime.runner import Runner
from glassloop.store.database import StoreError
from glassloop.store.summaries import summarise
from glassloop.workspace import Workspace

from .open_turn import open_turn, take_back
from .spooled_run import BOOKMARK, SpooledRun

POLL = 0.02  # seconds
SUMMARISE_EVERY = 5  # seconds
LAST_WAIT = 60  # seconds after the program has ended, for a thread that another program is writing to
MOST_OPEN = 200  # runs that are followed at once, since each holds a lock; the others wait in the spool


class Collector:
    def __init__(self, folder: Path, command: str, flags: argparse.Namespace) -> None:
        self.folder, self._command, self.flags = folder, _without_keys(command), flags
        self._runner: Runner | None = None
        self._project = option(flags, "project") or Path.cwd().name
        self._spooled: dict[Path, SpooledRun] = {}
        self._open: dict[Path, Run] = {}
        self._complained = False

    def collect(self, last: bool) -> bool:
        """Stores what is new, and says whether there was any. The `last` time, every unfinished run is cut short."""
        stored = False
        first_of: dict[str, SpooledRun] = {}  # by conversation, as runs of one thread are stored one after the other
        for path in self._files():
            try:
                stored |= self._collect(path, last, first_of)
            except ExplainedError as error:  # the store or a setting, which would fail every other run too
                self._drop(self._files(), str(error))
                break
            except Exception as error:
                self._drop([path], summary(error))
        return stored

    def finish(self) -> None:
        """Stores all that is left once the program has ended."""
        give_up = time.monotonic() + LAST_WAIT
        while True:
            if self.collect(last=True):
                give_up = time.monotonic() + LAST_WAIT
            elif not (waiting := [path for path, spooled in self._spooled.items() if spooled.header]):
                return
            elif time.monotonic() < give_up:
                time.sleep(POLL)
            else:
                self._drop(
                    waiting, "Another program is still in a run of the same thread. Give each its own thread_id."
                )

    def keep_summarising(self) -> None:
        """So that the Runs page opens at once. It runs on a thread that the end of the program does not wait for."""
        while True:
            time.sleep(SUMMARISE_EVERY)
            with suppress(StoreError):  # storing the runs meets it too, and reports it
                if self._runner:
                    summarise(self._runner.store)

    def _files(self) -> list[Path]:
        return sorted(path for path in self.folder.iterdir() if path.suffix != BOOKMARK)

    def _collect(self, path: Path, last: bool, first_of: dict[str, SpooledRun]) -> bool:
        if path not in self._open and len(self._open) >= MOST_OPEN:
            return False
        if not (spooled := self._spooled.get(path)):
            spooled = self._spooled[path] = SpooledRun(path, self._project)
        if not spooled.read_header():
            return False
        if (first := first_of.setdefault(spooled.conversation, spooled)) is not spooled:
            first.keeps_another_waiting = True
            return False
        spooled.read(last)
        if not (run := self._open.get(path) or self._begin(spooled)):
            return last and spooled.is_being_read
        run.emit_all(events := spooled.take_events())
        if run.unsaved:
            raise StoreError(run.turn.end.message if run.turn.end else "")
        if run.over.is_set():
            del first_of[spooled.conversation], self._open[path]
            self._spooled.pop(path).remove()
        return bool(events) or (last and spooled.is_being_read)

    def _begin(self, spooled: SpooledRun) -> Run | None:
        """None while the run has to wait."""
        if not (spooled.header and spooled.has_begun):
            return None
        runner = self._connect()
        if spooled.bookmark and not take_back(runner.store, spooled.bookmark):
            raise RuntimeError("a run that was half stored when the collector died has been followed by another")
        spooled.bookmark = None
        if run := open_turn(runner, spooled, spooled.header, project=self._project, command=self._command):
            self._open[spooled.path] = run
        return run

    def _connect(self) -> Runner:
        if not self._runner:
            settings, owner = load_settings(self.flags), owner_named(option(self.flags, "owner"))
            self._runner = Workspace(settings).runner(owner)
        return self._runner

    def _drop(self, dropped: list[Path], reason: str) -> None:
        for path in dropped:
            if path in self._open:
                self._open.pop(path).abandon()
            self._spooled.pop(path, None)
            path.unlink(missing_ok=True)
        if not self._complained:
            self._complained = True
            lost = f"{count(len(dropped), 'run')} could not be stored, and more are dropped while this lasts."
            print(f"glassloop: {lost} {hide_keys(reason)}", file=sys.stderr, flush=True)


def _without_keys(command: str) -> str:
    words = shlex.split(command)
    for name, value in [*pairwise(words), *(word.partition("=")[::2] for word in words)]:
        if is_key_setting(name, value):
            guard(value)
    guard_environment()
    return RunKeys().hide(command)


def main(folder: str, command: str, project: str, owner: str) -> None:
    collector = Collector(Path(folder), command, argparse.Namespace(project=project or None, owner=owner or None))
    ending = threading.Thread(target=sys.stdin.readline)
    ending.start()
    threading.Thread(target=collector.keep_summarising, daemon=True).start()
    while ending.is_alive():
        if not collector.collect(last=False):
            ending.join(POLL)
    collector.finish()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
