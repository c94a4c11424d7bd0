"""Answers a pause as the person answered it in the recording."""

from typing import Any

from glassloop.log import approval
from glassloop.log import events as e
from glassloop.replay.recorded_turn import RecordedDecision, RecordedQuestion, RecordedToolCall, comparable_question

from .tape import OnMiss, ReplayTape


class RecordedAnswers:
    def __init__(self, tape: ReplayTape) -> None:
        self._tape, self._unused = tape, tape.unused
        self._promised: set[int] = set()  # the places of the results that an approval counts on

    def to(self, pause: e.TurnPaused) -> dict[str, Any] | None:
        """By the interrupt's id. None if the graph asks something that the recording cannot answer."""
        if self._tape.recorded.rules.has_boundaries:
            return self._approvals(pause)
        asked = {interrupt.id: self._same_question(comparable_question(interrupt)) for interrupt in pause.interrupts}
        if not all(asked.values()):
            return None
        return {interrupt: past.answer for interrupt, past in asked.items() if past and past.answered}

    def _same_question(self, interrupt: e.Interrupt) -> RecordedQuestion | None:
        tape = self._tape

        def questions(_: object) -> list[RecordedQuestion]:
            return tape.likeliest_first(tape.recorded.questions, interrupt.step)

        found = self._unused.take(questions, lambda past: tape.matcher.value(past.value, interrupt.value) is not None)
        # An approval holds for the very call alone.
        if not found and tape.on_miss is OnMiss.RUN_THE_REST and not approval.requests_in(interrupt):
            tape.gone_live = True
            return self._unused.take(questions, lambda past: past.node == interrupt.node)
        return found

    def _approvals(self, pause: e.TurnPaused) -> dict[str, Any] | None:
        """None unless every call that the answers let through has its result here: an approval never runs a tool."""
        answers = {}
        for interrupt in pause.interrupts:
            decisions = [self._decide(request) for request in approval.requests_in(interrupt)]
            if not decisions or None in decisions:
                return None
            answers[interrupt.id] = {"decisions": decisions}
        return answers

    def _decide(self, request: approval.ApprovalRequest) -> dict[str, Any] | None:
        def decisions() -> list[RecordedDecision]:
            return [past for past in self._unused.among(self._tape.recorded.decisions) if past.request == request]

        self._unused.wait_for(lambda: bool(decisions() or self._results_for(request.name, request.args)))
        answer = approval.approve()  # if the recording ran the call without asking
        if found := decisions():
            self._unused.mark_used(found[0])
            answer = found[0].answer
        if answer["type"] != "reject":
            args = answer["edited_action"]["args"] if answer["type"] == "edit" else request.args
            if not (results := self._unused.wait_for(lambda: self._results_for(request.name, args))):
                return None
            self._promised.add(results[0].place)
        return answer

    def _results_for(self, name: str, args: Any) -> list[RecordedToolCall]:
        calls = self._unused.among(self._tape.recorded.tool_calls)
        free = (call for call in calls if call.message and call.place not in self._promised)
        return [call for call in free if (call.name, call.args) == (name, args)]
