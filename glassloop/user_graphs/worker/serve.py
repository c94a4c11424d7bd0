"""Answers Glassloop's requests. The main thread imports, one loop runs every turn, and commands wait for neither."""

import asyncio
import gc
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from functools import partial
from queue import SimpleQueue
from typing import Any, BinaryIO

from glassloop.config.keys import guard_environment, hide_keys
from glassloop.log.events import Event
from glassloop.log.to_json import valid_text
from glassloop.user_graphs import protocol as p

from .describe import describe
from .hide_env_file import hide_env_file_if_asked
from .link import Link
from .load import Loader
from .run import Threads, TurnRun
from .source_files import Sources
from .store import Storage
from .tape import LinkedTape


class Worker:
    def __init__(self, project: p.Project, reports: BinaryIO) -> None:
        self._reports, self._writing = reports, threading.Lock()
        self._sources = Sources()
        self._loader = Loader(project)
        self._storage = Storage(Link(self._report), project, self._loader.find)
        self._runs: dict[int, TurnRun] = {}
        self._to_load: SimpleQueue[p.Request] = SimpleQueue()
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(Threads())

    def listen(self, requests: BinaryIO) -> None:
        for line in requests:
            match message := p.reader_in_worker().validate_json(line):
                case p.CallReturned() | p.CallFailed() | p.CallRefused():
                    self._storage.link.receive(message)
                case p.SteerTask():
                    if run := self._runs.get(message.id):
                        run.obey(message.command)
                case p.DropScratchStore():
                    self._storage.drop_scratch_store(message.name)
                case p.RunTask(id=request, task=task):
                    tape = LinkedTape(self._storage.link, request, task.tape) if task.tape else None
                    self._runs[request] = TurnRun(task, partial(self._emit, request), tape)
                    self._to_load.put(message)
                case _:
                    self._to_load.put(message)
        os._exit(0)

    def run_loop(self) -> None:
        try:
            self._loop.run_forever()
        except SystemExit as leaving:  # a node called sys.exit()
            os._exit(leaving.code if isinstance(leaving.code, int) else 1)
        finally:
            os._exit(1)

    def load_forever(self) -> None:
        """Outside the loop and on the main thread, as a module may call `asyncio.run` or set a signal's handler."""
        while request := self._to_load.get():
            try:
                self._report(p.FilesRead(files=self._loader.files_of(request.graph)))  # in case the import kills us
                with self._sources.noting_reads():
                    work = partial(self._work, request, self._loader.find(self._loader.project.graphs[request.graph]))
            except BaseException as error:
                self._fail(request, error)
            else:
                guard_environment()  # the project may have loaded keys that Glassloop never saw
                asyncio.run_coroutine_threadsafe(self._answer(request, work), self._loop)
            if not gc.isenabled():
                gc.freeze()  # Keep imported objects out of garbage collection: scanning them would pause a turn.
                gc.enable()

    async def _work(self, request: p.Request, found: Any) -> p.FinalReport:
        match request:
            case p.RunTask():
                await self._runs[request.id].run(found, self._storage)
                return p.TaskDone(id=request.id)
            case p.BrowseStore():
                return p.StoreBrowsed(id=request.id, memories=await self._storage.browse(found, request))
            case p.DescribeGraph():
                return p.GraphDescribed(id=request.id, description=await describe(found))

    async def _answer(self, request: p.Request, work: Callable[[], Coroutine[Any, Any, p.FinalReport]]) -> None:
        try:
            self._finish(await work())
        except Exception as error:
            self._fail(request, error)

    def _fail(self, request: p.Request, error: BaseException) -> None:
        problem = valid_text(self._loader.explain(request.graph, error))
        self._finish(p.RequestFailed(id=request.id, problem=problem), error)

    def _finish(self, report: p.FinalReport, error: BaseException | None = None) -> None:
        self._runs.pop(report.id, None)
        self._report(p.FilesRead(files=self._sources.files(error)))
        self._report(report)

    def _emit(self, request: int, event: Event) -> None:
        self._report(p.EventReport(id=request, event=event))

    def _report(self, report: p.FromWorker) -> None:
        line = hide_keys(report.model_dump_json()).encode() + b"\n"
        with self._writing:
            try:
                self._reports.write(line)
                self._reports.flush()
            except OSError:  # Glassloop is gone
                os._exit(0)


def serve(requests: BinaryIO, reports: BinaryIO) -> None:
    project = p.Project.model_validate_json(requests.readline())
    sys.path[:0] = map(str, project.roots)
    hide_env_file_if_asked()
    server = Worker(project, reports)
    threading.Thread(target=server.listen, args=[requests], name="requests", daemon=True).start()
    threading.Thread(target=server.run_loop, name="turns", daemon=True).start()
    server.load_forever()
