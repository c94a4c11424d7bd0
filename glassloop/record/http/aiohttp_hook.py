"""Listens at aiohttp. It follows redirects inside the one function that can be heard, so those are one request."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping
from functools import partial
from typing import Any
from urllib.parse import urlencode

from glassloop.log import events as e

from ..patching import Function, after_import, wrap
from ..tape import HttpReply
from .exchange import Exchange, Request, body_of
from .sending import Sending, async_hook


def listen() -> None:
    after_import("aiohttp", _listen_to)


def _listen_to(aiohttp: Any) -> None:
    class AiohttpSending(Sending):
        packages = ("aiohttp", "builtins")
        timeout_error = "builtins.TimeoutError"
        connection_error = "aiohttp.client_exceptions.ClientConnectionError"

        def __init__(self, session: Any, method: str, str_or_url: Any, *_: Any, **options: Any) -> None:
            self._session, self._method, self._options = session, method.upper(), options
            self._url = session._build_url(str_or_url).extend_query(options.get("params") or {})
            self._headers = session._prepare_headers(options.get("headers"))

        def request(self) -> Request | None:
            if "Upgrade" in self._headers:  # it opens a WebSocket
                return None
            data, content_type = self._options.get("data"), ""
            if self._options.get("json") is not None:
                data, content_type = self._session.json_serialize(self._options["json"]), "application/json"
            elif isinstance(data, Mapping) and all(isinstance(value, str | int | float) for value in data.values()):
                data, content_type = urlencode(data), "application/x-www-form-urlencoded"
            headers = dict(self._headers) | {"Content-Type": self._headers.get("Content-Type", content_type)}
            return Request(self._method, str(self._url), headers, body_of(data))

        def played(self, reply: HttpReply) -> Any:
            response = object.__new__(aiohttp.ClientResponse)  # its own constructor wants a connection
            response.method, response.status, response.reason = self._method, reply.status, reply.reason
            response._cache, response._traces, response._loop = {}, [], asyncio.get_running_loop()
            was_led_there = reply.url and not 300 <= reply.status < 400 and reply.status != 201
            response._url = response._real_url = type(self._url)(reply.url) if was_led_there else self._url
            headers = type(self._headers)(self.played_headers(reply))
            response._headers = sys.modules["multidict"].CIMultiDictProxy(headers)
            response._request_info = self._request_info()
            response.content = aiohttp.StreamReader(_NoConnection(), len(reply.data) + 2**16, loop=response._loop)
            response.content.feed_data(reply.data)
            response.content.feed_eof()
            return response

        def hear(self, response: Any, exchange: Exchange) -> None:
            exchange.begin(response.status, response.headers, bytes)
            if response.url != self._url.with_fragment(None).with_user(None):
                exchange.redirect = str(response.url)
            response.content = _CopiedReader(response.content, exchange)

        def complete(self, error: Any, failure: e.HttpFailed) -> None:
            if isinstance(error, aiohttp.ClientResponseError):  # from `raise_for_status=True`
                status = failure.raised.text.partition(",")[0]
                error.status, error.message = int(status) if status.isdigit() else 0, failure.raised.text
                error.request_info, error.headers, error.history = self._request_info(), None, ()

        def _request_info(self) -> Any:
            return aiohttp.RequestInfo(self._url, self._method, self._headers, self._url)

    wrap(aiohttp.ClientSession, "_request", partial(async_hook, AiohttpSending))


class _NoConnection:
    """Stands in for the connection that a reader asks to pause and to go on."""

    def __getattr__(self, name: str) -> Function:
        return lambda *args, **kwargs: None


class _CopiedReader:
    """The `content` of a response. Every way to iterate over it calls one of its methods that read."""

    def __init__(self, reader: Any, exchange: Exchange) -> None:
        self._reader, self._exchange = reader, exchange

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._reader, name)
        return partial(self._copy, found) if name.startswith("read") and name != "read_nowait" else found

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._until_empty(self.readline)

    def iter_any(self) -> AsyncIterator[bytes]:
        return self._until_empty(self.readany)

    def iter_chunked(self, n: int) -> AsyncIterator[bytes]:
        return self._until_empty(partial(self.read, n))

    async def iter_chunks(self) -> AsyncIterator[tuple[bytes, bool]]:
        while (chunk := await self.readchunk()) != (b"", False):
            yield chunk

    async def _until_empty(self, read: Function) -> AsyncIterator[bytes]:
        while chunk := await read():
            yield chunk

    async def _copy(self, read: Function, *args: Any, **kwargs: Any) -> Any:
        with self._exchange.reading():
            got = await read(*args, **kwargs)
            self._exchange.add(got[0] if isinstance(got, tuple) else got)
            if self._reader.at_eof():
                await self._exchange.wait_if_it_was_cancelled()
                self._exchange.end_of_body()
        return got
