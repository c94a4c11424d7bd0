"""What lasts as long as a program is watched: a spool folder, and the collector process that empties it."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from glassloop.hosting.signin import owner_named

SPOOL, NO_HTTP = "GLASSLOOP_SPOOL", "GLASSLOOP_SPOOL_NO_HTTP"  # the variables that `startup/sitecustomize.py` reads
HOW_TO_SEE = "glassloop: Recording graph runs. To see them, run `glassloop` for the page, or `glassloop list`."


class Session:
    def __init__(self, command: str, project: str | None, owner: str | None) -> None:
        owner = owner_named(owner)
        self.folder, self._started_by = Path(tempfile.mkdtemp(prefix="glassloop-spool-")), os.getpid()
        self._arguments = [str(self.folder), command, project or "", owner]
        self._collector = self._start_collector()
        print(HOW_TO_SEE, file=sys.stderr, flush=True)

    def end(self) -> None:
        """Returns once every run is in the store."""
        if os.getpid() != self._started_by:  # a fork of the program inherits its exit handlers
            return
        if self._drain() and self.folder.exists():  # the collector died, and the rest is still in the spool
            self._collector = self._start_collector()
            self._drain()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _drain(self) -> int:
        with suppress(ValueError):  # it has been drained before
            self._collector.communicate(b"\n")
        return self._collector.wait()

    def _start_collector(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "glassloop.watching.collector", *self._arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name != SPOOL},
            start_new_session=True,  # so that it outlives a signal to the program's whole group, and stores the rest
        )
