"""`glassloop.watch()`: watching from inside a program or a notebook."""

import atexit
import shlex
import sys
from pathlib import Path
from typing import Self

from . import record_program
from .session import Session

_active: list["Watching"] = []


class Watching:
    """Records until `stop()`, the end of a `with` block, or the end of the program."""

    def __init__(self, project: str | None, owner: str | None, no_http: bool) -> None:
        for earlier in _active.copy():  # a notebook's cell was run again
            earlier.stop()
        command = "notebook" if "ipykernel" in sys.modules else shlex.join([Path(sys.executable).name, *sys.argv])
        self._session, self._before = Session(command, project, owner), record_program.last_asked
        record_program.record_into(self._session.folder, no_http)
        _active.append(self)
        atexit.register(self.stop)

    def stop(self) -> None:
        """Returns once every run is in the store."""
        if self in _active:
            _active.remove(self)
            record_program.record_into(*self._before)
            self._session.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return "<Glassloop is recording graph runs>" if self in _active else "<Glassloop has stopped recording>"
