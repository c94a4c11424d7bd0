"""Reads a turn of a user's graph. Every attempt is kept, failed ones too, so that its own retries run as they did."""

import json
from collections.abc import Sequence

from glassloop.log import events as e
from glassloop.log.decisions import FORK
from glassloop.log.delta import patch
from glassloop.log.parts import Reply
from glassloop.log.turn import Turn
from glassloop.record.tape import ToolResult

from .parts import Body, Exchange, Memory, Question, Recording, Result

Call = tuple[str, str]  # a tool call: its step and its id

NO_REPLY = json.dumps({"error": {"message": "In the recording, this request got no reply."}})
CANCELLED = e.Raised(type="builtins.TimeoutError", text="In the recording, this call did not finish.")


def read(turn: Turn, state: Sequence[str], request: Body) -> Recording:
    reader = _Reader(turn, request)
    for place, event in enumerate(turn.events):
        reader.take(place, event)
    return reader.finish(state)


class _Reader:
    def __init__(self, turn: Turn, request: Body) -> None:
        self._turn, self._request = turn, request
        self._exchanges: list[tuple[Reply, Exchange]] = []
        self._results: list[Result] = []
        self._questions: list[Question] = []
        self._memories: list[Memory] = []
        self._model_calls: dict[str, Exchange | None] = {}  # the latest attempt of those that a replay will make
        self._open: dict[Call, Result] = {}
        self._waiting: dict[str, Question] = {}
        self._entered = _calls_that_run_a_graph(turn)

    def take(self, place: int, event: e.Event) -> None:
        match event:
            case e.ModelStarted() if self._will_happen(event):
                self._model_calls[event.call] = None
            case e.RequestSent():
                self._request = patch(self._request, event.delta)
                if event.call in self._model_calls:
                    reply = self._turn.model_calls[event.call]
                    exchange = Exchange(place, reply.hidden, reply.step, [self._request], event.url)
                    self._exchanges.append((reply, exchange))
                    self._model_calls[event.call] = exchange
            case e.ReplyReceived() if latest := self._model_calls.get(event.call):
                latest.received = event
            case e.ToolStarted() if self._will_happen(event):
                result = Result(place, event.call, event.name, event.args, step=event.step)
                result.runs_a_graph = (event.step, event.call) in self._entered
                self._results.append(result)
                self._open[event.step, event.call] = result
            case e.ToolFinished():
                self._close(event, ToolResult(event.message, event.returned, event.wrote, event.answers_used))
            case e.ToolCrashed():
                raised = event.raised or e.Raised(type="builtins.Exception", text=event.error)
                self._close(event, ToolResult({}, None, event.wrote, event.answers_used, error=raised))
            case e.MemoryUsed() if self._will_happen(event):
                self._memories.append(Memory(place, event.step, event))
            case e.TurnPaused():
                self._pause(place, event)
            case e.TurnResumed():
                for interrupt in event.answers.keys() & self._waiting.keys():
                    self._waiting[interrupt].answered, self._waiting[interrupt].answer = True, event.answers[interrupt]

    def finish(self, state: Sequence[str]) -> Recording:
        for reply, exchange in self._exchanges:
            self._settle(reply, exchange)
        for result in self._results:
            if not result.outcome and self._went_on_after(result.step):
                result.outcome = ToolResult({}, error=CANCELLED)
        # A model that hands on to another sends nothing itself.
        exchanges = [exchange for reply, exchange in self._exchanges if exchange.url or not reply.repeats_tokens]
        questions, memories = self._questions, self._memories
        return Recording(
            self._turn, exchanges, self._results, questions=questions, memories=memories, first_state=state
        )

    def _will_happen(self, event: e.ModelStarted | e.ToolStarted | e.MemoryUsed) -> bool:
        """What was done inside a tool is not done again, unless the tool is entered."""
        return not event.tool or (event.step, event.tool) in self._entered

    def _close(self, end: e.ToolFinished | e.ToolCrashed, outcome: ToolResult) -> None:
        if result := self._open.pop((end.step, end.call), None):
            result.outcome = outcome

    def _pause(self, place: int, pause: e.TurnPaused) -> None:
        asked = [interrupt for interrupt in pause.interrupts if interrupt.id != FORK]
        self._waiting = {each.id: Question(place, each.step, each.node, each.value) for each in asked}
        self._questions += self._waiting.values()
        for interrupt in asked:
            for call in [call for call in self._open if call[0] == interrupt.step]:
                self._open.pop(call).outcome = ToolResult({}, asks=interrupt)

    def _settle(self, reply: Reply, exchange: Exchange) -> None:
        if exchange.rebuilt:
            exchange.reply = Reply(original=reply.original) if reply.original else None
        elif not (reply.original or reply.cut_off or self._went_on_after(exchange.step)):
            exchange.received = None  # it was stopped, so only a part of the reply came
        elif not exchange.received:
            exchange.received = e.ReplyReceived.of(reply.call, 504, "application/json", NO_REPLY, None)
        failed = exchange.received is not None and exchange.received.status >= 300
        # A store embeds what it is given, and a replay does not use the store.
        exchange.optional = failed or (reply.embedding and bool(self._memories))

    def _went_on_after(self, step: str) -> bool:
        return self._turn.answered or (step in self._turn.steps and self._turn.steps[step].status == "done")


def _calls_that_run_a_graph(turn: Turn) -> set[Call]:
    """With the tool calls around them, where one tool calls another."""
    inside = {(each.step, each.call): each.tool for each in turn.events if isinstance(each, e.ToolStarted)}
    entered: set[Call] = set()
    for event in turn.events:
        if isinstance(event, e.GraphStarted):
            call = event.tool
            while call and (event.step, call) not in entered:
                entered.add((event.step, call))
                call = inside.get((event.step, call), "")
    return entered
