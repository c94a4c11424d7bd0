"""The wrappers around LangGraph's functions. Each passes on whatever it is given, and does its own work fail-safe.

Nothing is added to a run's stream or its config, so the caller gets what it always did.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing, contextmanager
from typing import Any

from langgraph.pregel import Pregel

from glassloop.log import events as e
from glassloop.log.to_json import jsonable
from glassloop.record import private_api as private
from glassloop.record.graph_spans import StepSpan, graph_of
from glassloop.record.patching import Function, wrap
from glassloop.record.spans import Writes, current_span, entered

from .graph_runs import StreamCall, note_missing_hook, note_unheard_graph
from .local_graph import LocalGraph
from .loop import Loop, LoopTask

_END: Any = object()


def listen() -> None:
    for owner, name, make_wrapper in patches():
        if hasattr(owner, name):
            wrap(owner, name, make_wrapper)
        else:
            note_missing_hook(name)


def patches() -> list[tuple[Any, str, Callable[[Function], Function]]]:
    return [
        (Pregel, "stream", _stream),  # `invoke` and `batch` call these two
        (Pregel, "astream", _astream),
        (private.PregelLoop, "tick", _tick),
        (private.PregelLoop, "accept_push", _accept_push),
        (private.PregelLoop, "output_writes", _output_writes),
        (private.runner, "run_with_retry", _run_task),
        (private.runner, "arun_with_retry", _arun_task),
        (private.retry, "_should_retry_on", _should_retry_on),
        (private.BranchSpec, "_finish", _finish_route),
    ]


# A graph


def _stream(original: Function) -> Function:
    def stream(graph: Any, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
        with StreamCall(graph, *args, **kwargs) as run, closing(original(graph, *args, **kwargs)) as parts:
            while True:
                with run.working():
                    part = next(parts, _END)
                if part is _END:
                    return
                yield part

    return stream


def _astream(original: Function) -> Function:
    async def astream(graph: Any, /, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        with StreamCall(graph, *args, **kwargs) as run:
            async with aclosing(original(graph, *args, **kwargs)) as parts:
                while True:
                    with run.working():
                        part = await anext(parts, _END)
                    if part is _END:
                        return
                    yield part

    return astream


def _tick(original: Function) -> Function:
    def tick(loop: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(graph := current_span(), LocalGraph):
            note_unheard_graph()
            return original(loop, *args, **kwargs)
        with graph.fail_safe:
            loop.glassloop_span = graph  # for the two hooks below, which LangGraph may call on any thread
            graph.before_tick(Loop(loop))
        goes_on = False
        try:
            return (goes_on := original(loop, *args, **kwargs))
        finally:  # it raises at `interrupt_before`
            with graph.fail_safe:
                graph.after_tick(goes_on)

    return tick


def _accept_push(original: Function) -> Function:
    """A step calls a task of the Functional API."""

    def accept_push(loop: Any, /, *args: Any, **kwargs: Any) -> Any:
        called = original(loop, *args, **kwargs)
        if called and (graph := getattr(loop, "glassloop_span", None)):
            with graph.fail_safe:
                graph.start_task(LoopTask(called), caller=LoopTask(_argument(0, "task", args, kwargs)).id)
        return called

    return accept_push


def _output_writes(original: Function) -> Function:
    def output_writes(loop: Any, /, *args: Any, **kwargs: Any) -> Any:
        if graph := getattr(loop, "glassloop_span", None):
            with graph.fail_safe:
                task, writes = _argument(0, "task_id", args, kwargs), _argument(1, "writes", args, kwargs)
                graph.writes_are_final(task, writes, cached=kwargs.get("cached", False))
        return original(loop, *args, **kwargs)

    return output_writes


# A step


def _run_task(original: Function) -> Function:
    def run_task(*args: Any, **kwargs: Any) -> Any:
        if not (step := _step_for(args, kwargs)):
            return original(*args, **kwargs)
        with _running(step):
            if step.recorder.may_hold(step.node):
                _hold(step)
            args, kwargs = _with_heard_task(step, args, kwargs)
            return _returned(step, original(*args, **kwargs))

    return run_task


def _arun_task(original: Function) -> Function:
    async def arun_task(*args: Any, **kwargs: Any) -> Any:
        if not (step := _step_for(args, kwargs)):
            return await original(*args, **kwargs)
        with _running(step):
            if step.recorder.may_hold(step.node):
                await asyncio.to_thread(_hold, step)
            args, kwargs = _with_heard_task(step, args, kwargs)
            return _returned(step, await original(*args, **kwargs))

    return arun_task


def _step_for(args: tuple[Any, ...], kwargs: dict[str, Any]) -> StepSpan | None:
    if (span := current_span()) and isinstance(graph := graph_of(span), LocalGraph):
        with span.fail_safe:
            return graph.step_for(LoopTask(_argument(0, "task", args, kwargs)))
    return None


@contextmanager
def _running(step: StepSpan) -> Iterator[None]:
    step.run.sleep(0)
    with entered(step):
        try:
            yield
        except BaseException as error:
            with step.fail_safe:
                step.raised(error)
            raise


def _hold(step: StepSpan) -> None:
    with step.fail_safe:
        step.recorder.hold(step)


def _with_heard_task(step: StepSpan, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
    """The task gets the input that a breakpoint may have edited."""
    with step.fail_safe:
        task = LoopTask(_argument(0, "task", args, kwargs)).heard_by(_hear_writes, _hear_custom_event, step.input)
        return ((task, *args[1:]), kwargs) if args else (args, kwargs | {"task": task})
    return args, kwargs


def _hear_writes(writes: Writes) -> None:
    if span := current_span():
        with span.fail_safe:
            span.note_writes(writes)


def _hear_custom_event(data: Any) -> None:
    if span := current_span():
        with span.fail_safe:
            span.run.emit(e.Noted(step=span.step, tool=span.tool, name="custom", data=jsonable(data)))


def _returned(step: StepSpan, returned: Any) -> Any:
    with step.fail_safe:
        assert isinstance(step.graph, LocalGraph)
        step.graph.step_returned(step, returned)
    return returned


def _should_retry_on(original: Function) -> Function:
    def should_retry_on(*args: Any, **kwargs: Any) -> Any:
        if (matches := original(*args, **kwargs)) and isinstance(step := current_span(), StepSpan):
            with step.fail_safe:
                policy, error = _argument(0, "retry_policy", args, kwargs), _argument(1, "exc", args, kwargs)
                step.attempt_failed(error, policy.max_attempts)
        return matches

    return should_retry_on


def _finish_route(original: Function) -> Function:
    def finish_route(branch: Any, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(step := current_span(), StepSpan):
            with step.fail_safe:
                step.routed(branch.path.get_name(), _argument(2, "result", args, kwargs))
        return original(branch, *args, **kwargs)

    return finish_route


def _argument(place: int, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return kwargs[name] if name in kwargs else args[place]
