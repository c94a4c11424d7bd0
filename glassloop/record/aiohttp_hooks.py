"""Listens at aiohttp, which Gemini's async client uses if it is installed."""

import io
import json
from collections.abc import AsyncIterator, Callable
from http import HTTPStatus
from typing import Any

from .http_hooks import exchange_of
from .model_calls import Exchange
from .patching import Function, after_import, wrap
from .spans import current_span
from .tape import HttpReply


def listen() -> None:
    after_import("aiohttp", _listen_to_aiohttp)


class _Reader:
    """The ways to iterate over the `content` of aiohttp's response. Each calls one of the methods that read."""

    read: Any
    readany: Any
    readline: Any

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._until_empty(self.readline)

    def iter_any(self) -> AsyncIterator[bytes]:
        return self._until_empty(self.readany)

    def iter_chunked(self, size: int) -> AsyncIterator[bytes]:
        return self._until_empty(lambda: self.read(size))

    async def iter_chunks(self) -> AsyncIterator[tuple[bytes, bool]]:
        async for chunk in self.iter_any():
            yield chunk, True

    async def _until_empty(self, read: Function) -> AsyncIterator[bytes]:
        while chunk := await read():
            yield chunk


class _CopiedReader(_Reader):
    def __init__(self, reader: Any, exchange: Exchange) -> None:
        self._reader, self._exchange = reader, exchange

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._reader, name)
        return self._copying(found) if name.startswith("read") and name != "read_nowait" else found

    def _copying(self, read: Function) -> Function:
        async def copy(*args: Any, **kwargs: Any) -> Any:
            with self._exchange.closed_on_error():
                got = await read(*args, **kwargs)
            self._exchange.add(got[0] if isinstance(got, tuple) else got)
            if self._reader.at_eof():
                self._exchange.close()
            return got

        return copy


class _PlayedReader(_Reader):
    def __init__(self, body: bytes) -> None:
        self._body = io.BytesIO(body)

    async def readline(self, **_: Any) -> bytes:
        return self._body.readline()

    async def read(self, size: int = -1) -> bytes:
        return self._body.read(size)

    async def readany(self) -> bytes:
        return self._body.read()


def _listen_to_aiohttp(aiohttp: Any) -> None:
    class PlayedResponse(aiohttp.ClientResponse):  # type: ignore[misc]
        """A response with no connection behind it."""

        headers = url = request_info = history = None

        def __init__(self, reply: HttpReply, url: Any) -> None:
            self.status, self.url, self._reply, self._cache = reply.status, url, reply, dict[str, Any]()
            self.reason = next((status.phrase for status in HTTPStatus if status == reply.status), "Error")
            self.headers = {"Content-Type": reply.content_type}
            self.content = _PlayedReader(reply.body.encode())

        async def read(self) -> bytes:
            return self._reply.body.encode()

        async def text(self, *_: Any, **__: Any) -> str:
            return self._reply.body

        async def json(self, *_: Any, **__: Any) -> Any:
            return json.loads(self._reply.body)

        def release(self) -> None:
            """There is no connection to give back."""

        close = __del__ = release

        async def wait_for_close(self) -> None:
            """Nor one to wait for."""

    def wrap_request(original: Function) -> Function:
        async def request(session: Any, method: str, url: Any, **options: Any) -> Any:
            if not current_span():
                return await original(session, method, url, **options)
            serialize: Callable[[Any], str] = session.json_serialize
            body = options.get("data") if options.get("json") is None else serialize(options["json"])
            headers = {**session.headers, **dict(options.get("headers") or {})}
            if not (exchange := exchange_of(method, url, headers, body)):
                return await original(session, method, url, **options)
            if reply := exchange.recorded:
                exchange.begin(reply.status, {"Content-Type": reply.content_type})
                exchange.add(reply.body.encode())
                exchange.close()
                return PlayedResponse(reply, url)
            with exchange.closed_on_error():
                response = await original(session, method, url, **options)
            exchange.begin(response.status, response.headers)
            response.content = _CopiedReader(response.content, exchange)
            return response

        return request

    wrap(aiohttp.ClientSession, "_request", wrap_request)
