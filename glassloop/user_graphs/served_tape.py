"""Answers what a worker asks of a turn's tape."""

from typing import Protocol

from glassloop.log.events import Event, TurnEnded, TurnPaused
from glassloop.record.run_context import Halt
from glassloop.record.tape import Tape

from .protocol import CallAnswer, CallRefused, CallReturned, TapeCall, TapeTraits


class WholeTape(Tape, Protocol):
    def is_whole(self) -> bool:
        """Waits a moment if the recorded turn is still running."""

    def see(self, event: Event) -> None:
        """Tells it of the turn that it plays for."""


class ServedTape:
    def __init__(self, tape: WholeTape) -> None:
        self.tape = tape
        self.ending: TurnEnded | None = None  # once the tape has refused something

    @property
    def traits(self) -> TapeTraits:
        tape = self.tape
        return TapeTraits(strict=tape.strict, offline=tape.offline, has_http_requests=tape.has_http_requests)

    def see(self, event: Event) -> Event:
        """A node may catch the tape's refusal and carry on, so that replaces any other end of the run."""
        self.tape.see(event)
        return self.ending if self.ending and isinstance(event, TurnEnded | TurnPaused) else event

    def answer(self, call: TapeCall) -> CallAnswer:
        """Never raises, as the worker waits for a reply."""
        try:
            found = getattr(self.tape, call.method)(call.started, *call.more_arguments)
            return CallReturned(number=call.number, result=found)
        except Halt as halt:
            ending = halt.args[0].model_copy(update={"step": call.started.step})
        except Exception as error:
            ending = TurnEnded(outcome="failed", message=f"The recording is damaged: {error!r}")
        self.ending = self.ending or ending
        return CallRefused(number=call.number)
