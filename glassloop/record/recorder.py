"""Records one run of any graph: a built-in one, a user's in the worker, or one in a watched program."""

from collections.abc import Iterator
from contextlib import contextmanager

from glassloop.config.keys import RunKeys
from glassloop.log import events as e

from . import hooks, outliving_graphs
from .base_recorder import BaseRecorder
from .breakpoints import Breakpoints
from .graph_spans import StepSpan
from .run_context import RunContext
from .spans import Span, entered
from .turn_commands import Pace


class Recorder(BaseRecorder):
    """The recorder of one run. Call the graph inside `recording()`, then record `ending()` or `failure(error)`."""

    def __init__(
        self,
        run_context: RunContext,
        pace: Pace | None = None,
        calls_made: int = 0,
        has_tool_boundary: bool = False,
        keys: RunKeys | None = None,
    ) -> None:
        hooks.install()
        super().__init__(run_context, calls_made, has_tool_boundary, keys or RunKeys())
        self.breakpoints = Breakpoints(run_context, pace or Pace())
        self.root = Span(self)

    @contextmanager
    def recording(self) -> Iterator[None]:
        try:
            with entered(self.root):
                yield
        except BaseException:
            self.finish(failed=True)
            raise
        self.finish()

    def wait_for_outliving_graphs(self) -> None:
        """Call it inside `recording()`, after the graph."""
        with self.changed:
            self.changed.wait_for(lambda: not self.open_graphs, outliving_graphs.LONGEST_WAIT)
            for event in outliving_graphs.given_up(self.open_graphs):
                self.run_context.record(event)

    def ending(self, chats: bool | None = None) -> e.TurnPaused | e.TurnEnded:
        """For a user's graph, say whether it `chats`, and the ending has its answer or its output.

        A pause with no interrupts is one that the graph was compiled with.
        """
        return self.outcome.ending(chats)

    def answered(self, chats: bool | None) -> e.TurnEnded:
        return self.outcome.answered(chats)

    def failure(self, error: BaseException) -> e.TurnEnded:
        return self.outcome.failure(error)

    @property
    def has_breakpoints(self) -> bool:
        return self.breakpoints.are_set

    def hold(self, step: StepSpan) -> None:
        self.breakpoints.pass_through(step)
