"""Reads a turn's events into a `RecordedTurn`."""

import json
from collections.abc import Collection, Iterator, Sequence

from glassloop.log import events as e
from glassloop.log.decisions import FORK
from glassloop.log.delta import patch
from glassloop.log.outside_calls import HttpRequest, Start
from glassloop.log.to_json import to_json
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply
from glassloop.record.tape import ToolResult
from glassloop.replay.outside_calls import answered_whole, comparable

from .approvals_and_edits import apply_what_a_person_did
from .parts import (
    AT_A_BREAKPOINT,
    CANCELLED,
    Pieces,
    RecordedMemoryUse,
    RecordedOutsideCall,
    RecordedPart,
    RecordedQuestion,
    RecordedRequest,
    RecordedToolCall,
    RecordedTurn,
    comparable_question,
)
from .rules import rules_for
from .timing import set_timings

CallInStep = tuple[str, str]  # a tool call: its step and its id

ALL_TOOLS = "all"
NO_REPLY = json.dumps({"error": {"message": "In the recording, this request got no reply."}})


def read_turn(turn: Turn, state: Sequence[str], request: Pieces, run_tools: Collection[str] = ()) -> RecordedTurn:
    """`state` and `request` are as they stood before the turn, which stores only how its own differ."""
    reader = _Reader(RecordedTurn(turn, rules_for(turn.setup), state), request, run_tools)
    for place, event in enumerate(turn.events):
        reader.take(place, event)
    return reader.finish()


def read_turns(turns: Sequence[Turn], run_tools: Collection[str] = ()) -> Iterator[RecordedTurn]:
    """Each turn of a conversation, from its first."""
    state: list[str] = []
    request: list[str] = []
    for turn in turns:
        yield read_turn(turn, state, request, run_tools)
        for event in turn.events:
            if isinstance(event, e.RequestSent):
                request = patch(request, event.delta)
            elif isinstance(event, e.StateChanged) and not event.inside:
                state = patch(state, event.delta)


