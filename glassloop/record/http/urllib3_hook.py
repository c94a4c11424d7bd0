"""Listens at urllib3, and at requests, which is built on it and raises exceptions of its own."""

from functools import partial
from typing import Any

from glassloop.log import events as e

from ..patching import after_import, wrap
from ..tape import HttpReply
from . import file_replies
from .exchange import Exchange, Request, body_of
from .sending import Sending, sync_hook

DEFAULT_PORTS = {"http": 80, "https": 443}


def listen() -> None:
    after_import("urllib3", _listen_to_urllib3)
    after_import("requests", _listen_to_requests)


def _listen_to_urllib3(urllib3: Any) -> None:
    file_replies.listen_to_reads(urllib3.HTTPResponse, ("read", "read1"), ("stream", "read_chunked"))
    wrap(urllib3.HTTPConnectionPool, "urlopen", partial(sync_hook, Urllib3Sending))


def _listen_to_requests(requests: Any) -> None:
    wrap(requests.adapters.HTTPAdapter, "send", partial(sync_hook, RequestsSending))


class Urllib3Sending(Sending):
    """The attempts that urllib3 repeats by itself are one request."""

    packages = ("urllib3",)
    timeout_error, connection_error = "urllib3.exceptions.ReadTimeoutError", "urllib3.exceptions.ProtocolError"

    def __init__(
        self, pool: Any, method: str, url: str, body: Any = None, headers: Any = None, *_: Any, **options: Any
    ) -> None:
        self._pool, self._method, self._url, self._body = pool, method.upper(), url, body
        self._headers, self._preloads = headers or pool.headers, options.get("preload_content", True)

    def request(self) -> Request:
        pool, url = self._pool, self._url
        if url.startswith("/"):  # one that goes through a proxy is whole already
            host = f"[{pool.host}]" if ":" in pool.host else pool.host
            port = "" if pool.port in (None, DEFAULT_PORTS.get(pool.scheme)) else f":{pool.port}"
            url = f"{pool.scheme}://{host}{port}{url}"
        from_sdk = type(pool).__module__.startswith("botocore")
        return Request(self._method, url, self._headers, body_of(self._body), from_sdk)

    def played(self, reply: HttpReply) -> Any:
        return _played(reply, self.played_headers(reply), self._method, self._url, self._preloads)

    def hear(self, response: Any, exchange: Exchange) -> None:
        if self._preloads:
            exchange.begin(response.status, response.headers, bytes)
            exchange.add(response.data or b"")
            exchange.read_to_the_end = True
            exchange.close()
        else:
            file_replies.hear(response, exchange)

    def complete(self, error: Any, failure: e.HttpFailed) -> None:
        error.pool, error.url, error.reason = self._pool, self._url, None


class RequestsSending(Sending):
    packages = ("requests", "urllib3")  # a reply that breaks off is heard at urllib3
    timeout_error, connection_error = "requests.exceptions.ReadTimeout", "requests.exceptions.ConnectionError"

    def __init__(self, adapter: Any, request: Any, *_: Any, **__: Any) -> None:
        self._adapter, self._request = adapter, request

    def request(self) -> Request:
        sent = self._request
        return Request(sent.method, sent.url, sent.headers, body_of(sent.body))

    def played(self, reply: HttpReply) -> Any:
        sent = self._request
        raw = _played(reply, self.played_headers(reply), sent.method, sent.url, preloads=False)
        return self._adapter.build_response(sent, raw)

    def hear(self, response: Any, exchange: Exchange) -> None:
        file_replies.hear(response.raw, exchange)

    def complete(self, error: Any, failure: e.HttpFailed) -> None:
        error.request, error.response = self._request, None


def _played(reply: HttpReply, headers: dict[str, str], method: str, url: str, preloads: bool) -> Any:
    from urllib3 import HTTPResponse  # here, so that a program that does not use it need not load it

    inner = file_replies.played(reply, headers, method)
    head: dict[str, Any] = {"status": reply.status, "reason": reply.reason, "version": 11, "headers": headers}
    return HTTPResponse(
        inner, original_response=inner, preload_content=preloads, request_method=method, request_url=url, **head
    )
