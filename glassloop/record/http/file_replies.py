"""Replies that are read like a file, as those of urllib and urllib3 are."""

import http.client
import io
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from ..patching import Function, wrap
from ..tape import HttpReply
from .exchange import Exchange

EXCHANGE = "glassloop_exchange"  # the attribute of a reply that is being recorded


def listen_to_reads(kind: type, reads: tuple[str, ...], iterators: tuple[str, ...] = ()) -> None:
    for name in (*reads, *iterators):
        if hasattr(kind, name):
            wrap(kind, name, _copying_read if name in reads else _copying_iterator)


def hear(response: Any, exchange: Exchange) -> None:
    exchange.begin(response.status, response.headers)
    if response.headers.get("Content-Length") == "0" and not exchange.recorded_error:
        exchange.end_of_body()
    else:
        setattr(response, EXCHANGE, exchange)


def played(reply: HttpReply, headers: Mapping[str, str], method: str) -> http.client.HTTPResponse:
    """The standard library's own response, which reads the recorded reply as if from a socket."""
    lines = [f"HTTP/1.1 {reply.status} {reply.reason}", *(f"{name}: {value}" for name, value in headers.items())]
    sent = "\r\n".join([*lines, "", ""]).encode(errors="replace") + reply.data
    socket: Any = SimpleNamespace(makefile=lambda *_: io.BufferedReader(io.BytesIO(sent)))
    response = http.client.HTTPResponse(socket, method=method)
    response.begin()
    return response


def _exchange_of(response: Any) -> Exchange | None:
    exchange: Exchange | None = vars(response).get(EXCHANGE)
    return exchange if exchange and not (exchange.being_read or exchange.closed) else None


def _copying_read(original: Function) -> Function:
    def read(response: Any, *args: Any, **kwargs: Any) -> Any:
        if not (exchange := _exchange_of(response)):
            return original(response, *args, **kwargs)
        with exchange.reading():
            got = original(response, *args, **kwargs)
            at_the_end = False
            with exchange.span.fail_safe:
                exchange.add(bytes(memoryview(args[0]).cast("B")[:got]) if isinstance(got, int) else got or b"")
                size = args[0] if args else kwargs.get("amt")
                may_hold_more = exchange.encoding and got and size is not None  # unpacked, but not yet handed out
                at_the_end = response.isclosed() and not may_hold_more
            if at_the_end:
                exchange.end_of_body()
        return got

    return read


def _copying_iterator(original: Function) -> Function:
    def iterate(response: Any, *args: Any, **kwargs: Any) -> Iterator[bytes]:
        chunks: Iterator[bytes] = original(response, *args, **kwargs)
        return exchange.copied(chunks) if (exchange := _exchange_of(response)) else chunks

    return iterate
