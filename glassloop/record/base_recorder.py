"""The part of the recorder that a run's spans and hooks share. It knows nothing of them, so imports run one way."""

import itertools
import threading
from abc import ABC, abstractmethod
from typing import Any, Protocol
from uuid import UUID

from glassloop.config.keys import RunKeys
from glassloop.log import events as e

from .answered_calls import CallFinder
from .fail_safe import FailSafe
from .finishing_order import FinishingOrder
from .key_filter import KeyFilter
from .outcome import RunOutcome
from .run_context import Halt, RunContext
from .state_changes import StateChanges


class OpenExchange(Protocol):
    """An HTTP request whose reply may still be coming."""

    closed: bool

    def close(self) -> None: ...


class BaseRecorder(ABC):
    """One run's keys, guard, outcome and open calls, and the filters that its events pass through."""

    def __init__(self, run_context: RunContext, calls_made: int, has_tool_boundary: bool, keys: RunKeys) -> None:
        self.run_context, self.has_tool_boundary = run_context, has_tool_boundary
        self.is_watching = False  # a program that runs the graph itself
        self.records_http = True
        self.entrypoints: tuple[str, ...] = ()  # never held, as their tasks are
        self.first_state: Any = None  # for a graph that has none until it returns
        self.keys = keys
        self.fail_safe = FailSafe(run_context, self.keys, lambda: has_tool_boundary or self.has_breakpoints)
        self.outcome = RunOutcome(self.keys)
        self.finishing_order = FinishingOrder(run_context.sleep)

        without_keys = KeyFilter(run_context.record, self.keys)
        self.states = StateChanges(without_keys)
        self.calls = CallFinder(without_keys)
        # Our tool boundary reports every call that runs, so with it there are none to find.
        self._pass_on = without_keys if has_tool_boundary else self.calls
        run_context.record = self._record

        self.changed = threading.Condition()  # guards `finished` and `open_graphs`
        self.finished = False
        self.open_graphs: dict[str, str] = {}  # the names of those inside the run's own, by id
        self.model_calls: dict[UUID, Any] = {}  # the `ModelCall` of each of LangChain's that has not ended
        self.open_exchanges: set[OpenExchange] = set()  # replies that have not been read to their end
        self._call_numbers = itertools.count(calls_made + 1)

    @property
    @abstractmethod
    def has_breakpoints(self) -> bool: ...

    @abstractmethod
    def hold(self, step: Any) -> None:
        """Lets the breakpoints edit the input of this `StepSpan`, or keep it waiting."""

    def may_hold(self, node: str) -> bool:
        return node not in self.entrypoints and self.has_breakpoints

    def count_model_call(self) -> None:
        if next(self._call_numbers) > (limit := self.run_context.limits.max_model_calls):
            text = f"The turn reached its limit of {limit} model calls. Let it go on, or raise --max-model-calls."
            self.run_context.record(e.TurnEnded(outcome="limit", message=text))
            raise Halt

    def end(self, error: BaseException | None, chats: bool) -> None:
        """Ends a watched run. A caller that leaves the stream when it sees the interrupt has left a pause."""
        self.finish()
        is_pause = isinstance(error, GeneratorExit) and self.outcome.waits
        ending: e.Event = e.TurnEnded(outcome="failed" if error else "answered")
        with self.fail_safe:
            ending = self.outcome.failure(error) if error and not is_pause else self.outcome.ending(chats)
        self.run_context.record(ending)

    def finish(self, failed: bool = False) -> None:
        with self.changed:
            # The threads of a stopped run keep their spans, so that each stops at its next event. So do those of a
            # failed replay, or a node beside the one that failed would go on to run its tools for real.
            self.finished = not (self.run_context.halted.is_set() or (failed and self.run_context.tape))
            if self.open_graphs and self.is_watching:  # one has outlived the run, and closes these when it ends
                return
        self.close_exchanges()

    def close_exchanges(self) -> None:
        for exchange in self.open_exchanges.copy():
            with self.fail_safe:
                exchange.close()

    def _record(self, event: e.Event) -> None:
        with self.fail_safe:
            self._pass_on(event)
            if self.run_context.tape:
                self.finishing_order.see(event)
