"""The run that the current thread works for. The model and tool boundaries report to it, and obey it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import tenacity

from glassloop.config.limits import Limits
from glassloop.config.transient_errors import LONGEST_WAIT, Transient
from glassloop.log.events import Event, Retrying

from .tape import Tape

T = TypeVar("T")

ATTEMPTS = 3
FIRST_WAIT = 0.5


class Halt(BaseException):
    """Unwinds a graph whose turn is over. It is no `Exception`, so that no retry policy or `except` holds it up.

    Its argument, if it has one, is the `TurnEnded` that is still to be recorded.
    """


@dataclass
class RunContext:
    """Where a run's events go, its limits and its tape, and the flag that stops it."""

    record: Callable[[Event], None] = lambda event: None
    limits: Limits = field(default_factory=Limits)
    tape: Tape | None = None
    leaves_retries: bool = False  # Middleware does the retrying, so attempts must not be multiplied here.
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


def call_id(run_id: object) -> str:
    """A short name for a model call, from LangChain's id for its run."""
    return str(run_id)[-12:]
