"""The engine for graphs on this machine. It keeps one worker running, and replaces it when the source changes."""

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits
from glassloop.log.to_json import messages_of
from glassloop.record.turn_commands import Command, Stop
from glassloop.runtime.engine import Abilities, Emit, Job
from glassloop.store.conversations import LOCAL_OWNER
from glassloop.store.database import Database, StoreError
from glassloop.store.graph_checkpoints import GraphCheckpoints
from glassloop.store.graph_memories import label_of

from . import format_1_files, served_storage, thread_files
from .check_inputs import CONFIGURABLE, context_of, input_of
from .engine import SHARED_STORE, Moment, NoCheckpoint, UserGraphEngine, begins
from .project import python_for, read_project
from .protocol import (
    BrowseStore,
    DescribeGraph,
    Description,
    DropScratchStore,
    EventReport,
    GraphDescribed,
    Memory,
    Project,
    RunTask,
    SteerTask,
    StoreBrowsed,
    TapeCall,
    Task,
)
from .served_tape import ServedTape, WholeTape
from .worker_process import WorkerProcess, stamp_of


class LocalEngine(UserGraphEngine):
    can = Abilities(replay=True, take_inputs=True)

    def __init__(self, target: str | None, python: str | None, home: Path, limits: Limits, database: Database) -> None:
        """With no target it has no graphs, but can still delete the threads of earlier ones."""
        self.home, self.limits, self.database = home, limits, database
        format_1_files.move_into(database, home)
        self._target, self._folder = target or "", Path.cwd()
        self._project = read_project(target, self._folder) if target else None
        self._python = python_for(self._project, python) if self._project else ""
        self._worker: WorkerProcess | None = None
        self._described: dict[str, Description | str] = {}  # a description, or why there is none
        self._reloads = 0
        self._made_up: dict[str, str] = {}  # environment variables
        self._lock = threading.RLock()

    def names(self) -> list[str]:
        return list(self._project.graphs) if self._project else []

    def warm_up(self) -> None:
        if self._project:
            worker, request = self.open()
            worker.close(request)

    def project(self) -> tuple[Project, str] | None:
        return (self._project, self._python) if self._project else None

    def drop_scratch_store(self, name: str) -> None:
        if worker := self._worker:
            worker.send(DropScratchStore(name=name))

    def revision(self) -> object:
        """It stays the same when the reload that it called for takes place."""
        if not (self._worker and self._worker.outdated()):
            return self._reloads
        try:
            read_project(self._target, self._folder)
        except ExplainedError:  # no reload can take place, so each further save must show
            return [stamp_of(file) for file in self._worker.project.files]
        return self._reloads + 1

    def description(self, graph: str) -> Description:
        with self._lock:
            self._drop_outdated()
            self.check_name(graph)
            if graph not in self._described:
                self._described[graph] = self._load(graph)
            if isinstance(described := self._described[graph], str):
                raise UsageError(described)
            return described

    def driver(self, job: Job, emit: Emit) -> "LocalDriver":
        description = self.description(job.setup.graph)
        call = job.controls.program_call
        is_typed = job.answers is None and not job.closes_calls and not (call and call.input)
        given = input_of(job.question, description) if is_typed else None
        context = context_of(job.setup.context, description.context)
        task = Task(
            graph=job.setup.graph,
            notices=self._project.notices if self._project and begins(job) else (),
            thread=(call and call.labels and call.labels.thread) or thread_files.id_of(job.key),
            key=job.key,
            memories=self._root_of_memories(job.owner),
            turn=job.turn,
            chats=description.chats,
            input=given,
            messages=messages_of(job.seed) if given is None else [],
            configurable=context.pop(CONFIGURABLE, {}),
            context=context,
            answers=job.answers,
            retry=job.retry,
            closes_calls=job.closes_calls,
            pace=job.controls.pace,
            standing=job.standing,
            limits=self.limits,
            calls_made=job.calls_made,
            scratch_store=job.controls.scratch_store,
            program_call=call,
            streams=job.controls.streams,
            saves_each_step=job.controls.saves_each_step,
        )
        return LocalDriver(self, job.setup.graph, task, emit, cast(WholeTape | None, job.controls.tape))

    def source_files(self) -> list[Path]:
        return list(self._worker.watched) if self._worker else []

    def make_up_variables(self, values: Mapping[str, str]) -> bool:
        with self._lock:
            known = {**os.environ, **self._project.env, **self._made_up} if self._project else None
            if known is None or not (missing := [name for name in values if not known.get(name)]):
                return False
            self._made_up |= {name: values[name] for name in missing}
            self.close()
            self._described = {}
            return True

    def copy_thread(self, key: str, new_key: str, until: Moment) -> None:
        target = GraphCheckpoints(self.database, new_key)
        if not GraphCheckpoints(self.database, key).copy_to(target, until.turn.number, until.step, until.finished):
            raise NoCheckpoint(
                "This step has no checkpoint here, as it ran elsewhere. Fork from the start of the turn."
            )

    def delete_thread(self, key: str) -> None:
        if self._worker:
            self._worker.settle()  # a turn that was just stopped may still be saving
        GraphCheckpoints(self.database, key).delete()
        thread_files.delete(self.home, key)

    def memories(self, graph: str, owner: str) -> Sequence[Memory]:
        self.description(graph)
        root = self._root_of_memories(owner)
        worker, request = self.open()
        worker.send(BrowseStore(id=request, graph=graph, root=root, own_store_too=owner == LOCAL_OWNER))
        try:
            [report] = worker.reports(request, self.limits.timeout)
        except TimeoutError:
            raise ExplainedError("The graph's store did not answer. Check it, or raise --timeout.") from None
        assert isinstance(report, StoreBrowsed)
        if report.memories is None:
            raise ExplainedError(SHARED_STORE)
        return report.memories

    def open(self) -> tuple[WorkerProcess, int]:
        """A worker that is fit to take a request, and the request's id."""
        with self._lock:
            assert self._project
            if self._worker:
                self._worker.settle()
            if not (self._worker and self._worker.usable):
                watched = self._worker.watched if self._worker else {}
                project = self._project.model_copy(update={"env": self._project.env | self._made_up})
                self._worker = WorkerProcess(
                    project, self._python, watched, partial(served_storage.answer, self.database)
                )
            return self._worker, self._worker.open()

    def close(self) -> None:
        if self._worker:
            self._worker.retire()

    def _root_of_memories(self, owner: str) -> tuple[str, str]:
        assert self._project
        return label_of(owner), thread_files.id_of(str(self._project.folder.resolve()))

    def _drop_outdated(self) -> None:
        if self._worker and self._worker.outdated():
            self._project = read_project(self._target, self._folder)
            self._worker.retire()
            self._worker, self._described, self._reloads = None, {}, self._reloads + 1

    def _load(self, graph: str) -> Description | str:
        worker, request = self.open()
        worker.send(DescribeGraph(id=request, graph=graph))
        with suppress(StoreError):  # a turn will report it
            self.database.checkpointer()  # imports LangGraph here while the worker does so there
        try:
            [report] = worker.reports(request, self.limits.timeout)
        except TimeoutError:
            seconds = self.limits.timeout
            return f"The graph did not load in {seconds:g} s. Look for work done on import, or raise --timeout."
        except ExplainedError as problem:
            return hide_keys(str(problem))
        assert isinstance(report, GraphDescribed)
        return Description.model_validate_json(hide_keys(report.description.model_dump_json()))


