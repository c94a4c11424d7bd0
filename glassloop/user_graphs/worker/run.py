"""Runs one turn of a user's graph the way an Agent Server does: asynchronously, with our checkpointer and store."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing, nullcontext
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command as Resume
from langsmith import tracing_context

from glassloop.config.errors import ExplainedError
from glassloop.log import events as e
from glassloop.record.edit_channels import overwriting
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import Halt, RunContext
from glassloop.record.turn_commands import Command, Stop
from glassloop.user_graphs.protocol import Task
from glassloop.user_graphs.resume import breakpoint_pause, command_for

from . import watched_call
from .chat_input import messages_for
from .describe import blueprint
from .load import Graph, config_for, graph_from
from .saver import Saver
from .store import Storage
from .stream_usage import ask_for_token_counts
from .tape import LinkedTape

P = ParamSpec("P")
T = TypeVar("T")

_working: ContextVar[set[Future[Any]]] = ContextVar("working")


class Threads(ThreadPoolExecutor):
    """Runs sync nodes and held steps. It tells each turn which are its own, since cancelling does not end them."""

    def __init__(self) -> None:
        super().__init__(max_workers=1024)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future = super().submit(fn, *args, **kwargs)
        if (working := _working.get(None)) is not None:
            working.add(future)
            future.add_done_callback(working.discard)
        return future


class TurnRun:
    def __init__(self, task: Task, emit: Callable[[e.Event], None], tape: LinkedTape | None) -> None:
        self.task, self._emit = task, emit
        self.run_context = RunContext(self._record, task.limits, tape)
        self.recorder = Recorder(self.run_context, task.pace, task.calls_made)
        self.recorder.breakpoints.uphold(task.standing)
        if tape:  # the other calls would wait for the one that is refused
            tape.when_refused = self.recorder.finishing_order.give_up
        self._saver: Saver | None = None
        self._told: set[str] = set()
        self._streaming: asyncio.Task[e.Event] | None = None

    def obey(self, command: Command) -> None:
        self.recorder.breakpoints.obey(command)
        if isinstance(command, Stop) and (streaming := self._streaming):
            streaming.get_loop().call_soon_threadsafe(streaming.cancel)

    async def run(self, found: Any, storage: Storage) -> None:
        """Returns only when nothing of the turn is left running."""
        working: set[Future[Any]] = set()
        _working.set(working)
        self._saver = storage.saver(self.task.key, self.task.thread)
        offline = self.run_context.tape and self.run_context.tape.offline
        with tracing_context(enabled=False) if offline else nullcontext():
            self._streaming = asyncio.create_task(self._run(found, storage, self._saver))
        try:
            self._emit(await self._streaming)
        except (Halt, BaseExceptionGroup, Exception, asyncio.CancelledError) as error:
            if not (self.run_context.halted.is_set() or isinstance(error, Halt)):
                self._emit(self.recorder.failure(error))
        self.recorder.breakpoints.obey(Stop())
        await asyncio.gather(*map(asyncio.wrap_future, working.copy()), return_exceptions=True)

    def _record(self, event: e.Event) -> None:
        if isinstance(event, e.StepStarted) and self._saver and self.task.saves_each_step:
            self._saver.mark_start(self.task.turn, event.step)
        self._emit(event)

    def _tell(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            self.run_context.record(e.Notice(text=notice))

    async def _run(self, found: Any, storage: Storage, saver: Saver) -> e.Event:
        self.run_context.sleep(0)
        task, store = self.task, storage.stand_in(storage.store(self.task.memories), self.task.scratch_store)
        config, call = config_for(task.graph, task.thread, task.context | task.configurable), task.program_call
        if call and call.input:
            config = watched_call.config_of(task, call)
        async with graph_from(found, config, store, task.context) as graph:
            shape = blueprint(graph).shape
            self.recorder.entrypoints = shape.entrypoints
            if task.answers is None:
                self.run_context.emit(e.GraphBuilt(shape=shape))
                for notice in task.notices:
                    self._tell(notice)
            saver.serve(graph.checkpointer, self._tell)
            graph = graph.copy(
                {"checkpointer": saver, "store": storage.stand_in(graph.store or store, task.scratch_store)}
            )
            if call:
                await watched_call.set_state(graph, config, saver, call)
            given = await self._input(graph, config, saver)
            saver.goes_on = given is None or isinstance(given, Resume)
            saver.mark_start(task.turn)
            return await self._stream(graph, given, config)

    async def _input(self, graph: Graph, config: RunnableConfig, saver: Saver) -> Any:
        task = self.task
        if task.answers is not None:
            if saver.is_empty():
                raise ExplainedError("The checkpoint that this turn paused at is gone. Ask again.")
            return Resume(**command) if (command := command_for(task.answers)) else None
        if task.closes_calls:
            repaired = messages_for(graph, task.messages)
            return {"messages": overwriting(graph.channels["messages"], repaired)}
        if task.retry and saver.has_started(task.turn - 1) and (await graph.aget_state(config)).tasks:
            return None  # not `next`, where LangGraph 1.0.0 leaves out a task that failed after an interrupt
        if task.program_call and task.program_call.input:
            return watched_call.input_of(task.program_call)
        if not task.messages:
            return task.input
        # A conversation that was imported, or begun with another agent, brings its history along.
        messages = task.messages if saver.is_empty() else task.messages[-1:]
        return {"messages": messages_for(graph, messages)}

    async def _stream(self, graph: Graph, given: Any, config: RunnableConfig) -> e.Event:
        ask_for_token_counts()
        stream: Any = graph.astream(
            given,
            config,
            context=self.task.context if graph.context_schema else self.task.context or None,
            # Only so that a model's `invoke` streams. The recorder hears its tokens.
            stream_mode="messages" if self.task.streams else [],
            subgraphs=True,
            durability="sync" if self.task.saves_each_step else "exit",
        )
        with self.recorder.recording():
            async with aclosing(stream):
                async for _ in stream:
                    pass
            if self.recorder.open_graphs:
                await asyncio.to_thread(self.recorder.wait_for_outliving_graphs)
        ending = self.recorder.ending(self.task.chats)
        if isinstance(ending, e.TurnEnded) or ending.interrupts:
            return ending
        waiting = (await graph.aget_state(config)).next
        return breakpoint_pause(waiting) if waiting else self.recorder.answered(self.task.chats)
