"""A recorded turn, and the parts that it is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from glassloop.log import events as e
from glassloop.log.approval import ApprovalRequest
from glassloop.log.decisions import BREAKPOINT
from glassloop.log.delta import patch
from glassloop.log.outside_calls import HttpRequest, OutsideCall
from glassloop.log.program_call import ProgramCall, program_calls
from glassloop.log.to_json import Message, State, state_of
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply
from glassloop.log.wire import model_in, read_request
from glassloop.record.tape import HttpReply, Timing, ToolResult
from glassloop.replay.streaming import converted

from .edits import EditedText
from .rules import Rules
from .step_paths import CallOrder, StepPaths

Pieces = Sequence[str]  # of a request's body, most of which it shares with its neighbours

CANCELLED = e.Raised(type="builtins.TimeoutError", text="In the recording, this call did not finish.")
AT_A_BREAKPOINT = e.Interrupt(id=BREAKPOINT, value="whether to go on from its breakpoint")


def comparable_question(interrupt: e.Interrupt) -> e.Interrupt:
    """A breakpoint that a graph was compiled with asks nothing. Only the chat words it as a question."""
    return AT_A_BREAKPOINT if interrupt.id == BREAKPOINT else interrupt


@dataclass(eq=False, kw_only=True)
class RecordedPart:
    place: int  # where it begins among the turn's events
    step: str = ""
    call: str = ""  # its id
    tool: str = ""  # the id of the tool call that it was made inside
    optional: bool = False  # today's code need not make this call
    timing: Timing = field(default_factory=Timing)

    @property
    def cancelled(self) -> bool:
        """Whether the code that made the call went on without its outcome."""
        return False

    @property
    def key(self) -> tuple[int, str]:
        """The same each time that a growing turn is read again."""
        return self.place, self.call


@dataclass(eq=False, kw_only=True)
class RecordedRequest(RecordedPart):
    """A request to a model. At our model boundary it stands for the whole call, with all its attempts."""

    hidden: bool = False
    at_boundary: bool = False
    attempts: list[Pieces] = field(default_factory=list)
    url: str = ""
    reply: Reply | None = None  # as a finished message
    received: e.ReplyReceived | None = None  # or as the server sent it
    failure: e.HttpFailed | None = None
    trimmed: bool = False  # already at the first attempt

    @property
    def rebuilt(self) -> bool:
        """Whether the body was made from the messages, because the request itself was not recorded."""
        return not self.url

    @property
    def only_messages(self) -> bool:
        """Whether only its messages can be compared, since its provider's client wrote the rest."""
        return self.at_boundary and self.rebuilt

    @property
    def exact(self) -> bool:
        """Whether even the way that its JSON is written counts."""
        return self.at_boundary and not (self.trimmed or self.rebuilt)

    @property
    def body(self) -> str:
        return "".join(self.attempts[0])

    @property
    def has_outcome(self) -> bool:
        return bool(self.reply or self.received or self.failure)

    @property
    def cancelled(self) -> bool:
        return self.failure is not None and self.failure.cause == "cancelled"

    @property
    def failed(self) -> bool:
        return bool(self.failure or (self.received and self.received.status >= 300))

    def reply_for(self, url: str, body: str) -> HttpReply | Reply | None:
        """The reply, streamed or whole as this request asks."""
        if not (self.received or self.failure):
            return self.reply
        reply, asked = replace(HttpReply.of(self.received, self.failure), timing=self.timing), read_request(url, body)
        differs = url and 0 < reply.status < 300 and asked.streams != read_request(self.url, self.body).streams
        if differs and reply.body and (other_kind := converted(asked.api, reply.body, asked.streams)):
            return replace(reply, content_type=other_kind[0], body=other_kind[1])
        return reply

    def was_sent_as(self, url: str, body: str) -> bool:
        return any("".join(attempt) == body for attempt in self.attempts) and model_in(url) == model_in(self.url)


@dataclass(eq=False, kw_only=True)
class RecordedToolCall(RecordedPart):
    name: str
    args: Any
    outcome: ToolResult | None = None
    ended: int = 0  # the place of its outcome
    runs: bool = False  # its own code runs in a replay, and what that asks for is replayed
    inferred: bool = False  # a node wrote its result, with no LangChain tool, so that code runs anyway
    chosen: bool = False  # the user chose to run this tool, so its result is compared
    rejected: bool = False
    approved_args: Any = None  # what ran in place of `args`, by an edit on the approval card
    typed: bool = False  # the user typed its result, in a fork

    @property
    def cancelled(self) -> bool:
        return self.outcome is not None and self.outcome.error is CANCELLED

    @property
    def message(self) -> Message | None:
        return self.outcome.message or None if self.outcome else None

    @property
    def succeeded(self) -> bool:
        return bool(self.ended and self.message and self.message.get("status") != "error")

    @property
    def has_outcome(self) -> bool:
        return bool(self.outcome or self.runs)

    def with_result(self, message: Message, typed: bool = False) -> "RecordedToolCall":
        return replace(self, outcome=ToolResult(message), typed=typed, runs=False)

    def marks_for(self, call: str) -> list[e.Event]:
        """What the user did to the recorded call, to show on the call that is given this result."""
        marks: list[e.Event] = [e.Rejected(call=call)] if self.rejected else []
        if self.approved_args is not None:
            marks.append(e.Edited(target=call, value=self.approved_args, part="arguments"))
        if self.typed and self.message:
            marks.append(e.Edited(target=call, value=self.message["content"], part="result"))
        return marks


