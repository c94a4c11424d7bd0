"""The run that the current thread works for. The model and tool boundaries report to it, and obey it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import tenacity

from glassloop.config.limits import Limits
from glassloop.config.transient_errors import LONGEST_WAIT, Transient
from glassloop.log.events import Event, Interrupt, MemoryUsed, Raised, Retrying
from glassloop.log.parts import Reply
from glassloop.log.to_json import Message

from .spans import current_span

T = TypeVar("T")

ATTEMPTS = 3
FIRST_WAIT = 0.5


class Halt(BaseException):
    """Unwinds a graph whose turn is over. It is no `Exception`, so that no retry policy or `except` holds it up.

    Its argument, if it has one, is the `TurnEnded` that is still to be recorded.
    """


@dataclass(frozen=True)
class HttpReply:
    status: int
    content_type: str
    body: str


@dataclass(frozen=True)
class ToolResult:
    """As in `ToolFinished`, unless the tool raised an `error`, or paused to ask."""

    message: Message
    returned: Any = None
    wrote: Any = None
    answers_used: int = 0
    error: Raised | None = None
    asks: Interrupt | None = None


class Tape(Protocol):
    """Recorded replies, results and memories, to use in place of the real ones. None means: do it for real."""

    strict: bool  # it ends the turn rather than let anything be done for real
    offline: bool  # and so does any connection that a user's graph tries

    @property
    def has_http_requests(self) -> bool:
        """False if its requests were rebuilt from messages, because their provider could not be heard."""

    def reply_to(self, body: str, hidden: bool, url: str, step: str) -> HttpReply | Reply | None:
        """Any client can take an `HttpReply`. A `Reply` is for our model boundary, or for a rebuilt request."""

    def result_of(self, call_id: str, name: str, args: Any, step: str) -> ToolResult | None: ...

    def memories_for(self, use: MemoryUsed) -> list[Any] | None:
        """What a read found, as in `MemoryUsed.found`. Unless this is None, the store is neither read nor written."""


@dataclass
class RunContext:
    record: Callable[[Event], None] = lambda event: None
    limits: Limits = field(default_factory=Limits)
    tape: Tape | None = None
    leaves_retries: bool = False  # to middleware, so that attempts are not multiplied
    halted: threading.Event = field(default_factory=threading.Event)
    _not_before: float = 0  # for the middleware's next attempt, as it knows nothing of Retry-After

    def emit(self, event: Event) -> None:
        self.record(event)
        self.sleep(0)

    def sleep(self, seconds: float) -> None:
        if self.halted.is_set() or (seconds and self.halted.wait(seconds)):
            raise Halt

    def retry(self, call: str, attempt: Callable[[], T]) -> T:
        """Repeats `attempt`, with backoff, while it raises `Transient`."""

        def report(state: tenacity.RetryCallState) -> None:
            self.emit(Retrying(call=call, reason=_fault(state).detail, wait=state.upcoming_sleep))

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda e: isinstance(e, Transient) and e.retry_after <= LONGEST_WAIT),
            stop=tenacity.stop_after_attempt(1 if self.leaves_retries else ATTEMPTS),
            wait=lambda state: max(_fault(state).retry_after, FIRST_WAIT * 2 ** (state.attempt_number - 1)),
            sleep=self.sleep,
            before_sleep=report,
            reraise=True,
        )
        if self._not_before:
            self.sleep(max(0, self._not_before - time.monotonic()))
        try:
            return retrying(attempt)
        except Transient as fault:
            if self.leaves_retries and fault.retry_after:
                self._not_before = time.monotonic() + min(fault.retry_after, LONGEST_WAIT)
            self.emit(Retrying(call=call, reason=fault.detail))
            raise


def _fault(state: tenacity.RetryCallState) -> Transient:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, Transient)
    return fault


def current_run() -> RunContext:
    span = current_span()
    return span.run if span else RunContext()


def call_id(run_id: object) -> str:
    """A short name for a model call, from LangChain's id for its run."""
    return str(run_id)[-12:]
