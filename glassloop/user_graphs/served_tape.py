"""Answers what a worker asks of a turn's tape."""

from typing import Any, Protocol

from glassloop.log.events import Event, TurnEnded, TurnPaused, parse_event
from glassloop.log.parts import Reply
from glassloop.log.to_json import to_json
from glassloop.record.run_context import Halt
from glassloop.record.tape import Tape

from .protocol import StorageCall, StorageReply, TapeTraits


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

    def answer(self, call: StorageCall) -> StorageReply:
        """Never raises, as the worker waits for a reply. False tells it to halt."""
        try:
            return StorageReply(number=call.number, result=self._result(call))
        except Halt as halt:
            ending = halt.args[0].model_copy(update={"step": call.arguments[0]["step"]})
        except Exception as error:
            ending = TurnEnded(outcome="failed", message=f"The recording is damaged: {error!r}")
        self.ending = self.ending or ending
        return StorageReply(number=call.number, result=False)

    def _result(self, call: StorageCall) -> Any:
        started, *more = call.arguments
        found = getattr(self.tape, call.method)(parse_event(to_json(started)), *more)
        return found.original if isinstance(found, Reply) else found
