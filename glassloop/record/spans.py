"""Where in a run the current code is. Every event takes its parent from here, never from what started last."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .base_recorder import BaseRecorder
from .lanes import Lanes
from .patching import Function, wrap
from .run_context import RunContext

Writes = Sequence[tuple[str, Any]]  # channels, and what is written to each


class Span:
    """The run itself. A graph, a step and a tool call are its subclasses, and each starts as a copy of its parent."""

    def __init__(self, recorder: BaseRecorder, parent: "Span | None" = None) -> None:
        self.recorder, self.run, self.parent = recorder, recorder.run_context, parent
        self.fail_safe, self.keys = recorder.fail_safe, recorder.keys
        self.step: str = parent.step if parent else ""
        self.node: str = parent.node if parent else ""  # the step's, with those of the subgraphs around it
        self.tool: str = parent.tool if parent else ""  # the id of the step's tool call that this is inside
        self.lookup: Any = parent.lookup if parent else None  # the retrieval or embedding that it is inside
        self.within: str = parent.within if parent else ""  # its id, or `events.STORE`
        self.lanes: Lanes = parent.lanes if parent else Lanes()  # the step's
        self.graphs_started = itertools.count()
        # Numbers the tool calls that have no id and are alike, in this attempt at the step.
        self.tools_called: dict[str, Iterator[int]] = parent.tools_called if parent else {}

    @property
    def is_over(self) -> bool:
        return self.recorder.finished and (not self.parent or self.parent.is_over)

    def note_writes(self, writes: Writes) -> None:
        """The code in this span wrote to the graph's channels by itself. Only a tool call keeps that."""


CURRENT_SPAN: ContextVar[Span | None] = ContextVar("span", default=None)


def current_span() -> Span | None:
    """None outside a run, and in a thread or a task that has outlived the run that started it."""
    span = CURRENT_SPAN.get()
    return span if span and not span.is_over else None


def current_run() -> RunContext:
    span = current_span()
    return span.run if span else RunContext()


@contextmanager
def entered(span: Span | None) -> Iterator[None]:
    outer = CURRENT_SPAN.get()
    CURRENT_SPAN.set(span)
    try:
        yield
    finally:
        CURRENT_SPAN.set(outer)  # not `reset`, which fails when the garbage collector closes a coroutine


def follow_into_threads() -> None:
    """A plain thread starts with an empty context. It gets the span and nothing else, so the program sees no change."""
    wrap(threading.Thread, "start", _start_in_span)
    wrap(ThreadPoolExecutor, "submit", _submit_in_span)


def _start_in_span(start: Function) -> Function:
    def wrapper(thread: threading.Thread) -> None:
        if span := current_span():
            vars(thread)["run"] = _in_span(span, thread.run, after=lambda: vars(thread).pop("run", None))
        start(thread)

    return wrapper


def _submit_in_span(submit: Function) -> Function:
    def wrapper(pool: ThreadPoolExecutor, work: Function, /, *args: Any, **kwargs: Any) -> Any:
        if not (span := current_span()):
            return submit(pool, work, *args, **kwargs)
        with entered(None):  # a thread that the pool starts now will work for others too
            return submit(pool, _in_span(span, work), *args, **kwargs)

    return wrapper


def _in_span(span: Span, work: Function, after: Callable[[], object] = lambda: None) -> Function:
    lane = span.lanes.new()

    def run(*args: Any, **kwargs: Any) -> Any:
        try:
            with entered(span), lane.working():
                return work(*args, **kwargs)
        finally:
            after()

    return run
