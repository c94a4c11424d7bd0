"""The tape: it stands in for all that is outside a graph. The recorder asks it before anything is done for real."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile
from typing import Any

from glassloop.log import events as e
from glassloop.log.outside_calls import Start
from glassloop.log.turn_parts import Reply
from glassloop.record.run_context import Halt
from glassloop.record.spans import current_run
from glassloop.record.tape import HttpReply, Outcome, Timing, ToolResult
from glassloop.replay import outside_calls
from glassloop.replay.matching import Matcher, usual_matcher
from glassloop.replay.recorded_turn import (
    CallOrder,
    RecordedMemoryUse,
    RecordedOutsideCall,
    RecordedRequest,
    RecordedToolCall,
    RecordedTurn,
    StepPaths,
)

from .stand_in_store import WRITES, StandInStore, what_was_read
from .unused_parts import Part, UnusedParts

DIVERGED = "This request is not in the recording, so it was not sent."
RAN_OUT = "The recording ends here."
INTERRUPTED = "This call was interrupted in the recording, and was not run again."
UNUSED_EDIT = "This agent did not make the call to {}, so it cannot use the edited result. Fork into another one."
TOO_LARGE = "The reply to {} was too large to record. Give --allow-network to send it."
NOTHING_TO_SAY = HttpReply(200, "application/json", "{}")  # to a request that is ignored, and that the recording lacks


class OnMiss(Enum):
    """What a tape does about a request or a call that the recording lacks."""

    END_TURN = auto()
    RUN_IT = auto()  # for real; what follows is looked up again
    RUN_THE_REST = auto()  # it, and all that follows


class ReplayTape:
    """Hands out each recorded outcome once, and only for the very request or call that got it.

    Give several `versions` of a turn that is still running. With `any_prompt`, as in a fork, a request that has changed
    still gets the next recorded reply.
    """

    def __init__(
        self,
        versions: Iterable[RecordedTurn],
        on_miss: OnMiss,
        matcher: Matcher | None = None,
        *,
        any_prompt: bool = False,
        store: StandInStore | None = None,
        allow_network: bool = False,
    ) -> None:
        self.unused = UnusedParts(versions)
        self.on_miss, self._matcher, self._any_prompt, self._store = on_miss, matcher, any_prompt, store
        self.strict = on_miss is OnMiss.END_TURN
        self.offline = self.strict and not allow_network
        self.gone_live = False
        self._paths = StepPaths()  # of today's steps
        self._order = CallOrder()
        self._running: set[str] = set()  # today's tool calls whose own code was let run

    @property
    def recorded(self) -> RecordedTurn:
        return self.unused.recorded

    @cached_property
    def matcher(self) -> Matcher:
        return self._matcher or usual_matcher(self.recorded)

    @property
    def has_http_requests(self) -> bool:
        return not any(request.rebuilt for request in self.recorded.requests)

    def is_whole(self) -> bool:
        """Waits a moment for more. A worker has one event loop for all sides, so none may wait there for another."""
        return self.unused.is_whole()

    def see(self, event: e.Event) -> None:
        self._paths.see(event)
        self._order.see(event)

    def reply_to(self, call: e.ModelStarted, url: str, body: str) -> HttpReply | Reply | None:
        def fits(request: RecordedRequest) -> bool:
            is_of_its_kind = request.at_boundary or request.rebuilt == (not url)
            return is_of_its_kind and self.matcher.request(request, url, body) is not None

        def can_stand_in(request: RecordedRequest) -> bool:
            if request.at_boundary:
                return request.hidden == call.hidden
            return self._is_in_same_step(request, call.step) and request.rebuilt == (not url)

        def answered(recorded: RecordedTurn) -> list[RecordedRequest]:
            return self._closest_first([each for each in recorded.requests if each.has_outcome], call)

        if self.gone_live:
            return None
        request = self.unused.take(answered, fits)
        if not request and self._any_prompt:
            request = self.unused.take(answered, can_stand_in)
        if request:
            return request.reply_for(url, body)
        if not call.hidden and (fault := self.unused_edit()):  # the model would answer without it
            raise Halt(e.TurnEnded(outcome="diverged", message=fault))
        left = self.unused.among(self.recorded.requests)
        # A model is first asked for by its messages, if any model of the turn was. This one may yet send a request.
        if url or all(each.rebuilt for each in self.recorded.requests):
            self._missed(DIVERGED, ran_out=any(map(fits, left)) or not (left or self.recorded.turn.answered))
        return None

    def result_of(self, call: e.ToolStarted) -> ToolResult | None:
        def alike(recorded: RecordedTurn) -> list[RecordedToolCall]:  # of two identical calls, each gets its own result
            found = [each for each in recorded.tool_calls if each.name == call.name]
            by_id = sorted(self._closest_first(found, call), key=lambda each: each.call != call.call)
            return self.likeliest_first(by_id, call.step)

        def fits(past: RecordedToolCall) -> bool:
            return self.matcher.value(past.args, call.args) is not None

        is_tried_again = self.recorded.rules.has_boundaries and call.call in self._running  # by middleware
        ran_again_then = any(each.call == call.call for each in self.unused.among(self.recorded.tool_calls))
        if self.gone_live or (is_tried_again and not ran_again_then):
            return None
        if past := self.unused.take(alike, lambda each: each.has_outcome and fits(each)):
            for mark in past.marks_for(call.call):
                current_run().emit(mark)
            if past.runs:
                self._running.add(call.call)
            return None if past.runs or not past.outcome else replace(past.outcome, timing=past.timing)
        why = f"The recording has no such call to {call.name}, so it was not run."
        self._missed(why, ran_out=not self.recorded.turn.answered)
        if not self.gone_live and self.unused.take(alike, fits):  # it began, so it may have taken effect
            return ToolResult({"content": INTERRUPTED, "status": "error"})
        return None

    def has_result(self, name: str, args: Any) -> bool:
        """Whether a call to this tool would be kept from running for real. Nothing is used up."""

        def look() -> bool:
            calls = (each for each in self.unused.among(self.recorded.tool_calls) if each.name == name)
            return any(self.matcher.value(each.args, args) is not None for each in calls)

        return self.strict or (not self.gone_live and self.unused.wait_for(look))

    def unused_edit(self) -> str:
        """A complaint, if a result that the user typed has not been asked for."""
        typed = (call for call in self.unused.among(self.recorded.tool_calls) if call.typed)
        return next((UNUSED_EDIT.format(call.name) for call in typed if self._any_prompt), "")

    def outcome_of(self, start: Start) -> Outcome | None:
        asked = outside_calls.comparable(start)

        def alike(recorded: RecordedTurn) -> list[RecordedOutsideCall]:
            return self._closest_first([x for x in recorded.outside_calls if type(x.made.start) is type(start)], start)

        def fits(past: RecordedOutsideCall) -> bool:
            return self.matcher.value(outside_calls.comparable(past.made.start), asked) is not None

        is_known = type(start) in self.recorded.outside_kinds or self.matcher.ignores(start)
        if self.gone_live or not is_known or outside_calls.only_passes_on(start):
            return None
        past = self.unused.take(alike, fits)
        if isinstance(start, e.HttpSent) and (start.set_up or self.matcher.ignores(start)):
            past = past or self._to_same_address(start)
            if not past:
                return NOTHING_TO_SAY if self.offline and not start.set_up else None
        elif not past:
            why = f"The recording lacks {outside_calls.describe(start)}."
            self._missed(why, ran_out=not self.recorded.turn.answered)
            return None
        if outside_calls.is_too_large(past.made):
            if self.offline:
                self._missed(TOO_LARGE.format(outside_calls.describe(start)), ran_out=False)
            return None
        outcome = outside_calls.recorded_outcome(past.made)
        return replace(outcome, timing=past.timing) if isinstance(outcome, HttpReply) else outcome

    def memories_for(self, use: e.MemoryUsed) -> list[Any]:
        def fits(memory: RecordedMemoryUse) -> bool:
            return self.matcher.value(what_was_read(memory.use), what_was_read(use)) is not None

        self._store = self._store or StandInStore([memory.use for memory in self.recorded.memories])
        if use.action in WRITES or self.gone_live:
            return self._store.answer(use)
        found = self.unused.take(lambda recorded: self.likeliest_first(recorded.memories, use.step), fits)
        return found.use.found if found else self._store.answer(use)

    def likeliest_first(self, parts: Sequence[Part], step: str) -> list[Part]:
        """Parallel steps may send the very same request, and each must get the reply that it got then."""
        return sorted(parts, key=lambda part: not self._is_in_same_step(part, step))

    def _closest_first(self, parts: Sequence[Part], start: e.ModelStarted | e.ToolStarted | Start) -> list[Part]:
        """So may one step, from several threads or tasks, when it asks for samples."""
        self._order.see(start)
        lane, number = self._order.get(start.call, ((), 0))
        path = self._paths.get(start.step, "")

        def distance(part: Part) -> tuple[int, ...]:
            path_then = self.recorded.paths.get(part.step, "")
            lane_then, number_then = self.recorded.call_order.get(part.call, ((), 0))
            in_graph = path_then != path, _numbers_in(path_then) != _numbers_in(path), part.tool != start.tool
            return *in_graph, -_shared_end(lane_then, lane), lane_then != lane, number_then != number

        return sorted(parts, key=distance) if path else list(parts)

    def _to_same_address(self, start: e.HttpSent) -> RecordedOutsideCall | None:
        """For a request that may differ, and may be made more often: the next reply from there, or the last again."""

        def fits(past: RecordedOutsideCall) -> bool:
            return (
                self.matcher.value(outside_calls.describe(past.made.start), outside_calls.describe(start)) is not None
            )

        past = self.unused.take(lambda recorded: recorded.outside_calls, fits)
        last = next(filter(fits, reversed(self.recorded.outside_calls)), None)
        return past or (replace(last, timing=Timing()) if last else None)

    def _is_in_same_step(self, part: Part, step: str) -> bool:
        return step in self._paths and self.recorded.paths.get(part.step) == self._paths[step]

    def _missed(self, why: str, ran_out: bool) -> None:
        if self.on_miss is OnMiss.END_TURN:
            ending = e.TurnEnded(outcome="stopped", message=RAN_OUT)
            raise Halt(ending if ran_out else e.TurnEnded(outcome="diverged", message=why))
        self.gone_live = self.on_miss is OnMiss.RUN_THE_REST


def _numbers_in(path: str) -> list[str]:
    """They stay the same when a node is renamed."""
    return re.findall(r"#(\d+) ", path)


def _shared_end(lane: tuple[int, ...], other: tuple[int, ...]) -> int:
    """How many of their last numbers agree. The first depend on whether the graph was run by `invoke` or `ainvoke`."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(lane[::-1], other[::-1], strict=False))))
