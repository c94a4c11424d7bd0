"""Wraps the function with which an HTTP client sends one request."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar

from glassloop.log import events as e

from .. import model_calls
from ..kept_values import revived_error
from ..patching import Function
from ..spans import Span, current_span
from ..tape import HttpReply
from . import model_exchange, set_up
from .exchange import Exchange, Request
from .services import ServiceExchange

# True while a client sends a request that its hook has seen. One client may use another, as requests uses urllib3.
is_sending: ContextVar[bool] = ContextVar("is_sending", default=False)
needs_network: ContextVar[bool] = ContextVar("needs_network", default=False)  # that request is sent in a replay too


class Sending(ABC):
    """What differs between the clients. A subclass is made from the arguments of the function that sends."""

    packages: ClassVar[tuple[str, ...]]  # the packages whose exceptions this client raises
    timeout_error: ClassVar[str]  # this and the next are raised in place of an exception of another client
    connection_error: ClassVar[str]

    @abstractmethod
    def request(self) -> Request | None:
        """None if it is not to be recorded."""

    @abstractmethod
    def played(self, reply: HttpReply) -> Any:
        """The client's own kind of response, with no connection behind it."""

    @abstractmethod
    def hear(self, response: Any, exchange: Exchange) -> None:
        """Begins the exchange, and has the body copied to it as the program reads it."""

    @abstractmethod
    def complete(self, error: Any, failure: e.HttpFailed) -> None:
        """Gives a replayed exception the attributes that this client's have."""

    def played_headers(self, reply: HttpReply) -> dict[str, str]:
        headers = {"Content-Type": reply.content_type, "Content-Length": str(len(reply.data))}
        headers |= {"Location": reply.url, "Link": reply.links}
        request = self.request()
        if request and (request.header("x-elastic-client-meta") or "elasticsearch" in request.header("accept")):
            headers["X-Elastic-Product"] = "Elasticsearch"  # its client refuses a reply that lacks this
        return {name: value for name, value in headers.items() if value}

    def error_for(self, failure: e.HttpFailed) -> Exception:
        raised = failure.raised
        if failure.cause == "cancelled" or raised.type.partition(".")[0] not in self.packages:
            timed_out = failure.cause in ("timeout", "cancelled")
            raised = raised.model_copy(update={"type": self.timeout_error if timed_out else self.connection_error})
        self.complete(error := revived_error(raised), failure)
        return error


def sync_hook(kind: type[Sending], original: Function) -> Function:
    def send(*args: Any, **kwargs: Any) -> Any:
        if not (span := current_span()) or is_sending.get():
            return original(*args, **kwargs)
        attempt = _Attempt(span, kind, args, kwargs)
        with attempt.under_way():
            if attempt.exchange:
                attempt.exchange.wait_for_its_turn()
            response = attempt.played() if attempt.recorded else original(*args, **kwargs)
        return attempt.heard(response)

    return send


def async_hook(kind: type[Sending], original: Function) -> Function:
    async def send(*args: Any, **kwargs: Any) -> Any:
        if not (span := current_span()) or is_sending.get():
            return await original(*args, **kwargs)
        attempt = _Attempt(span, kind, args, kwargs)
        with attempt.under_way():
            if attempt.exchange:
                await attempt.exchange.await_its_turn()
            response = attempt.played() if attempt.recorded else await original(*args, **kwargs)
        return attempt.heard(response)

    return send


class _Attempt:
    """One call of the wrapped function. It has no exchange if the request is left out of the record."""

    def __init__(self, span: Span, kind: type[Sending], args: Any, kwargs: Any) -> None:
        self._span = span
        self.exchange: Exchange | None = None
        self.recorded: HttpReply | None = None
        with span.fail_safe:
            self._sending = kind(*args, **kwargs)
            if request := self._sending.request():
                self._open(request)

    def _open(self, request: Request) -> None:
        span, tape = self._span, self._span.run.tape
        if set_up.is_from_a_tracer(request):
            self.recorded = set_up.STAND_INS["telemetry"] if tape and tape.offline else None
            return
        span.keys.add_from(request.headers)
        self.exchange = model_exchange.exchange_for(span, request) or _service_exchange(span, request)
        if self.exchange and (recorded := self.exchange.recorded):
            self.recorded = recorded
            self.exchange.recorded_error = self._sending.error_for(recorded.failure) if recorded.failure else None

    @contextmanager
    def under_way(self) -> Iterator[None]:
        is_sending.set(True)
        needs_network.set(bool(self.exchange and self.exchange.needs_network))
        try:
            if self.exchange and self.exchange.before_sending:
                self.exchange.before_sending()
            yield
        except BaseException as error:
            if self.exchange:
                self.exchange.close(error)
            raise
        finally:  # not `reset`, which fails when the garbage collector closes a coroutine
            is_sending.set(False)
            needs_network.set(False)

    def played(self) -> Any:
        assert self.recorded
        if self.exchange and self.exchange.recorded_error and not self.recorded.status:
            raise self.exchange.recorded_error
        with self._span.fail_safe:  # which halts the run, as it has a tape
            return self._sending.played(self.recorded)

    def heard(self, response: Any) -> Any:
        if self.exchange:
            with self._span.fail_safe:
                self._sending.hear(response, self.exchange)
        return response


def _service_exchange(span: Span, request: Request) -> ServiceExchange | None:
    """A built-in graph's steps are ours, so only what its tools send is of interest."""
    recorder = span.recorder
    is_recorded = recorder.records_http and bool(span.tool if recorder.has_tool_boundary else span.step)
    if span.lookup and not set_up.purpose_of(request):
        span.lookup.see_request(can_be_replayed=is_recorded and not request.from_sdk)
    return ServiceExchange(span, request, model_calls.silent_call(span) or span.within) if is_recorded else None