class LocalDriver:
    def __init__(self, engine: LocalEngine, graph: str, task: Task, emit: Emit, tape: WholeTape | None) -> None:
        self._engine, self._graph, self._task, self._emit = engine, graph, task, emit
        self._served = ServedTape(tape) if tape else None
        self._running: tuple[WorkerProcess, int] | None = None
        self._early: list[Command] = []
        self._lock = threading.Lock()

    def run(self) -> None:
        if served := self._served:
            while not (served.tape.is_whole() or Stop() in self._early):
                pass
            self._task = self._task.model_copy(update={"tape": served.traits})
        worker, request = self._engine.open()
        with self._lock:
            if Stop() in self._early:
                worker.close(request)
                return
            worker.send(RunTask(id=request, graph=self._graph, task=self._task))
            self._running = worker, request
        for command in self._early:
            self.obey(command)
        for report in worker.reports(request):
            if served and isinstance(report, TapeCall):
                worker.send(served.answer(report))
            elif isinstance(report, EventReport):
                self._emit(served.see(report.event) if served else report.event)
        if served and served.ending:
            self._emit(served.ending)

    def obey(self, command: Command) -> None:
        with self._lock:
            if not self._running:
                self._early.append(command)
                return
        worker, request = self._running
        worker.send(SteerTask(id=request, command=command))
        if isinstance(command, Stop):
            worker.expect_end(request)
