"""Glassloop's end of a worker: the child process in which a project's graphs run."""

import itertools
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from pydantic import ValidationError

from glassloop.config.errors import ExplainedError
from glassloop.runtime.exit_with_parent import exiting_with_parent

from . import protocol as p

BOOT = Path(__file__).parent / "worker" / "boot.py"
GRACE = 1.0  # seconds for a stopped turn to unwind, before its worker is given up
PROCESS_ENDED = "The graph's process ended"

Stamp = tuple[int, int] | None


class WorkerProcess:
    def __init__(
        self,
        project: p.Project,
        python: str,
        watched: dict[Path, Stamp],
        store: Callable[[p.StorageCall], p.CallAnswer],
    ) -> None:
        """`watched` comes from the worker that this one takes over from, if the source has not changed."""
        self.project, self._started = project, time.time_ns()
        self._store = store
        self.usable = True  # for new requests; those under way may go on in a worker that is not
        self.watched = {file: stamp_of(file) for file in project.files} | watched
        self._ids = itertools.count(1)
        self._inboxes: dict[int, SimpleQueue[p.Report]] = {}  # of the requests under way
        self._stopping: set[int] = set()
        self._death = ""
        self._changed = threading.Condition()
        self._outbox: SimpleQueue[str | None] = SimpleQueue()
        self._outbox.put(project.model_dump_json(exclude={"env"}))
        self._process = subprocess.Popen(
            exiting_with_parent(python, str(BOOT)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=project.folder,
            env=environment_for(project),
            start_new_session=True,  # Ctrl-C is for us, and we stop the turn
        )
        for work in (self._write, self._read):
            threading.Thread(target=work, name="worker", daemon=True).start()

    def outdated(self) -> bool:
        return any(stamp_of(file) != stamp for file, stamp in self.watched.items())

    def open(self) -> int:
        """An id for a request. The worker stays alive until it is answered or stopped."""
        with self._changed:
            self._inboxes[request := next(self._ids)] = SimpleQueue()
            if self._death:
                self._inboxes[request].put(p.RequestFailed(id=request, problem=self._death))
            return request

    def send(self, message: p.ToWorker) -> None:
        self._outbox.put(message.model_dump_json())

    def reports(self, request: int, timeout: float | None = None) -> Iterator[p.Report]:
        """Raises `TimeoutError` if the worker stays silent."""
        inbox = self._inboxes[request]
        try:
            while isinstance(report := inbox.get(timeout=timeout), p.EventReport | p.TapeCall):
                yield report
            if isinstance(report, p.RequestFailed):
                raise ExplainedError(report.problem)
            yield report
        except Empty:
            self.usable = False
            raise TimeoutError from None
        finally:
            self.close(request)

    def close(self, request: int) -> None:
        with self._changed:
            self._inboxes.pop(request, None)
            self._stopping.discard(request)
            self._end_if_idle()
            self._changed.notify_all()

    def expect_end(self, request: int) -> None:
        """Replaces the worker if the turn has not stopped within a second. A node that blocks cannot be cancelled."""

        def insist() -> None:
            with self._changed:
                if not self._changed.wait_for(lambda: request not in self._inboxes, GRACE):
                    self.usable = False
                    self._inboxes[request].put(p.TaskDone(id=request))

        with self._changed:
            if request in self._inboxes and request not in self._stopping:
                self._stopping.add(request)
                threading.Thread(target=insist, name="stop", daemon=True).start()

    def settle(self) -> None:
        """Waits until it is known whether the turns that were stopped did stop."""
        with self._changed:
            self._changed.wait_for(lambda: not self._stopping, 2 * GRACE)

    def retire(self) -> None:
        with self._changed:
            self.usable = False
            self._end_if_idle()

    def _end_if_idle(self) -> None:
        if not self.usable and not self._inboxes:
            self._outbox.put(None)

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:  # `_read` reports a worker that died
            while (line := self._outbox.get()) is not None:
                pipe.write(line.encode() + b"\n")
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        try:
            for line in self._process.stdout:
                if line.startswith(b'{"kind":') and line.endswith(b"\n"):  # Python's own start-up may print
                    self._take(p.reader_in_glassloop().validate_json(line))
        except ValidationError as error:
            self._death = f"The graph's process sent what cannot be read ({error.errors()[0]['msg']}). Try again."
        self._process.stdout.close()
        self._outbox.put(None)
        status = self._process.wait()
        with self._changed:
            self._death = self._death or _death(status)
            self.usable = False
            for request, inbox in self._inboxes.items():
                inbox.put(p.RequestFailed(id=request, problem=self._death))

    def _take(self, message: p.FromWorker) -> None:
        match message:
            case p.StorageCall():  # answered at once, so a checkpoint is stored before any event that follows it
                self.send(self._store(message))
            case p.FilesRead():
                self._watch(message.files)
            case p.CannotStart():
                self._death = message.problem
            case _ if inbox := self._inboxes.get(message.id):
                inbox.put(message)
            case p.TapeCall():
                self.send(p.CallRefused(number=message.number))

    def _watch(self, files: tuple[Path, ...]) -> None:
        new = {file: stamp_of(file) for file in files if file not in self.watched}
        for file, stamp in new.items():
            if stamp and file.suffix == ".py" and self._started < stamp[0] <= time.time_ns():
                new[file] = None  # saved while the worker loaded, so it may have read either version
        self.watched = self.watched | new


def environment_for(project: p.Project) -> dict[str, str]:
    """The variables of a process that runs the project's code."""
    return {name: text for name, text in os.environ.items() if name != "GLASSLOOP_DATABASE_URL"} | project.env


def stamp_of(file: Path) -> Stamp:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _death(status: int) -> str:
    how = signal.strsignal(status - 128) if status - 128 in signal.valid_signals() else f"exit status {status}"
    return f"{PROCESS_ENDED} ({how}). What it printed is in the terminal. It starts again when next needed."
