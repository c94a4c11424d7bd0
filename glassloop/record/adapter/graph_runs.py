"""One call of a graph's `stream` or `astream`, from its start to the moment that its caller has left it."""

import atexit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from langgraph.types import Command

from glassloop.record.base_recorder import BaseRecorder
from glassloop.record.fail_safe import library_versions, warn_once
from glassloop.record.spans import Span, current_span, entered

from .local_graph import NEVER_CALLED, LocalGraph

Begin = Callable[[Any, Any, Any, Any], Span | None]  # from a graph, its input, config and context: a new run's root

_begin: Begin | None = None
_missing_hooks: list[str] = []
_watched: set["StreamCall"] = set()  # the runs that `_begin` began, until they end
_inside_a_stream: ContextVar[bool] = ContextVar("inside_a_stream", default=False)


def begin_runs_with(begin: Begin | None) -> None:
    global _begin
    _begin = begin


def note_missing_hook(name: str) -> None:
    _missing_hooks.append(name)


def note_unheard_graph() -> None:
    """A graph's loop runs, and no `StreamCall` is around it."""
    if span := current_span():
        span.fail_safe.report("Pregel.stream", NEVER_CALLED)
    elif _begin and not _inside_a_stream.get():
        cause = f"The recorder's hook Pregel.stream {NEVER_CALLED} ({library_versions()})."
        warn_once("Pregel.stream", f"A run is not recorded, and the program goes on. {cause}")


class StreamCall:
    """One such call. Its span is current only while LangGraph works, as the caller's code runs between two parts."""

    def __init__(self, graph: Any, input: Any = None, config: Any = None, *_: Any, **options: Any) -> None:
        self._graph = graph
        self._span: LocalGraph | None = None
        self._recorder: BaseRecorder | None = None  # if this graph began the run, and so has to end it
        self._is_working = False
        if (parent := current_span()) and self._start_under(parent, config):
            return
        if _begin:
            if input is None or isinstance(input, Command):
                _end_those_left_at_a_pause()
            if root := _begin(graph, input, config, options.get("context")):
                self._recorder = root.recorder
                _watched.add(self)
                self._start_under(root, config)

    def _start_under(self, parent: Span, config: Any) -> bool:
        """False if the parent's run has just ended, as it may when a node starts a graph in the background."""
        with parent.fail_safe, parent.recorder.changed:
            if parent.is_over:
                return False
            self._span = LocalGraph(parent, self._graph, config)
            for hook in _missing_hooks:
                parent.fail_safe.report(hook, "found nothing to wrap in LangGraph")
        return True

    def __enter__(self) -> "StreamCall":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.end(error)

    @contextmanager
    def working(self) -> Iterator[None]:
        was_inside, self._is_working = _inside_a_stream.get(), True
        _inside_a_stream.set(True)
        try:
            with entered(self._span):
                yield
        finally:
            _inside_a_stream.set(was_inside)
            self._is_working = False

    @property
    def is_left_at_a_pause(self) -> bool:
        return not self._is_working and bool(self._span and self._span.only_waits)

    def end(self, error: BaseException | None) -> None:
        span, recorder, self._span, self._recorder = self._span, self._recorder, None, None
        if span:
            with span.fail_safe:
                if isinstance(error, GeneratorExit) and span.loop and span.loop.is_done:
                    error = None  # the caller left after the last part
                span.finish(error)
        if recorder:
            _watched.discard(self)
            with recorder.fail_safe:
                recorder.end(error, chats="messages" in self._graph.channels)


def _end_those_left_at_a_pause() -> None:
    """A caller that holds on to its stream has not closed it. The run that answers the pause must not wait for that."""
    for run in _watched.copy():
        if run.is_left_at_a_pause:
            run.end(GeneratorExit())


atexit.register(_end_those_left_at_a_pause)