@dataclass(eq=False, kw_only=True)
class RecordedDecision(RecordedPart):
    """An approval, a rejection or an edit of the tool call `call`."""

    request: ApprovalRequest
    answer: dict[str, Any]


@dataclass(eq=False, kw_only=True)
class RecordedQuestion(RecordedPart):
    """An interrupt. One that was left open while another was answered is asked again."""

    node: str
    value: Any
    answered: bool = False
    answer: Any = None


@dataclass(eq=False, kw_only=True)
class RecordedMemoryUse(RecordedPart):
    use: e.MemoryUsed


@dataclass(eq=False, kw_only=True)
class RecordedOutsideCall(RecordedPart):
    """An HTTP request that is not to a model, a retrieval or an embedding."""

    made: OutsideCall

    @property
    def sets_up(self) -> bool:
        """Whether it only sets a client up, as a sign-in does. Such a request is never a difference."""
        return isinstance(self.made, HttpRequest) and bool(self.made.start.set_up)

    @property
    def cancelled(self) -> bool:
        if not isinstance(request := self.made, HttpRequest):
            return False
        return request.failure.cause == "cancelled" if request.failure else not request.end


@dataclass
class RecordedTurn:
    """It has only the calls that a replay makes again, and so none from inside a tool that does not run."""

    turn: Turn
    rules: Rules
    first_state: Sequence[str] = ()
    requests: list[RecordedRequest] = field(default_factory=list)
    tool_calls: list[RecordedToolCall] = field(default_factory=list)
    outside_calls: list[RecordedOutsideCall] = field(default_factory=list)
    memories: list[RecordedMemoryUse] = field(default_factory=list)
    decisions: list[RecordedDecision] = field(default_factory=list)
    questions: list[RecordedQuestion] = field(default_factory=list)
    edited_texts: list[EditedText] = field(default_factory=list)
    edited_arguments: dict[str, Any] = field(default_factory=dict)  # by the id of the call
    edits_at_steps: list[e.Continued] = field(default_factory=list)

    @cached_property
    def paths(self) -> StepPaths:
        return StepPaths(self.turn.events)

    @cached_property
    def call_order(self) -> CallOrder:
        return CallOrder(self.turn.events)

    @cached_property
    def program_calls(self) -> list[ProgramCall]:
        """If the turn was watched: one for its start, and one for each time that it was resumed."""
        return list(program_calls(self.turn, self.first_state))

    @property
    def was_edited_by_its_program(self) -> bool:
        return any(call.channels for call in self.program_calls[1:])

    @cached_property
    def outside_kinds(self) -> set[type]:
        """The kinds of outside call that the recorder listened for, as far as the log tells: the older ones did not."""
        made = {type(call.start) for call in self.turn.outside_calls.values()}
        return made | {e.RetrievalStarted, e.EmbeddingStarted} if made or self.turn.labels else made

    @property
    def was_streamed(self) -> bool:
        """If not, a replay does not stream either, and so gives each reply just as it came."""
        return any(each.received and "application/json" not in each.received.content_type for each in self.requests)

    @property
    def lacks_replies(self) -> bool:
        """Version 1 kept the requests of a user's graph, but not the replies as they were received."""
        heard = (call for call in self.turn.model_calls.values() if call.original and not call.received)
        sent = {event.call for event in self.turn.events if isinstance(event, e.RequestSent) and event.url}
        return not self.rules.has_boundaries and any(call.call in sent for call in heard)

    def last_state(self) -> State:
        lines = self.first_state
        for event in self.turn.events:
            if isinstance(event, e.StateChanged) and not event.inside:
                lines = patch(lines, event.delta)
        return state_of(lines)

    def before(self, place: int) -> "RecordedTurn":
        """Only the requests, calls, decisions and edited texts that began before this event."""

        def early(parts: list[Any]) -> list[Any]:
            return [part for part in parts if part.place < place]

        requests, calls, decisions = early(self.requests), early(self.tool_calls), early(self.decisions)
        early_parts = replace(self, requests=requests, tool_calls=calls, decisions=decisions)
        edited = dict(self.edited_arguments)
        for decision in decisions:  # a call that has yet to run keeps the arguments that it was approved with
            if decision.answer["type"] == "edit" and all(each.call != decision.call for each in calls):
                edited.setdefault(decision.call, decision.answer["edited_action"]["args"])
        return replace(early_parts, edited_texts=early(self.edited_texts), edited_arguments=edited)

    def edits_of_calls(self) -> tuple[e.Edit, ...]:
        """The user's edits of tool arguments. The recorded replies keep the model's own."""
        replies = (request.reply.original or {} for request in self.requests if request.reply)
        return tuple(
            e.Edit(part="arguments", target=call["id"], value=self.edited_arguments[call["id"]], was=call["args"])
            for reply in replies
            for call in reply.get("tool_calls", [])
            if call["id"] in self.edited_arguments
        )
