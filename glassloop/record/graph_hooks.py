"""Listens inside LangGraph. Nothing is added to a run's stream or its config, so the caller gets what it always did."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, contextmanager
from typing import TYPE_CHECKING, Any

from langgraph.constants import START, TAG_HIDDEN
from langgraph.pregel import Pregel
from langgraph.pregel.debug import map_debug_task_results
from langgraph.types import Command

from glassloop.config.errors import summary
from glassloop.log import events as e
from glassloop.log.to_json import jsonable, valid_text

from . import memory
from . import private_api as private
from .dropped_keys import dropped_keys
from .graph_spans import GraphSpan, StepSpan, Writes
from .patching import Function, wrap
from .spans import current_span, entered
from .tool_calls import ToolSpan

if TYPE_CHECKING:
    from .recorder import Recorder

Begin = Callable[[Any, Any, Any, Any], "Recorder | None"]  # takes a graph, its input, config and context

_begin: Begin | None = None
_END: Any = object()


def listen() -> None:
    wrap(Pregel, "stream", _stream)  # `invoke` and `batch` call these two
    wrap(Pregel, "astream", _astream)
    wrap(private.PregelLoop, "tick", _tick)
    wrap(private.PregelLoop, "accept_push", _accept_push)
    wrap(private.PregelLoop, "output_writes", _output_writes)
    wrap(private.runner, "run_with_retry", _run_task)
    wrap(private.runner, "arun_with_retry", _arun_task)
    wrap(private.retry, "_should_retry_on", _should_retry_on)
    wrap(private.BranchSpec, "_finish", _finish_route)


def begin_runs_with(begin: Begin | None) -> None:
    global _begin
    _begin = begin


# A graph. Its span is current only while LangGraph works: between two parts of the stream, the caller's code runs.


def _stream(original: Function) -> Function:
    def stream(graph: Any, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        with _graph_run(graph, input, config, options.get("context")) as span:
            parts = original(graph, input, config, **options)
            try:
                while True:
                    with entered(span):
                        part = next(parts, _END)
                    if part is _END:
                        return
                    yield part
            finally:
                parts.close()

    return stream


def _astream(original: Function) -> Function:
    async def astream(graph: Any, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        with _graph_run(graph, input, config, options.get("context")) as span:
            async with aclosing(original(graph, input, config, **options)) as parts:
                while True:
                    with entered(span):
                        part = await anext(parts, _END)
                    if part is _END:
                        return
                    yield part

    return astream


@contextmanager
def _graph_run(graph: Any, given: Any, config: Any, context: Any) -> Iterator[GraphSpan | None]:
    parent = current_span()
    begun = _begin(graph, given, config, context) if _begin and not parent else None
    if not (parent := begun.root if begun else parent):
        yield None
        return
    names = (each.get("run_name") for each in (config, graph.config) if each)
    span = GraphSpan(parent, str(next(filter(None, names), graph.get_name())))
    span.builder = getattr(graph, "builder", None)
    error = None
    try:
        yield span
    except BaseException as raised:
        error = raised
        raise
    finally:
        if span.state is not None:
            span.report_state()
        span.finish(error)
        if span.is_top and span.loop:
            span.recorder.see_end(graph, span.loop)
        if begun:
            begun.end(error, chats="messages" in graph.channels)


def _tick(original: Function) -> Function:
    """Between two supersteps: the last one's writes are in the state, and the next one's tasks get chosen."""

    def tick(loop: Any) -> Any:
        if not isinstance(graph := current_span(), GraphSpan):
            return original(loop)
        if not graph.loop:
            graph.loop, loop.glassloop_span = loop, graph
            memory.listen_to(loop.store)
        goes_on = original(loop)
        if not any(task.name == START for task in loop.tasks.values()):  # that task is yet to write the input
            graph.report_state()
        for task in loop.tasks.values() if goes_on else ():
            _start(graph, task)
        return goes_on

    return tick


def _accept_push(original: Function) -> Function:
    """A step calls a task of the Functional API."""

    def accept_push(loop: Any, caller: Any, *args: Any, **kwargs: Any) -> Any:
        task = original(loop, caller, *args, **kwargs)
        if task and (graph := getattr(loop, "glassloop_span", None)):
            _start(graph, task, caller.id)
        return task

    return accept_push


def _start(graph: GraphSpan, task: Any, caller: str = "") -> StepSpan | None:
    """A task that already has writes finished before a pause, and does not run again."""
    if task.writes or TAG_HIDDEN in task.config.get("tags", ()):
        return None
    return graph.start_step(task.id, task.name, caller)


def _output_writes(original: Function) -> Function:
    """A task's writes are final: it ran, or its node's cache had them. This may be called on any thread."""

    def output_writes(loop: Any, task_id: str, writes: Any, *, cached: bool = False) -> None:
        graph: GraphSpan | None = getattr(loop, "glassloop_span", None)
        if graph and (step := graph.steps.get(task_id)) and writes[0][0] not in (private.ERROR, private.INTERRUPT):
            [reported] = map_debug_task_results((loop.tasks[task_id], writes), loop.stream_keys)
            step.finish(reported["result"], cached)
        original(loop, task_id, writes, cached=cached)

    return output_writes


# A step


def _run_task(original: Function) -> Function:
    def run(task: Any, *args: Any, **kwargs: Any) -> Any:
        if not (step := _step_of(task)):
            return original(task, *args, **kwargs)
        with _running(step, task):
            if step.recorder.may_hold(step):
                step.recorder.hold(step)
            return _noting_goto(step, original(_observed(task, step), *args, **kwargs))

    return run


def _arun_task(original: Function) -> Function:
    async def run(task: Any, *args: Any, **kwargs: Any) -> Any:
        if not (step := _step_of(task)):
            return await original(task, *args, **kwargs)
        with _running(step, task):
            if step.recorder.may_hold(step):
                await asyncio.to_thread(step.recorder.hold, step)
            return _noting_goto(step, await original(_observed(task, step), *args, **kwargs))

    return run


def _step_of(task: Any) -> StepSpan | None:
    span = current_span()
    return span.graph.steps.get(task.id) or _start(span.graph, task) if span and span.graph else None


@contextmanager
def _running(step: StepSpan, task: Any) -> Iterator[None]:
    step.input, step.has_own_input = task.input, task.path[0] == private.PUSH
    step.run.sleep(0)
    with entered(step):
        try:
            yield
        except BaseException as error:
            step.raised(error)
            raise


def _observed(task: Any, step: StepSpan) -> Any:
    """The task, with the input that a breakpoint may have edited, and with writers that we hear too."""
    settings = task.config["configurable"]

    def send(writes: Writes) -> None:
        if isinstance(span := current_span(), ToolSpan):
            span.note_writes(writes)
        settings[private.CONFIG_KEY_SEND](writes)

    step.send = send
    runtime = settings[private.CONFIG_KEY_RUNTIME]
    if not isinstance(runtime.stream_writer, _HeardWriter):  # a subgraph may have its parent's
        runtime = runtime.override(stream_writer=_HeardWriter(runtime.stream_writer))
    heard = {private.CONFIG_KEY_RUNTIME: runtime, private.CONFIG_KEY_SEND: send}
    return dataclasses.replace(task, input=step.input, config=task.config | {"configurable": settings | heard})


@dataclasses.dataclass(frozen=True)
class _HeardWriter:
    write: Callable[[Any], None]

    def __call__(self, data: Any) -> None:
        if span := current_span():
            span.run.emit(e.Noted(step=span.step, tool=span.tool, name="custom", data=jsonable(data)))
        self.write(data)


def _noting_goto(step: StepSpan, returned: Any) -> Any:
    for command in returned if isinstance(returned, list) else [returned]:
        if isinstance(command, Command) and command.goto:
            step.routed("Command", command.goto)
    if dropped := dropped_keys(step.step, step.graph.builder, returned):
        step.run.emit(dropped)
    return returned


def _should_retry_on(original: Function) -> Function:
    def should_retry_on(policy: Any, error: Exception) -> Any:
        if (matches := original(policy, error)) and isinstance(step := current_span(), StepSpan):
            step.failed_attempts += 1
            if step.failed_attempts < policy.max_attempts:
                step.run.emit(e.StepRetried(step=step.step, reason=valid_text(summary(error))))
        return matches

    return should_retry_on


def _finish_route(original: Function) -> Function:
    def finish(branch: Any, writer: Any, given: Any, returned: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(step := current_span(), StepSpan):
            step.routed(branch.path.get_name(), returned)
        return original(branch, writer, given, returned, *args, **kwargs)

    return finish
