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
from glassloop.user_graphs.protocol import Project, Report, WorkerRequest

from .describe import describe
from .link import Link
from .load import Loader
from .run import Threads, TurnRun
from .sources import Sources
from .store import Storage
from .tape import LinkedTape


class Worker:
    def __init__(self, project: Project, reports: BinaryIO) -> None:
        self._reports, self._writing = reports, threading.Lock()
        self._sources = Sources()
        self._loader = Loader(project)
        self._storage = Storage(Link(self._report), project.index, self._loader.find)
        self._runs: dict[int, TurnRun] = {}
        self._to_load: SimpleQueue[WorkerRequest] = SimpleQueue()
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(Threads())

    def listen(self, requests: BinaryIO) -> None:
        for line in requests:
            request = WorkerRequest.model_validate_json(line)
            if request.reply:
                self._storage.link.receive(request.reply)
                continue
            if request.command:
                if run := self._runs.get(request.id):
                    run.obey(request.command)
                continue
            if request.task:
                tape = LinkedTape(self._storage.link, request.id, request.task.tape) if request.task.tape else None
                self._runs[request.id] = TurnRun(request.task, partial(self._emit, request.id), tape)
            self._to_load.put(request)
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
                self._report(Report(id=0, files=self._loader.files_of(request.graph)))  # in case the import kills us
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

    async def _work(self, request: WorkerRequest, found: Any) -> Report:
        if run := self._runs.get(request.id):
            await run.run(found, self._storage)
            return Report(id=request.id)
        if request.browse:
            return Report(id=request.id, memories=await self._storage.browse(found, request.browse))
        return Report(id=request.id, description=await describe(found))

    async def _answer(self, request: WorkerRequest, work: Callable[[], Coroutine[Any, Any, Report]]) -> None:
        try:
            self._report((await work()).model_copy(update={"files": self._sources.files()}))
            self._runs.pop(request.id, None)
        except Exception as error:
            self._fail(request, error)

    def _fail(self, request: WorkerRequest, error: BaseException) -> None:
        self._runs.pop(request.id, None)
        problem = valid_text(self._loader.explain(request.graph, error))
        self._report(Report(id=request.id, problem=problem, files=self._sources.files(error)))

    def _emit(self, request: int, event: Event) -> None:
        self._report(Report(id=request, event=event))

    def _report(self, report: Report) -> None:
        line = hide_keys(report.model_dump_json()).encode() + b"\n"
        with self._writing:
            try:
                self._reports.write(line)
                self._reports.flush()
            except OSError:  # Glassloop is gone
                os._exit(0)


def serve(requests: BinaryIO, reports: BinaryIO) -> None:
    project = Project.model_validate_json(requests.readline())
    sys.path[:0] = map(str, project.roots)
    server = Worker(project, reports)
    threading.Thread(target=server.listen, args=[requests], name="requests", daemon=True).start()
    threading.Thread(target=server.run_loop, name="turns", daemon=True).start()
    server.load_forever()
