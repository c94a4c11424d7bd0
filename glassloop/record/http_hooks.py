"""Listens at httpx, httpx2 and requests, which providers' libraries use. Headers are never recorded."""

import io
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from glassloop.config.keys import guard

from .model_calls import Exchange, exchange_for
from .patching import Function, after_import, wrap
from .spans import current_span
from .tape import HttpReply

HARMLESS_PARAMETERS = ("alt", "api-version", "beta")  # of a URL; any other might be a key
CREDENTIAL_HEADER = re.compile(r"authorization|api-?key|auth-token|security-token|subscription-key", re.IGNORECASE)
# In a body: a gateway's key for the provider, or the token of an MCP server that the provider is to call.
CREDENTIAL_FIELD = re.compile(r'"(?:api_key|authorization|authorization_token)"\s*:\s*"([^"\\]+)"', re.IGNORECASE)


def listen() -> None:
    after_import("httpx", _listen_to_httpx)
    after_import("httpx2", _listen_to_httpx)
    after_import("requests", _listen_to_requests)


def exchange_of(method: str, url: object, headers: Mapping[str, Any], body: object) -> Exchange | None:
    span = current_span()
    if not (span and method.upper() == "POST" and isinstance(body, bytes | str) and body[:1] in (b"{", "{")):
        return None
    text, address = body if isinstance(body, str) else body.decode(errors="replace"), urlsplit(str(url))
    parameters = parse_qsl(address.query)
    query = urlencode([(name, value) for name, value in parameters if name in HARMLESS_PARAMETERS])
    shown = address._replace(netloc=address.netloc.rpartition("@")[2], query=query, fragment="").geturl()

    def hide_credentials() -> None:
        """Wherever they turn up: a server may quote a key in its refusal."""
        sent = [str(value) for name, value in headers.items() if CREDENTIAL_HEADER.search(name)]
        sent += [value for name, value in parameters if name == "key"] + CREDENTIAL_FIELD.findall(text)
        for credential in sent:
            guard(credential.rpartition(" ")[2])

    return exchange_for(span, shown, text, hide_credentials)


def _copied(chunks: Any, exchange: Exchange) -> Iterator[bytes]:
    with exchange.closed_on_error():
        for chunk in chunks:
            exchange.add(chunk)
            yield chunk
    exchange.close()


def _listen_to_httpx(httpx: Any) -> None:
    class CopiedStream(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, stream: Any, exchange: Exchange) -> None:
            self._stream, self._exchange = stream, exchange

        def __iter__(self) -> Iterator[bytes]:
            return _copied(self._stream, self._exchange)

        async def __aiter__(self) -> AsyncIterator[bytes]:
            with self._exchange.closed_on_error():
                async for chunk in self._stream:
                    self._exchange.add(chunk)
                    yield chunk

        def close(self) -> None:
            self._exchange.close()
            self._stream.close()

        async def aclose(self) -> None:
            self._exchange.close()
            await self._stream.aclose()

    def exchange_with(request: Any) -> Exchange | None:
        is_whole = isinstance(request.stream, httpx.ByteStream)  # an upload that is streamed can be read only once
        return exchange_of(request.method, request.url, request.headers, request.read()) if is_whole else None

    def played(reply: HttpReply, request: Any) -> Any:
        headers = {"Content-Type": reply.content_type}
        response = httpx.Response(reply.status, headers=headers, content=reply.body.encode(), request=request)
        response.elapsed = timedelta()
        return response

    def heard(response: Any, exchange: Exchange) -> Any:
        if response.is_stream_consumed:
            exchange.begin(response.status_code, response.headers)
            exchange.add(response.content)
            exchange.close()
        else:
            encoding = {"Content-Encoding": response.headers.get("Content-Encoding", "identity")}
            decode = lambda raw: httpx.Response(200, headers=encoding, content=raw).content  # noqa: E731
            exchange.begin(response.status_code, response.headers, decode)
            response.stream = CopiedStream(response.stream, exchange)
        return response

    def sync_send(original: Function) -> Function:
        def send(client: Any, request: Any, **options: Any) -> Any:
            if not (current_span() and (exchange := exchange_with(request))):
                return original(client, request, **options)
            with exchange.closed_on_error():
                reply = exchange.recorded
                return heard(played(reply, request) if reply else original(client, request, **options), exchange)

        return send

    def async_send(original: Function) -> Function:
        async def send(client: Any, request: Any, **options: Any) -> Any:
            if not (current_span() and (exchange := exchange_with(request))):
                return await original(client, request, **options)
            with exchange.closed_on_error():
                reply = exchange.recorded
                return heard(played(reply, request) if reply else await original(client, request, **options), exchange)

        return send

    wrap(httpx.Client, "send", sync_send)
    wrap(httpx.AsyncClient, "send", async_send)


def _listen_to_requests(requests: Any) -> None:
    def played(reply: HttpReply, request: Any) -> Any:
        response = requests.Response()
        response.status_code, response.raw = reply.status, io.BytesIO(reply.body.encode())
        response.url, response.request, response.encoding = request.url, request, "utf-8"
        response.headers["Content-Type"] = reply.content_type
        return response

    def wrap_send(original: Function) -> Function:
        def send(session: Any, request: Any, **options: Any) -> Any:
            if not (exchange := exchange_of(request.method or "", request.url, request.headers, request.body)):
                return original(session, request, **options)
            with exchange.closed_on_error():
                reply = exchange.recorded
                response = played(reply, request) if reply else original(session, request, **options)
            exchange.begin(response.status_code, response.headers)
            if options.get("stream") and hasattr(response.raw, "stream"):  # every way of reading goes through this
                stream = response.raw.stream
                response.raw.stream = lambda *args, **kwargs: _copied(stream(*args, **kwargs), exchange)
            else:
                exchange.add(response.content)
                exchange.close()
            return response

        return send

    wrap(requests.Session, "send", wrap_send)
