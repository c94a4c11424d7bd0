"""The tape for a user's graph. It stays in this process, and the graph's worker asks it through the engine."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

from glassloop.log import events as e
from glassloop.log.approval import requests_in
from glassloop.log.parts import Reply
from glassloop.record.tape import HttpReply
from glassloop.replay.matching import Matcher
from glassloop.replay.recording import Exchange, Memory, Question, Recording, Spots

from .stand_in_store import WRITES, Memories
from .tape import Part, Tape


def tape_for(recordings: Iterable[Recording], strict: bool, matcher: Matcher | None = None) -> Tape:
    first = next(rest := iter(recordings))
    return (UserGraphTape if first.turn.setup.graph else Tape)(chain([first], rest), strict, matcher)


class UserGraphTape(Tape):
    """Also gives what was read from the store, and the answers to interrupts."""

    def __init__(self, recordings: Iterable[Recording], strict: bool, matcher: Matcher | None = None) -> None:
        super().__init__(recordings, strict, matcher)
        self.memories: Memories | None = None  # give one to keep what is written from turn to turn
        self._spots = Spots()

    def is_whole(self) -> bool:
        """Waits a moment for more. A worker has one event loop for all sides, so none may wait there for another."""
        with suppress(StopIteration):
            self.recording = next(self._recordings)
            return False
        return True

    def see(self, event: e.Event) -> None:
        self._spots.see(event)

    def reply_to(self, call: e.ModelStarted, url: str, body: str) -> HttpReply | Reply | None:
        if url or all(exchange.rebuilt for exchange in self.recording.exchanges):
            return super().reply_to(call, url, body)

        def fits(exchange: Exchange) -> bool:  # if none does, this model may be one of those that do send a request
            return bool(exchange.reply) and self.matcher.request(exchange, url, body) is not None

        found = None if self.gone_live else self._take(lambda: self.recording.exchanges, fits, call.step)
        return found.reply if found else None

    def memories_for(self, use: e.MemoryUsed) -> list[Any]:
        def fits(memory: Memory) -> bool:
            return self.matcher.value(_what_was_asked(memory.use), _what_was_asked(use)) is not None

        self.memories = self.memories or Memories([memory.use for memory in self.recording.memories])
        if use.action in WRITES or self.gone_live:
            return self.memories.answer(use)
        found = self._take(lambda: self.recording.memories, fits, use.step)
        return found.use.found if found else self.memories.answer(use)

    def answers_to(self, pause: e.TurnPaused) -> dict[str, Any] | None:
        """None if the graph asks something that it did not ask then."""
        asked = {interrupt.id: self._same_question(interrupt) for interrupt in pause.interrupts}
        if not all(asked.values()):
            return None
        return {interrupt: past.answer for interrupt, past in asked.items() if past and past.answered}

    def _same_question(self, interrupt: e.Interrupt) -> Question | None:
        def fits(question: Question) -> bool:
            return self.matcher.value(question.value, interrupt.value) is not None

        def same_node(question: Question) -> bool:
            return question.node == interrupt.node

        found = self._take(lambda: self.recording.questions, fits, interrupt.step)
        if not found and self.stays_live and not requests_in(interrupt):  # an approval holds for the very call alone
            self.gone_live = True
            return self._take(lambda: self.recording.questions, same_node, interrupt.step)
        return found

    def _likeliest_first(self, parts: list[Part], step: str) -> list[Part]:
        """Parallel steps may send the very same request, and each must get the reply that it got then."""
        spot, spots = self._spots.get(step), self.recording.spots
        return sorted(parts, key=lambda part: spots.get(part.step) != spot)


def _what_was_asked(use: e.MemoryUsed) -> list[Any]:
    return [use.action, list(use.namespace), use.key, use.query]