class _Reader:
    def __init__(self, recorded: RecordedTurn, request: Pieces, run_tools: Collection[str]) -> None:
        self._recorded, self._turn, self._rules = recorded, recorded.turn, recorded.rules
        self._request, self._run_tools = request, run_tools
        self._latest: dict[str, RecordedRequest] = {}  # of each model call that a replay makes
        self._open: dict[CallInStep, RecordedToolCall] = {}
        self._waiting: dict[str, RecordedQuestion] = {}
        self._running = _calls_that_run_a_graph(self._turn)  # grows by those that the user chose
        self._answered_whole = answered_whole(self._turn)

    def take(self, place: int, event: e.Event) -> None:
        match event:
            case e.ModelStarted() if self._is_made_again(event):
                request = RecordedRequest(place=place, step=event.step, call=event.call, tool=event.tool)
                request.hidden, request.at_boundary = event.hidden, self._is_at_a_boundary(event)
                self._latest[event.call] = request
            case e.RequestSent():
                self._request = patch(self._request, event.delta)
                if event.call in self._latest:
                    self._add_attempt(place, event)
            case e.Trimmed() | e.ReplyReceived() | e.HttpFailed() if event.call in self._latest:
                self._add_to_request(self._latest[event.call], event)
            case e.ModelCutOff(raised=e.Raised() as raised) if event.call in self._latest:
                self._add_to_request(
                    self._latest[event.call], e.HttpFailed(call=event.call, cause="other", raised=raised)
                )
            case e.ToolStarted() if self._is_made_again(event):
                self._open_tool_call(place, event)
            case e.ToolFinished():
                self._close(place, event, ToolResult(event.message, event.returned, event.wrote, event.answers_used))
            case e.ToolCrashed() if not self._rules.has_boundaries:
                raised = event.raised or e.Raised(type="builtins.Exception", text=event.error)
                self._close(place, event, ToolResult({}, None, event.wrote, event.answers_used, error=raised))
            case e.MemoryUsed() if self._is_made_again(event):
                self._recorded.memories.append(RecordedMemoryUse(place=place, step=event.step, use=event))
            case e.HttpSent() | e.RetrievalStarted() | e.EmbeddingStarted() if self._is_made_again(event):
                self._add_outside_call(place, event)
            case e.TurnPaused() if not self._rules.has_boundaries:
                self._pause(place, event)
            case e.TurnResumed():
                for interrupt in event.answers.keys() & self._waiting.keys():
                    self._waiting[interrupt].answered, self._waiting[interrupt].answer = True, event.answers[interrupt]

    def finish(self) -> RecordedTurn:
        recorded = self._recorded
        for request in recorded.requests:
            self._settle(request, self._turn.model_calls[request.call])
        recorded.requests = self._without_repeats(recorded.requests)
        if self._rules.has_boundaries:
            apply_what_a_person_did(recorded)
            return recorded
        for call in recorded.tool_calls:
            if not call.outcome and self._went_on_after(call.step):
                call.outcome = ToolResult({}, error=CANCELLED)
        recorded.edits_at_steps = list(self._turn.decisions.edits)
        _spare_failed_attempts(recorded.outside_calls)
        set_timings(self._turn.events, _answered_over_time(recorded))
        return recorded

    def _is_made_again(self, event: e.ModelStarted | e.ToolStarted | e.MemoryUsed | Start) -> bool:
        if getattr(event, "within", "") in self._answered_whole:
            return False
        return not event.tool or (event.step, event.tool) in self._running

    def _is_at_a_boundary(self, event: e.ModelStarted | e.ToolStarted) -> bool:
        in_a_subgraph_of_a_tool = (step := self._turn.steps.get(event.step)) and self._is_in_a_tool(step.graph)
        return self._rules.has_boundaries and not (event.tool or in_a_subgraph_of_a_tool)

    def _is_in_a_tool(self, graph: str) -> bool:
        return graph in self._turn.graphs and self._turn.graphs[graph].in_tool

    def _add_attempt(self, place: int, sent: e.RequestSent) -> None:
        request = self._latest[sent.call]
        if request.attempts and not request.at_boundary:
            request = self._latest[sent.call] = RecordedRequest(
                place=place, step=request.step, call=sent.call, tool=request.tool, hidden=request.hidden
            )
        if not request.attempts:
            self._recorded.requests.append(request)
        request.attempts.append(self._request)
        request.url = sent.url

    def _add_to_request(self, request: RecordedRequest, event: e.Trimmed | e.ReplyReceived | e.HttpFailed) -> None:
        match event:
            case e.Trimmed() if not request.attempts:
                request.trimmed = True
            case e.ReplyReceived() if not request.at_boundary:
                request.received = event
            case e.HttpFailed() if not request.at_boundary:
                request.failure = event

    def _add_outside_call(self, place: int, start: Start) -> None:
        made = self._turn.outside_calls[start.call]
        call = RecordedOutsideCall(place=place, step=start.step, call=start.call, tool=start.tool, made=made)
        self._recorded.outside_calls.append(call)

    def _open_tool_call(self, place: int, event: e.ToolStarted) -> None:
        call = RecordedToolCall(
            place=place, step=event.step, call=event.call, tool=event.tool, name=event.name, args=event.args
        )
        call.inferred = event.inferred
        call.chosen = not event.inferred and (event.name in self._run_tools or ALL_TOOLS in self._run_tools)
        if call.chosen:
            self._running.add((event.step, event.call))
        call.runs = (event.step, event.call) in self._running
        if self._is_at_a_boundary(event):
            unsettled = (each for each in self._recorded.tool_calls if not each.succeeded)
            if earlier := next((each for each in unsettled if each.call == event.call), None):
                self._open[event.step, event.call] = earlier  # middleware tries it again
                return
            if message := self._turn.tool_calls[event.call].message:  # middleware may have written it to the state
                call.outcome = ToolResult(message)
        self._recorded.tool_calls.append(call)
        self._open[event.step, event.call] = call

    def _close(self, place: int, end: e.ToolFinished | e.ToolCrashed, outcome: ToolResult) -> None:
        step = end.step or next((step for step, call in self._open if call == end.call), "")  # version 1 had no step
        if call := self._open.pop((step, end.call), None):
            call.outcome, call.ended = outcome, place

    def _pause(self, place: int, pause: e.TurnPaused) -> None:
        self._waiting = {}
        for asked in (comparable_question(each) for each in pause.interrupts or [AT_A_BREAKPOINT] if each.id != FORK):
            question = RecordedQuestion(place=place, step=asked.step, call=asked.id, node=asked.node, value=asked.value)
            self._waiting[asked.id] = question
            self._recorded.questions.append(question)
            for call in [call for call in self._open if call[0] == asked.step]:
                self._open.pop(call).outcome = ToolResult({}, asks=asked)

    def _settle(self, request: RecordedRequest, reply: Reply) -> None:
        """Decides what a request is answered with, now that the end of its call is known."""
        if request.at_boundary:
            request.reply = Reply(original=reply.original, repaired=reply.repaired) if reply.original else None
        elif request.rebuilt:
            left_early = reply.text and not request.failure and self._went_on_after(request.step)
            if message := reply.original or (left_early and {"content": reply.text}):
                request.received = e.ReplyReceived.of(reply.call, 200, "application/json", to_json(message), None)
        elif not (reply.original or reply.cut_off or self._went_on_after(request.step)):
            request.received = request.failure = None  # it was stopped, so only a part of the reply came
        elif not (request.received or request.failure or reply.cut_off) and request is self._latest[request.call]:
            request.failure = e.HttpFailed(call=request.call, cause="cancelled", raised=CANCELLED)
        elif not (request.received or request.failure):  # format 2 did not keep why
            request.received = e.ReplyReceived.of(reply.call, 504, "application/json", NO_REPLY, None)
        # A store embeds what it is given, and a replay does not use the store. Format 2 did not say who embedded.
        request.optional = reply.embedding and not reply.within and bool(self._recorded.memories)

    def _without_repeats(self, requests: list[RecordedRequest]) -> list[RecordedRequest]:
        """A failed attempt that was followed by the same request need not be made again."""
        last = {(each.url, tuple(each.attempts[0])): each for each in requests}
        kept = []
        for request in requests:
            was_repeated = last[request.url, tuple(request.attempts[0])] is not request
            if request.at_boundary and was_repeated and not request.reply:
                continue  # retry middleware makes each attempt a model call of its own
            if request.rebuilt and self._turn.model_calls[request.call].repeats_tokens and not request.at_boundary:
                continue  # a model that hands on to another sends nothing itself
            request.optional = request.optional or (request.failed and was_repeated)
            kept.append(request)
        return kept

    def _went_on_after(self, step: str) -> bool:
        return self._turn.answered or (step in self._turn.steps and self._turn.steps[step].status == "done")


