"""Listens at httpx and httpx2, below their redirects and their authentication, so that each request is heard."""

from collections.abc import AsyncIterator, Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from glassloop.log import events as e

from ..patching import after_import, wrap
from ..tape import HttpReply
from .exchange import Exchange, Request
from .sending import Sending, async_hook, sync_hook
from .services import LARGEST_BODY


def listen() -> None:
    after_import("httpx", _listen_to)
    after_import("httpx2", _listen_to)


def _listen_to(httpx: Any) -> None:
    class CopiedStream(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, stream: Any, exchange: Exchange) -> None:
            self._stream, self._exchange = stream, exchange

        def __getattr__(self, name: str) -> Any:  # httpx2 asks its stream for the time that it took
            return getattr(self._stream, name)

        def __iter__(self) -> Iterator[bytes]:
            return self._exchange.copied(self._stream)

        async def __aiter__(self) -> AsyncIterator[bytes]:
            with self._exchange.reading():
                async for chunk in self._stream:
                    self._exchange.add(chunk)
                    yield chunk
                await self._exchange.wait_if_it_was_cancelled()
                self._exchange.end_of_body()

        def close(self) -> None:
            self._exchange.close()
            self._stream.close()

        async def aclose(self) -> None:
            self._exchange.close()
            await self._stream.aclose()

    class HttpxSending(Sending):
        packages = (httpx.__name__,)
        timeout_error, connection_error = f"{httpx.__name__}.ReadTimeout", f"{httpx.__name__}.ConnectError"

        def __init__(self, client: Any, request: Any, *_: Any, **__: Any) -> None:
            self._request = request

        def request(self) -> Request:
            sent = self._request
            can_be_read = isinstance(sent.stream, httpx.ByteStream) or _is_a_small_form(sent)
            return Request(sent.method, str(sent.url), sent.headers, b"".join(sent.stream) if can_be_read else None)

        def played(self, reply: HttpReply) -> Any:
            headers, stream = self.played_headers(reply), httpx.ByteStream(reply.data)
            response = httpx.Response(reply.status, headers=headers, stream=stream, request=self._request)
            response.elapsed = timedelta()
            return response

        def hear(self, response: Any, exchange: Exchange) -> None:
            if response.is_stream_consumed:
                exchange.begin(response.status_code, response.headers, bytes)
                exchange.add(response.content)
                exchange.end_of_body()
                return
            encoding = {"Content-Encoding": response.headers.get("Content-Encoding", "identity")}

            def decode(raw: bytes) -> Any:
                return httpx.Response(200, headers=encoding, content=raw).content

            is_encoded = encoding["Content-Encoding"] != "identity"
            exchange.begin(response.status_code, response.headers, decode if is_encoded else bytes)
            response.stream = CopiedStream(response.stream, exchange)

        def complete(self, error: Any, failure: e.HttpFailed) -> None:
            error.request = self._request

    wrap(httpx.Client, "_send_single_request", partial(sync_hook, HttpxSending))
    wrap(httpx.AsyncClient, "_send_single_request", partial(async_hook, HttpxSending))


def _is_a_small_form(request: Any) -> bool:
    """A multipart form rewinds its files whenever it is read, so it can be read twice if they can be rewound."""
    fields, size = getattr(request.stream, "fields", None), request.headers.get("Content-Length")
    if fields is None or not size or int(size) > LARGEST_BODY:
        return False
    files = (getattr(field, "file", b"") for field in fields)
    return all(isinstance(file, bytes | str) or getattr(file, "seekable", bool)() for file in files)
