"""Refuses the connections that a run tries while its tape is `offline`. Other runs in the process are left alone.

It sees what goes through Python's sockets. A C library with sockets of its own, or a child process, is not seen.
"""

import socket
import sys
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakSet

from glassloop.log.events import TurnEnded
from glassloop.log.to_json import valid_text

from .http.sending import needs_network
from .patching import Function, after_import, wrap
from .spans import current_span
from .tape import REFUSED

LOOPBACK = ("127.0.0.1", "::1", "localhost")

_bound: WeakSet[socket.socket] = WeakSet()  # in a run. On Windows each event loop connects to one, to wake itself.


@cache
def listen() -> None:
    """Called only when a replay first needs it, since an audit hook can never be removed."""
    sys.addaudithook(_audit)
    for name in ("httpx", "httpx2"):
        after_import(name, _listen_to_httpx)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.bind" and current_span() and isinstance(arguments[0], socket.socket):
        _bound.add(arguments[0])
    elif event in ("socket.connect", "socket.sendto"):
        _refuse(arguments[1])
    elif event == "socket.getaddrinfo" and arguments[0]:  # with no network, this would fail before any connection
        _refuse(arguments[:2])
    elif event == "http.client.send":  # on a connection that was opened before the replay
        _refuse((arguments[0].host, arguments[0].port))


def _listen_to_httpx(httpx: Any) -> None:
    """Its pool may hold a connection that was opened before the replay."""

    def guarded(original: Function) -> Function:
        def handle(transport: Any, request: Any) -> Any:
            _refuse((request.url.host, request.url.port))
            return original(transport, request)

        return handle

    wrap(httpx.HTTPTransport, "handle_request", guarded)
    wrap(httpx.AsyncHTTPTransport, "handle_async_request", guarded)


def _is_its_own(address: Any) -> bool:
    if not (isinstance(address, tuple) and address[0] in LOOPBACK):
        return False
    for listener in list(_bound):
        with suppress(OSError):  # it has been closed
            if listener.getsockname()[1:2] == address[1:2]:
                return True
    return False


def _refuse(address: Any) -> None:
    span = current_span()
    if not (span and span.run.tape and span.run.tape.offline) or needs_network.get() or _is_its_own(address):
        return
    parts = address[:2] if isinstance(address, tuple) else [address]
    where = ":".join(part.decode(errors="replace") if isinstance(part, bytes) else str(part) for part in parts if part)
    who = f"The node {span.node}" if span.node else "The graph"
    text = f"{who} tried to connect to {where}, {REFUSED}"
    # The turn ends here and now, because the node may catch the error and carry on.
    span.run.record(TurnEnded(outcome="diverged", message=valid_text(text), step=span.step))
    span.run.halted.set()
    raise ConnectionRefusedError(text)
