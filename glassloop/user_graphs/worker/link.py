"""Calls from the worker to Glassloop, which has the database. They are answered in the order in which they are made."""

import asyncio
import itertools
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from glassloop.config.errors import ExplainedError
from glassloop.record.run_context import Halt
from glassloop.user_graphs import protocol as p


class Link:
    def __init__(self, report: Callable[[p.FromWorker], None]) -> None:
        self._report, self._numbers = report, itertools.count()
        self._waiting: dict[int, Future[Any]] = {}

    def send(self, whose: p.Whose, method: p.StorageMethod, *arguments: Any) -> Future[Any]:
        number = next(self._numbers)
        return self._send(p.StorageCall(number=number, whose=whose, method=method, arguments=arguments))

    def call(self, whose: p.Whose, method: p.StorageMethod, *arguments: Any) -> Any:
        return self.send(whose, method, *arguments).result()

    async def acall(self, whose: p.Whose, method: p.StorageMethod, *arguments: Any) -> Any:
        return await asyncio.wrap_future(self.send(whose, method, *arguments))

    def ask_tape(self, request: int, method: p.TapeMethod, started: p.CallStarted, *more: str) -> Any:
        """It blocks, on the event loop too, but only for a look-up."""
        number = next(self._numbers)
        call = p.TapeCall(id=request, number=number, method=method, started=started, more_arguments=more)
        return self._send(call).result()

    def receive(self, answer: p.CallAnswer) -> None:
        future = self._waiting.pop(answer.number)
        match answer:
            case p.CallReturned():
                future.set_result(answer.result)
            case p.CallFailed():
                future.set_exception(ExplainedError(answer.problem))
            case p.CallRefused():
                future.set_exception(Halt())

    def _send(self, call: p.StorageCall | p.TapeCall) -> Future[Any]:
        self._waiting[call.number] = future = Future[Any]()
        future.set_running_or_notify_cancel()  # once sent, it cannot be cancelled
        self._report(call)
        return future
