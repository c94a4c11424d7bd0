"""Records one run of any graph: a built-in one, a user's in the worker, or one in a watched program."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

from langchain_core.messages import AIMessage
from langgraph.errors import EmptyChannelError, GraphRecursionError

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import RunKeys
from glassloop.log import events as e
from glassloop.log.to_json import jsonable, valid_text

from . import hooks
from . import private_api as private
from .answer import answer_in
from .answered_calls import CallFinder
from .breakpoints import Breakpoints
from .commands import Pace
from .fail_safe import FailSafe
from .graph_spans import GraphSpan, StepSpan
from .http.exchange import Exchange
from .key_filter import KeyFilter
from .model_calls import ModelCall
from .run_context import Halt, RunContext
from .spans import Span, entered
from .tracebacks import traceback_of

MOST_AT_ONCE = 64  # for `max_concurrency`. LangGraph's is the number of cores plus four, which makes slow tools queue.


class Recorder:
    """Call the graph in any way inside `recording()`, then record `ending()` or `failure(error)`."""

    def __init__(
        self,
        run_context: RunContext,
        pace: Pace | None = None,
        calls_made: int = 0,
        has_tool_boundary: bool = False,
    ) -> None:
        hooks.install()
        self.keys = RunKeys()
        self.fail_safe = FailSafe(run_context, self.keys, lambda: has_tool_boundary or self.breakpoints.are_set)
        run_context.record = KeyFilter(run_context.record, self.keys)
        self.calls = CallFinder(run_context.record)
        if not has_tool_boundary:  # which reports every call that runs, so that there are none to find
            run_context.record = self.calls
        self.run_context, self.has_tool_boundary = run_context, has_tool_boundary
        self.records_http = True  # besides the requests to models
        self.breakpoints = Breakpoints(run_context, pace or Pace())
        self.entrypoints: tuple[str, ...] = ()  # never held, as their tasks are
        self.first_state: Any = None  # for a graph that has none until it returns
        self.root = Span(self)
        self.top: GraphSpan | None = None
        self.finished = False
        self.output: Any = None  # what the graph returned
        self.model_calls: dict[UUID, ModelCall] = {}  # LangChain's that have not ended
        self.open_exchanges: set[Exchange] = set()
        self._call_numbers = itertools.count(calls_made + 1)
        self._asked: dict[str, e.Interrupt] = {}
        self._waiting: dict[str, e.Interrupt] = {}
        self._stopped_early = False  # by `interrupt_before` or `interrupt_after`
        self._errors: list[tuple[BaseException, StepSpan]] = []  # the innermost step first
        self._written: set[str] = set()
        self._first_replies: set[str] | None = None
        self._replies_seen: set[str] = set()
        self._replies_now: set[str] = set()

    @contextmanager
    def recording(self) -> Iterator[None]:
        try:
            with entered(self.root):
                yield
        finally:
            self._finish()

    def ending(self, chats: bool | None = None) -> e.TurnPaused | e.TurnEnded:
        """For a user's graph, say whether it `chats`, and the ending has its answer or its output.

        A pause with no interrupts is one that the graph was compiled with.
        """
        if self._waiting or self._stopped_early:
            return e.TurnPaused(interrupts=tuple(self._waiting.values()))
        return self.answered(chats)

    def answered(self, chats: bool | None) -> e.TurnEnded:
        if chats is None:
            return e.TurnEnded(outcome="answered")
        returned = jsonable(self.output)
        answer, output = answer_in(returned, self._written) if chats else (None, returned)
        removed = self._replies_seen - self._replies_now - (self._first_replies or set())
        return e.TurnEnded(outcome="answered", output=output, answer=answer, removed=tuple(sorted(removed)))

    def failure(self, error: BaseException) -> e.TurnEnded:
        if isinstance(error, Halt) and error.args and isinstance(error.args[0], e.TurnEnded):
            return error.args[0]
        if not isinstance(error, Exception):
            return e.TurnEnded(outcome="stopped")
        failed = next((step for raised, step in self._errors if raised is error), None)
        step = failed.step if failed else ""
        if isinstance(error, ExplainedError):
            return e.TurnEnded(outcome="failed", message=valid_text(str(error)), step=step)
        if isinstance(error, GraphRecursionError):
            return e.TurnEnded(outcome="limit", message="The graph reached its recursion limit. Look for a loop.")
        message = f"{f'The node {failed.node}' if failed else 'The graph'} failed. {summary(error, self.keys.hide)}"
        trace = valid_text(self.keys.hide(traceback_of(error)))
        return e.TurnEnded(outcome="failed", message=valid_text(message), step=step, traceback=trace)

    def end(self, error: BaseException | None, chats: bool) -> None:
        """Ends a run that `record_every_run` began."""
        self._finish()
        self.run_context.record(self.failure(error) if error else self.ending(chats))

    # What the hooks and the spans call

    def count_model_call(self) -> None:
        if next(self._call_numbers) > (limit := self.run_context.limits.max_model_calls):
            text = f"The turn reached its limit of {limit} model calls. Ask it to go on, or raise --max-model-calls."
            self.run_context.record(e.TurnEnded(outcome="limit", message=text))
            raise Halt

    def may_hold(self, step: StepSpan) -> bool:
        return step.node not in self.entrypoints and self.breakpoints.are_set

    def hold(self, step: StepSpan) -> None:
        """Lets the breakpoints edit the step's input, or keep it waiting."""
        self.breakpoints.pass_through(step)

    def see_state(self, state: Any) -> None:
        self.output = state
        messages = state.get("messages") if isinstance(state, dict) else None
        messages = messages if isinstance(messages, list) else []
        self._replies_now = {message.id for message in messages if isinstance(message, AIMessage) and message.id}
        self._first_replies = self._replies_now if self._first_replies is None else self._first_replies
        self._replies_seen |= self._replies_now

    def see_writes(self, writes: Any) -> None:
        if isinstance(writes, dict):
            self._written.update(writes)

    def see_interrupt(self, interrupt: Any, step: StepSpan | None, reached_top: bool) -> None:
        schema = getattr(interrupt, "response_schema", None)
        asked = e.Interrupt(
            id=interrupt.id,
            value=jsonable(interrupt.value),
            step=step.step if step else "",
            node=step.node if step else "",
            response_schema=jsonable(schema) if isinstance(schema, dict) else None,
        )
        innermost = self._asked.setdefault(asked.id, asked)
        if reached_top:
            self._waiting[asked.id] = innermost

    def see_error(self, error: BaseException, step: StepSpan) -> None:
        self._errors.append((error, step))

    def see_end(self, graph: Any, loop: Any) -> None:
        unfinished = any(not task.writes for task in getattr(loop, "tasks", {}).values())
        self._stopped_early = unfinished or loop.status == "interrupt_after"
        with suppress(EmptyChannelError):
            self.output = private.read_channels(loop.channels, graph.output_channels)

    def _finish(self) -> None:
        for exchange in self.open_exchanges.copy():  # replies that were not read to their end
            exchange.close()
        # The threads of a stopped run keep their spans, so that each stops at its next event.
        self.finished = not self.run_context.halted.is_set()
