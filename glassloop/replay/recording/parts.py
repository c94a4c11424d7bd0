"""The parts of a recording."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from glassloop.log import events as e
from glassloop.log.approval import ApprovalRequest
from glassloop.log.delta import patch
from glassloop.log.parts import Reply
from glassloop.log.to_json import Message, State, state_of
from glassloop.log.turn import Turn
from glassloop.log.wire import model_in, read_request
from glassloop.record.tape import HttpReply, ToolResult
from glassloop.replay.streaming import converted

Body = Sequence[str]  # a request in pieces, most of which it shares with its neighbours


@dataclass(eq=False)
class Exchange:
    """One model call. Here and below, `place` is where it begins among the turn's events."""

    place: int
    hidden: bool
    step: str = ""
    attempts: list[Body] = field(default_factory=list)
    url: str = ""
    reply: Reply | None = None  # as a finished message
    received: e.ReplyReceived | None = None  # or as the server sent it
    trimmed: bool = False  # already at the first attempt
    only_messages: bool = False  # can be compared, since its provider's client wrote the rest
    exact: bool = False  # even the way that its JSON is written counts
    optional: bool = False  # today's code need not send it

    @property
    def rebuilt(self) -> bool:
        """From the messages, because the request could not be heard."""
        return not self.url

    @property
    def body(self) -> str:
        return "".join(self.attempts[0])

    @property
    def has_reply(self) -> bool:
        return bool(self.reply or self.received)

    def reply_for(self, url: str, body: str) -> HttpReply | Reply | None:
        """Streamed or whole, as this request asks."""
        if not (received := self.received):
            return self.reply
        asked = read_request(url, body)
        differs = received.status < 300 and asked.streams != read_request(self.url, self.body).streams
        if differs and (other_kind := converted(asked.api, received.text, asked.streams)):
            return HttpReply(received.status, *other_kind)
        return HttpReply(received.status, received.content_type, received.text)

    def was_sent_as(self, url: str, body: str) -> bool:
        return any("".join(attempt) == body for attempt in self.attempts) and model_in(url) == model_in(self.url)


@dataclass(eq=False)
class Result:
    place: int
    call: str
    name: str
    args: Any
    message: Message | None = None
    rejected: bool = False
    approved_args: Any = None  # what ran in place of `args`, by an edit on the approval card
    typed: bool = False  # by the user, in a fork
    step: str = ""
    outcome: ToolResult | None = None  # in a user's graph, where a tool may also raise or pause
    runs_a_graph: bool = False  # so the tool is entered, and what happens in that graph is replayed

    @property
    def has_outcome(self) -> bool:
        return bool(self.message or self.outcome or self.runs_a_graph)

    def marks_for(self, call: str) -> list[e.Event]:
        """What the user did to the recorded call, to show on the call that is given this result."""
        marks: list[e.Event] = [e.Rejected(call=call)] if self.rejected else []
        if self.approved_args is not None:
            marks.append(e.Edited(target=call, value=self.approved_args, part="arguments"))
        if self.typed and self.message:
            marks.append(e.Edited(target=call, value=self.message["content"], part="result"))
        return marks


@dataclass(eq=False)
class Decision:
    place: int
    request: ApprovalRequest
    answer: dict[str, Any]
    call: str = ""


@dataclass(eq=False)
class Edit:
    """A message's new text, typed while the turn was held."""

    place: int
    message: int  # its position in `message_ids`, since ids differ from run to run
    text: str
    progress: int


@dataclass(eq=False)
class Question:
    """An interrupt in a user's graph. One that was left open while another was answered is asked again."""

    place: int
    step: str
    node: str
    value: Any
    answered: bool = False
    answer: Any = None


@dataclass(eq=False)
class Memory:
    place: int
    step: str
    use: e.MemoryUsed


class Spots(dict[str, str]):
    """Names each step, by its id, in a way that is the same in every run: `research#2 model#0 `."""

    def __init__(self, events: Iterable[e.Event] = ()) -> None:
        self._counts = Counter[tuple[str, str]]()
        for event in events:
            self.see(event)

    def see(self, event: e.Event) -> None:
        if isinstance(event, e.StepStarted) and event.step not in self:
            above = self.get(event.caller or event.parent, "")
            self[event.step] = f"{above}{event.node}#{self._counts[above, event.node]} "
            self._counts[above, event.node] += 1


@dataclass(frozen=True)
class Recording:
    turn: Turn
    exchanges: list[Exchange]
    results: list[Result]
    decisions: list[Decision] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    first_state: Sequence[str] = ()

    @cached_property
    def spots(self) -> Spots:
        return Spots(self.turn.events)

    @property
    def lacks_replies(self) -> bool:
        """Version 1 kept the requests of a user's graph, but not the replies as they were received."""
        heard = (call for call in self.turn.model_calls.values() if call.original and not call.received)
        sent = {event.call for event in self.turn.events if isinstance(event, e.RequestSent) and event.url}
        return bool(self.turn.setup.graph) and any(call.call in sent for call in heard)

    def last_state(self) -> State:
        lines = self.first_state
        for event in self.turn.events:
            if isinstance(event, e.StateChanged) and not event.inside:
                lines = patch(lines, event.delta)
        return state_of(lines)

    def before(self, place: int) -> "Recording":
        def early(parts: list[Any]) -> list[Any]:
            return [part for part in parts if part.place < place]

        exchanges, results, decisions = early(self.exchanges), early(self.results), early(self.decisions)
        for decision in decisions:  # a call that has yet to run keeps the arguments that it was approved with
            if decision.answer["type"] == "edit" and all(result.call != decision.call for result in results):
                args = decision.answer["edited_action"]["args"]
                exchanges = [
                    replace(x, reply=x.reply and with_arguments(x.reply, decision.call, args)) for x in exchanges
                ]
        return Recording(self.turn, exchanges, results, decisions, early(self.edits))


def with_arguments(reply: Reply, call_id: str, args: Any) -> Reply:
    """Edited arguments come back as if the model had written them."""
    assert reply.original
    calls = [call | {"args": args} if call["id"] == call_id else call for call in reply.original.get("tool_calls", [])]
    return replace(reply, original=reply.original | {"tool_calls": calls})
