"""The guard around each hook's own work, which keeps a fault of the recorder's from reaching the program."""

import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import TracebackType

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import RunKeys
from glassloop.log import events as e
from glassloop.log.to_json import valid_text

from .run_context import Halt, RunContext

LIBRARIES = ("langgraph", "langchain-core")

_warned: set[str] = set()


class FailSafe:
    """One run's guard. A hook does its own work in `with span.fail_safe:`, and calls what it wraps outside of it.

    After a fault in the block, the code below the block runs, and the turn is marked as incomplete. But a run that
    Glassloop steers, with a tape, a gate or a breakpoint, fails instead: going on could repeat a side effect.
    """

    def __init__(self, run: RunContext, keys: RunKeys, has_gate_or_breakpoint: Callable[[], bool]) -> None:
        self._run, self._keys, self._has_gate_or_breakpoint = run, keys, has_gate_or_breakpoint
        self._reported: set[str] = set()
        self._failed: e.TurnEnded | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if not isinstance(error, Exception) or isinstance(error, ExplainedError):
            return False  # none, or one that is meant to pass, such as `Halt` and Ctrl-C
        hook = traceback.extract_tb(trace, limit=1)[0]
        self.report(f"{Path(hook.filename).stem}.{hook.name}", f"failed with {summary(error, self._keys.hide)}")
        return True

    def report(self, hook: str, fault: str) -> None:
        """Also for a fault that is no exception. `fault` completes the sentence "The hook ..."."""
        cause = valid_text(f"The recorder's hook {hook} {fault.removesuffix('.')} ({library_versions()}).")
        if self._run.tape or self._has_gate_or_breakpoint():
            self._fail(f"{cause} The turn was ended, since going on could repeat a side effect.")
        if hook not in self._reported:
            self._reported.add(hook)
            warn_once(hook, f"A run's record is incomplete, and the program goes on. {cause}")
            self._run.record(e.Notice(text=f"This turn's record is incomplete. {cause}", incomplete=True))

    def _fail(self, message: str) -> None:
        if not self._failed:  # only once, as recording may be the very thing that is broken
            self._failed = e.TurnEnded(outcome="failed", message=message)
            self._run.record(self._failed)
            self._run.halted.set()
        raise Halt(self._failed)


def warn_once(topic: str, text: str) -> None:
    if topic not in _warned:
        _warned.add(topic)
        with suppress(OSError, ValueError):  # the program may have closed its standard error
            print(f"glassloop: {text}", file=sys.stderr, flush=True)


@cache
def library_versions() -> str:
    found = []
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            found.append(f"{library} {version(library)}")
    return ", ".join(found)