def _spare_failed_attempts(calls: list[RecordedOutsideCall]) -> None:
    """A request that failed, and was then sent again, may be sent less often today."""
    requests = [call for call in calls if isinstance(call.made, HttpRequest)]
    for number, request in enumerate(requests):
        if request.made.error:
            asked = comparable(request.made.start)
            request.optional = any(comparable(later.made.start) == asked for later in requests[number + 1 :])


def _answered_over_time(recorded: RecordedTurn) -> list[RecordedPart]:
    """The calls that a replay can keep waiting."""
    http = [each for each in recorded.outside_calls if isinstance(each.made, HttpRequest)]
    tool_calls = [each for each in recorded.tool_calls if not each.runs and not each.inferred]
    return [*recorded.requests, *(each for each in http if not each.sets_up), *tool_calls]


def _calls_that_run_a_graph(turn: Turn) -> set[CallInStep]:
    """With the tool calls around them, where one tool calls another. They always run, so the sub-agent is checked."""
    if rules_for(turn.setup).has_boundaries:
        return set()
    inside = {(each.step, each.call): each.tool for each in turn.events if isinstance(each, e.ToolStarted)}
    found: set[CallInStep] = set()
    for event in turn.events:
        if isinstance(event, e.GraphStarted):
            call = event.tool
            while call and (event.step, call) not in found:
                found.add((event.step, call))
                call = inside.get((event.step, call), "")
    return found
