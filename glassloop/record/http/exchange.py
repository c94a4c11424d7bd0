"""One HTTP request and its reply, whichever client sends it."""

import asyncio
import gzip
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urljoin

from glassloop.log import events as e

from ..kept_values import kept_error
from ..spans import Span
from ..tape import HttpReply

CONNECTION_ERRORS = {"OSError", "TransportError", "ClientConnectionError", "ClientPayloadError", "HTTPError"}

Decode = Callable[[bytes], bytes]


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: Mapping[str, Any]  # never recorded, but for the content type
    body: bytes | None  # None if it comes from a stream or a file, which only the client may read
    from_sdk: bool = False  # botocore signed it, so a replay with no credentials could not send it again

    def header(self, name: str) -> str:
        return next((str(value) for key, value in self.headers.items() if str(key).lower() == name), "")


def body_of(given: object) -> bytes | None:
    """The bytes of what a client was given to send."""
    if isinstance(given, str):
        return given.encode(errors="replace")
    if isinstance(given, bytes | bytearray | memoryview):
        return bytes(given)
    return b"" if given is None else None


class Exchange(ABC):
    """A client's hook calls `begin` when the reply's head is in, `add` for each part of its body, and `close`."""

    def __init__(self, span: Span, call: str, url: str) -> None:
        self.span, self.call, self.url = span, call, url
        self.recorded: HttpReply | None = None  # the reply to give in place of sending the request
        self.recorded_error: Exception | None = None  # in a replay: what the client raises, as it did then
        self.before_sending: Callable[[], object] | None = None  # such as a wait for the built-in model
        self.needs_network = False  # even in a replay
        self.closed = self.being_read = self.read_to_the_end = False
        self.status = 0
        self.content_type = self.encoding = self.redirect = self.links = ""
        self.last_heard = 0.0
        self._chunks: list[bytes] = []
        self._decode: Decode | None = None

    def begin(self, status: int, headers: Mapping[str, str], decode: Decode | None = None) -> None:
        """`decode` undoes the reply's Content-Encoding, if its chunks will always come with one."""
        self.status, self.content_type, self._decode = status, headers.get("Content-Type") or "", decode
        self.encoding, self.links = headers.get("Content-Encoding") or "", headers.get("Link") or ""
        if location := headers.get("Location"):
            self.redirect = urljoin(self.url, location)
        self.last_heard = time.time()
        self.span.recorder.open_exchanges.add(self)

    def add(self, chunk: bytes) -> None:
        self.last_heard = time.time()
        self._chunks.append(chunk)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """An error in the block ends the exchange. One way to read may call another, which sees `being_read`."""
        self.being_read = True
        try:
            yield
        except GeneratorExit:  # the reader has all that it wants
            raise
        except BaseException as error:
            self.close(error)
            raise
        finally:
            self.being_read = False

    def copied(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        rest = iter(chunks)
        while True:
            with self.reading():
                if (chunk := next(rest, None)) is None:
                    self.end_of_body()
                    return
                self.add(chunk)
            yield chunk

    def end_of_body(self) -> None:
        """A recorded reply that broke off does so again."""
        if self.recorded_error and not self.closed:
            raise self.recorded_error
        self.read_to_the_end = True
        self.close()

    def wait_for_its_turn(self) -> None:
        """Before a recorded reply is handed back."""
        if self.recorded:
            self.span.recorder.finishing_order.wait(("", self.call), self.span.step, self.recorded.timing)

    async def await_its_turn(self) -> None:
        if self.recorded and not (self.recorded.status and self.recorded.timing.cancelled):
            await self.span.recorder.finishing_order.wait_async(("", self.call), self.span.step, self.recorded.timing)

    async def wait_if_it_was_cancelled(self) -> None:
        """At the end of a reply that was cancelled in its middle. A time limit or a race can then do so again."""
        if self.recorded and self.recorded.timing.cancelled:
            await self.span.recorder.finishing_order.wait_async(("", self.call), self.span.step, self.recorded.timing)

    def close(self, error: BaseException | None = None) -> None:
        if self.closed:
            return
        self.closed = True
        with self.span.fail_safe:
            self.span.recorder.open_exchanges.discard(self)
            if self.status:
                self.report_reply(self._take_body())
            if isinstance(error, Exception | asyncio.CancelledError):
                self.span.run.record(e.HttpFailed(call=self.call, cause=_cause_of(error), raised=kept_error(error)))
            self.report_end(error)

    @abstractmethod
    def report_reply(self, body: bytes) -> None: ...

    def report_end(self, error: BaseException | None) -> None:  # noqa: B027
        """Called last, whether a reply came or not."""

    def _take_body(self) -> bytes:
        body, self._chunks = b"".join(self._chunks), []
        with suppress(Exception):  # a compressed reply that broke off, or that the client has already unpacked
            if self._decode:
                return self._decode(body)
            if self.encoding == "gzip":
                return gzip.decompress(body)
        return body


def _cause_of(error: BaseException) -> Literal["timeout", "connection", "cancelled", "other"]:
    """By the names of its classes, which the clients choose alike."""
    if isinstance(error, asyncio.CancelledError):
        return "cancelled"
    reason = vars(error).get("reason")  # urllib and urllib3 wrap the real error
    if any("timeout" in type(each).__name__.lower() for each in (error, reason)):
        return "timeout"
    return "connection" if CONNECTION_ERRORS & {kind.__name__ for kind in type(error).__mro__} else "other"
