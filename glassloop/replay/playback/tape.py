"""Tapes stand in for the model and the tools. The recorder asks one before it lets a graph do anything for real."""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from glassloop.log import approval
from glassloop.log.events import MemoryUsed, ModelStarted, Outcome, ToolStarted, TurnEnded, TurnPaused
from glassloop.log.parts import Reply
from glassloop.record.run_context import Halt, current_run
from glassloop.record.tape import HttpReply, ToolResult
from glassloop.replay.matching import Matcher, usual_matcher
from glassloop.replay.recording import Exchange, Memory, Question, Recording, Result

Part = TypeVar("Part", Exchange, Result, Question, Memory)

DIVERGED = "This request is not in the recording, so it was not sent."
RAN_OUT = "The recording ends here."


class Tape:
    """Hands out each recorded reply and result once, and only for the very request or call that got it.

    What the recording lacks is done for real, unless the tape is `strict`: then the turn ends there.
    Give several `recordings` for a turn that is still running; the tape waits on them for what is yet to come.
    """

    def __init__(self, recordings: Iterable[Recording], strict: bool, matcher: Matcher | None = None) -> None:
        self._recordings: Iterator[Recording] = iter(recordings)
        self.recording, self.strict, self._matcher = next(self._recordings), strict, matcher
        self.offline = strict  # so a connection is refused, too
        self.stays_live = False  # after one thing was done for real, all the rest is too
        self.gone_live = False
        self._used: set[object] = set()  # what was handed out
        self._promised: set[int] = set()  # the places of the results that an approval counts on
        self._decided: set[int] = set()  # the numbers of the decisions that were given again
        self._turnstile = threading.Lock()  # parallel steps ask at once

    @cached_property
    def matcher(self) -> Matcher:
        return self._matcher or usual_matcher(self.recording.turn)

    @property
    def has_http_requests(self) -> bool:
        return not any(exchange.rebuilt for exchange in self.recording.exchanges)

    def reply_to(self, call: ModelStarted, url: str, body: str) -> HttpReply | Reply | None:
        def fits(exchange: Exchange) -> bool:
            return self.matcher.request(exchange, url, body) is not None

        if self.gone_live:
            return None
        if exchange := self._take(lambda: self.recording.exchanges, lambda x: x.has_reply and fits(x), call.step):
            return exchange.reply_for(url, body)
        left = self._unused(self.recording.exchanges)
        self._missed(DIVERGED, ran_out=any(map(fits, left)) or not (left or self.recording.turn.answered))
        return None

    def result_of(self, call: ToolStarted) -> ToolResult | None:
        call_id, name, args, step = call.call, call.name, call.args, call.step

        def alike() -> list[Result]:  # of two identical calls, each gets its own result
            found = [result for result in self.recording.results if result.name == name]
            return sorted(found, key=lambda result: result.call != call_id)

        def fits(result: Result) -> bool:
            return self.matcher.value(result.args, args) is not None

        if self.gone_live:
            return None
        if result := self._take(alike, lambda each: each.has_outcome and fits(each), step):
            for mark in result.marks_for(call_id):
                current_run().emit(mark)
            return None if result.runs_a_graph else result.outcome or ToolResult(result.message or {})
        self._missed(f"The recording has no such call to {name}, so it was not run.", not self.recording.turn.answered)
        if not self.gone_live and self._take(alike, fits, step):  # it began, so it may have taken effect
            text = "This call was interrupted in the recording, and was not run again."
            return ToolResult({"content": text, "status": "error"})
        return None

    def has_result(self, name: str, args: Any) -> bool:
        def alike() -> list[Result]:
            results = (result for result in self._unused(self.recording.results) if result.name == name)
            return [result for result in results if self.matcher.value(result.args, args) is not None]

        return self.strict or (not self.gone_live and bool(self._wait(alike)))

    def memories_for(self, use: MemoryUsed) -> list[Any] | None:
        """The built-in graphs have no store."""

    def answers_to(self, pause: TurnPaused) -> dict[str, Any] | None:
        """None unless every call that the answers let through has its result here: an approval never runs a tool."""
        answers = {}
        for interrupt in pause.interrupts:
            decisions = [self._decide(request) for request in approval.requests_in(interrupt)]
            if not decisions or None in decisions:
                return None
            answers[interrupt.id] = {"decisions": decisions}
        return answers

    def _decide(self, request: approval.ApprovalRequest) -> dict[str, Any] | None:
        def decided() -> list[int]:
            alike = (number for number, past in enumerate(self.recording.decisions) if past.request == request)
            return [number for number in alike if number not in self._decided]

        self._wait(lambda: decided() or self._results_for(request.name, request.args))
        answer = approval.approve()  # if the recording ran the call without asking
        if numbers := decided():
            self._decided.add(numbers[0])
            answer = self.recording.decisions[numbers[0]].answer
        if answer["type"] != "reject":
            args = answer["edited_action"]["args"] if answer["type"] == "edit" else request.args
            if not (results := self._wait(lambda: self._results_for(request.name, args))):
                return None
            self._promised.add(results[0].place)
        return answer

    def _results_for(self, name: str, args: Any) -> list[Result]:
        results = [r for r in self._unused(self.recording.results) if r.message and r.place not in self._promised]
        return [result for result in results if (result.name, result.args) == (name, args)]

    def _missed(self, why: str, ran_out: bool) -> None:
        if self.strict:
            raise _ending("stopped", RAN_OUT) if ran_out else _ending("diverged", why)
        self.gone_live = self.stays_live

    def _take(self, parts: Callable[[], list[Part]], fits: Callable[[Part], bool], step: str) -> Part | None:
        def take() -> list[Part]:
            part = next(filter(fits, self._likeliest_first(self._unused(parts()), step)), None)
            if part:
                self._used.add(_mark_of(part))
            return [part] if part else []

        return next(iter(self._wait(take)), None)

    def _likeliest_first(self, parts: list[Part], step: str) -> list[Part]:
        return parts

    def _wait(self, look: Callable[[], list[Any]]) -> list[Any]:
        """What `look` finds, as soon as it is recorded. Empty once the recording is whole."""
        while True:
            current_run().sleep(0)
            with self._turnstile:
                if (found := look()) or not (newer := next(self._recordings, None)):
                    return found
                self.recording = newer

    def _unused(self, parts: list[Part]) -> list[Part]:
        return [part for part in parts if _mark_of(part) not in self._used]


class LooseTape(Tape):
    """For a fork, which hands out the replies in their order whatever the request now is."""

    def __init__(self, recording: Recording) -> None:
        super().__init__([recording], strict=False)

    def reply_to(self, call: ModelStarted, url: str, body: str) -> HttpReply | Reply | None:
        if reply := super().reply_to(call, url, body):  # parallel calls come in any order
            return reply
        exchange = self._take(
            lambda: self.recording.exchanges, lambda x: bool(x.reply) and x.hidden == call.hidden, call.step
        )
        return exchange.reply if exchange else None


def _mark_of(part: Part) -> object:
    """A growing recording is read again and again, so a part is known by its place. A pause's questions share one."""
    return part if isinstance(part, Question) else part.place


def _ending(outcome: Outcome, message: str) -> Halt:
    return Halt(TurnEnded(outcome=outcome, message=message))
