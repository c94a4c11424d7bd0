"""The calls that one tab has made on the Tools page. One that has side effects is not repeated unasked."""

import threading
from concurrent.futures import Future

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool

from glassloop.agent.tools import has_side_effects
from glassloop.config.errors import Busy, UsageError
from glassloop.log.to_json import to_json
from glassloop.runtime.check_decisions import json_or_text
from glassloop.runtime.tool_boundary import why_it_cannot_run
from glassloop.store.conversations import Store
from glassloop.workspace import Workspace

from . import tools

Call = tuple[str, str]  # the tool's name, and its arguments as JSON


class CallsByHand:
    """A second click starts the page's script again while the first still runs, so both may be in here at once."""

    def __init__(self) -> None:
        self._runs: dict[Call, list[Future[ToolMessage]]] = {}  # of calls with side effects
        self._latest: tuple[Call, Future[ToolMessage]] | None = None
        self._starting = threading.Lock()

    def times_run(self, tool: BaseTool, arguments: str) -> int:
        """0 for a tool with no side effects."""
        return sum(not _was_refused(run) for run in self._runs.get(_call_of(tool, arguments), []))

    def start(self, workspace: Workspace, store: Store, tool: BaseTool, arguments: str, times_before: int) -> None:
        """Runs the call if it has run just as often as the user was told. Otherwise its last run becomes the latest."""
        call, args = _call_of(tool, arguments), json_or_text(arguments)
        with self._starting:
            if self.times_run(tool, arguments) != times_before:
                self._latest = call, self._runs[call][-1]
                return
            self._latest = call, (run := Future[ToolMessage]())
            can_run = isinstance(args, dict) and not why_it_cannot_run({tool.name: tool}, tool.name, args)
            if has_side_effects(tool) and can_run:
                self._runs.setdefault(call, []).append(run)
        try:
            run.set_result(tools.call(workspace, store, tool.name, arguments))
        except Exception as error:
            run.set_exception(error)

    def is_latest(self, tool: BaseTool, arguments: str) -> bool:
        return self._latest is not None and self._latest[0] == _call_of(tool, arguments)

    def latest_result(self) -> ToolMessage:
        """Waits for it, and raises what the call raised."""
        assert self._latest
        return self._latest[1].result()


def _call_of(tool: BaseTool, arguments: str) -> Call:
    args = json_or_text(arguments)
    return tool.name, to_json(sorted(args.items()) if isinstance(args, dict) else args)


def _was_refused(run: Future[ToolMessage]) -> bool:
    """By a limit, before the tool ran."""
    return run.done() and isinstance(run.exception(), UsageError | Busy)
