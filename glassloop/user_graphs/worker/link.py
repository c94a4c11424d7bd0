"""Calls from the worker to Glassloop, which has the database. They are answered in the order in which they are made."""

import asyncio
import itertools
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from glassloop.config.errors import ExplainedError
from glassloop.user_graphs.protocol import Method, Report, StorageCall, StorageReply, Whose


class Link:
    def __init__(self, report: Callable[[Report], None]) -> None:
        self._report, self._numbers = report, itertools.count()
        self._waiting: dict[int, Future[Any]] = {}

    def send(self, whose: Whose, method: Method, *arguments: Any, request: int = 0) -> Future[Any]:
        """A call with a `request` is for that turn's tape."""
        self._waiting[number := next(self._numbers)] = future = Future[Any]()
        future.set_running_or_notify_cancel()  # once sent, it cannot be cancelled
        self._report(
            Report(id=request, call=StorageCall(number=number, whose=whose, method=method, arguments=arguments))
        )
        return future

    def call(self, whose: Whose, method: Method, *arguments: Any) -> Any:
        return self.send(whose, method, *arguments).result()

    async def acall(self, whose: Whose, method: Method, *arguments: Any) -> Any:
        return await asyncio.wrap_future(self.send(whose, method, *arguments))

    def receive(self, reply: StorageReply) -> None:
        future = self._waiting.pop(reply.number)
        if reply.problem:
            future.set_exception(ExplainedError(reply.problem))
        else:
            future.set_result(reply.result)
