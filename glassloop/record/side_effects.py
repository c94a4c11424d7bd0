"""Notes whether a tool writes a file, starts a process or makes a connection, from Python's audit events.

What a C library does by itself raises no such event, and nor does a write to a file that is already open.
"""

import os
import re
import sys
from functools import cache
from types import FrameType
from typing import Any

from glassloop.log.events import SideEffect

from .spans import current_span

EFFECTS: dict[str, SideEffect] = {
    **dict.fromkeys(("open", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate"), "file"),
    **dict.fromkeys(("os.chmod", "os.chown", "os.link", "os.symlink", "os.utime", "sqlite3.connect"), "file"),
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.kill"), "process"),
    **dict.fromkeys(("os.posix_spawn", "os.spawn", "os.startfile", "_winapi.CreateProcess"), "process"),
    **dict.fromkeys(("socket.connect", "socket.sendto"), "connection"),
}
WRITES = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
# What these modules do inside a tool is not the tool's doing: bytecode, caches, `uname`, and our own log.
HOUSEKEEPING = re.compile(r"importlib\._bootstrap.*|platform|tiktoken\..*|glassloop\.(store|watching)\..*")


def watch() -> set[SideEffect]:
    """An empty set, which fills while it is the `side_effects` of the current span."""
    _listen()
    return set()


@cache
def _listen() -> None:
    """Called when the first tool runs, since an audit hook can never be removed."""
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in EFFECTS or (seen := getattr(current_span(), "side_effects", None)) is None:
        return
    if EFFECTS[event] not in seen and _changes_something(event, arguments) and not _is_housekeeping():
        seen.add(EFFECTS[event])


def _changes_something(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "open":
        path, _, flags = arguments
        return bool(flags & WRITES) and not isinstance(path, int) and path != os.devnull
    return event != "sqlite3.connect" or arguments[0] != ":memory:"


def _is_housekeeping() -> bool:
    """Looks at the calls between the tool's start and here."""
    frame: FrameType | None = sys._getframe()
    while frame and (module := str(frame.f_globals.get("__name__"))) != "langchain_core.tools.base":
        if HOUSEKEEPING.fullmatch(module):
            return True
        frame = frame.f_back
    return False
