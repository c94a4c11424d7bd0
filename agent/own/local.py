"""The engine for graphs on this machine. It keeps one host running, and replaces it when the source changes."""

import threading
from pathlib import Path

from ..keys import scrub
from ..limits import Limits
from ..log.plain import messages_of
from ..problem import Problem, UsageProblem
from ..runtime.commands import Command, Stop
from ..runtime.engine import Emit, Job
from ..store.conversations import folder_of
from . import threads
from .engine import Moment, OwnEngine, begins, refuse_tape
from .inputs import context_of, input_of
from .process import Host, stamp_of
from .project import python_for, read_project
from .protocol import Description, Request, Task


class LocalEngine(OwnEngine):
    def __init__(self, target: str | None, python: str | None, home: Path, limits: Limits) -> None:
        """With no target it has no graphs, but can still delete the threads of earlier ones."""
        self.home, self.limits = home, limits
        self._target, self._folder = target or "", Path.cwd()
        self._project = read_project(target, self._folder) if target else None
        self._python = python_for(self._project, python) if self._project else ""
        self._host: Host | None = None
        self._described: dict[str, Description | str] = {}  # a description, or why there is none
        self._reloads = 0
        self._lock = threading.RLock()

    def names(self) -> list[str]:
        return list(self._project.graphs) if self._project else []

    def revision(self) -> object:
        """It stays the same when the reload that it called for takes place."""
        if not (self._host and self._host.outdated()):
            return self._reloads
        try:
            read_project(self._target, self._folder)
        except Problem:  # no reload can take place, so each further save must show
            return [stamp_of(file) for file in self._host.project.files]
        return self._reloads + 1

    def description(self, graph: str) -> Description:
        with self._lock:
            self._drop_outdated()
            self.check_name(graph)
            if graph not in self._described:
                self._described[graph] = self._load(graph)
            if isinstance(described := self._described[graph], str):
                raise UsageProblem(described)
            return described

    def driver(self, job: Job, emit: Emit) -> "LocalDriver":
        refuse_tape(job)
        description = self.description(job.setup.graph)
        given = input_of(job.question, description) if job.answers is None else None
        if begins(job):
            self.delete_thread(job.key)
        task = Task(
            thread=threads.id_of(job.key),
            checkpoints=threads.file_of(self.home, job.key),
            memories=folder_of(job.owner, self.home / "memories") / f"{threads.id_of(self._whose())}.jsonl",
            turn=job.turn,
            chats=description.chats,
            input=given,
            messages=messages_of(job.seed) if given is None else [],
            context=context_of(job.setup.context, description.context),
            answers=job.answers,
            retry=job.retry,
            pace=job.options.pace,
            limits=self.limits,
            calls_made=job.calls_made,
        )
        return LocalDriver(self, job.setup.graph, task, emit)

    def copy_thread(self, key: str, new_key: str, until: Moment) -> None:
        source, target = threads.file_of(self.home, key), threads.file_of(self.home, new_key)
        if not threads.copy(source, target, until.turn.number, until.step, until.finished) and until.step:
            raise UsageProblem("This step's checkpoint is not on this machine. Fork from the start of the turn.")

    def delete_thread(self, key: str) -> None:
        threads.delete(self.home, key)

    def open(self) -> tuple[Host, int]:
        """A host that is fit to take a request, and the request's id."""
        with self._lock:
            assert self._project
            if self._host:
                self._host.settle()
            if not (self._host and self._host.usable):
                self._host = Host(self._project, self._python, self._host.watched if self._host else {})
            return self._host, self._host.open()

    def close(self) -> None:
        if self._host:
            self._host.retire()

    def _whose(self) -> str:
        assert self._project
        return str(self._project.folder.resolve())

    def _drop_outdated(self) -> None:
        if self._host and self._host.outdated():
            self._project = read_project(self._target, self._folder)
            self._host.retire()
            self._host, self._described, self._reloads = None, {}, self._reloads + 1

    def _load(self, graph: str) -> Description | str:
        host, request = self.open()
        host.send(Request(id=request, graph=graph))
        try:
            [report] = host.reports(request, self.limits.timeout)
        except TimeoutError:
            seconds = self.limits.timeout
            return f"The graph did not load in {seconds:g} s. Look for work done on import, or raise --timeout."
        except Problem as problem:
            return scrub(str(problem))
        assert report.description
        return Description.model_validate_json(scrub(report.description.model_dump_json()))


class LocalDriver:
    def __init__(self, engine: LocalEngine, graph: str, task: Task, emit: Emit) -> None:
        self._engine, self._graph, self._task, self._emit = engine, graph, task, emit
        self._running: tuple[Host, int] | None = None
        self._early: list[Command] = []
        self._lock = threading.Lock()

    def run(self) -> None:
        host, request = self._engine.open()
        with self._lock:
            if Stop() in self._early:
                host.close(request)
                return
            host.send(Request(id=request, graph=self._graph, task=self._task))
            self._running = host, request
        for command in self._early:
            self.obey(command)
        for report in host.reports(request):
            if report.event:
                self._emit(report.event)

    def obey(self, command: Command) -> None:
        with self._lock:
            if not self._running:
                self._early.append(command)
                return
        host, request = self._running
        host.send(Request(id=request, command=command))
        if isinstance(command, Stop):
            host.expect_end(request)
