"""All that can happen in a turn. These are stored and exported, so a change here is a change of format.

An event's place in the turn's tree is its `step` and its `tool`: the id of that step's tool call inside which it
happened, if it was inside one. Version 1 had neither `tool` nor `graph`. `within` is the id of the retrieval or the
embedding that a call was made for, or of a model call whose own request was not heard, or `STORE`.
"""

import base64
import time
import zlib
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.frozen import Frozen

from .delta import Delta
from .shape import Shape
from .to_json import Message, whole_message
from .wire import event_stream

Outcome = Literal["answered", "failed", "stopped", "interrupted", "limit", "declined", "diverged"]
GraphStatus = Literal["done", "paused", "failed", "stopped"]
SetUp = Literal["", "sign-in", "vocabulary", "telemetry"]

LONGEST_REPLY = 200_000_000  # bytes, unpacked
STORE = "store"  # as `within`: a LangGraph store made the call, to index an item or to search


class Timed(Frozen):
    at: float = Field(default_factory=lambda: round(time.time(), 4))


class Raised(Frozen):
    """An exception, in enough detail for a replay to raise its like."""

    type: str  # with its module
    text: str
    shown: str = ""  # its `repr`
    args: tuple[Any, ...] = ()


# The turn


class Guard(Frozen):
    """What a turn of format 2 had to ask about. Nothing reads it now, and `ask --json` keeps its fields."""

    tools: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()


CallOutcome = Literal["ran", "failed", "unknown", "rejected", "unanswered", "not run"]
AskBefore = Literal["any call", "same arguments", "same call", "nothing"]


class EarlierCall(Frozen):
    """A tool call that a turn could repeat: one from another version or fork of its chat, or from its last attempt."""

    id: str
    name: str
    args: Any
    outcome: CallOutcome
    ask_before: AskBefore  # which new calls to that tool count as a repeat
    in_last_attempt: bool = False
    needed_approval: bool = False
    step: str = ""  # by id or by node: the step that made the call by itself, with no model's call in its input


AllowedRepeats = tuple[str, ...] | Literal["all"]  # the ids of calls


EditedPart = Literal["arguments", "result", "text", "channel"]


class Edit(Frozen):
    part: EditedPart
    target: str  # the id of a tool call or of a message, or a channel's name
    value: Any
    was: Any = None


class TurnStarted(Timed):
    kind: Literal["turn_started"] = "turn_started"
    question: str
    setup: AgentSetup
    retry: bool = False  # the question is already in the history
    holds_answers: bool = False
    attachments: tuple[dict[str, Any], ...] = ()  # content blocks that go to the model after the question
    guard: Guard = Guard()
    allowed_repeats: AllowedRepeats = ()  # on the fork form; a call that needed approval is still asked about
    kept_edits: tuple[Edit, ...] = ()  # the user's edits in the turn that this one replays
    closes_calls: bool = False  # it begins by answering the history's open tool calls with "outcome unknown"
    input: str = ""  # what a watched program gave its graph, for `log.program_call` to read
    fresh_memory: bool = False  # a watched graph began with nothing of the conversation's earlier turns


class RunLabelled(Timed):
    """What the caller's config said of a run. A turn that is resumed has several runs."""

    kind: Literal["run_labelled"] = "run_labelled"
    thread: str = ""
    run: str = ""
    name: str = ""  # `run_name`
    user: str = ""
    tags: tuple[str, ...] = ()
    metadata: dict[str, Any] = Field(default_factory=dict)
    configurable: dict[str, Any] = Field(default_factory=dict)  # only its plain values
    recursion_limit: int = 0  # if it set one


class Waiting(Timed):
    """Why nothing runs yet: a download, a model that loads, a queue. Empty text ends the wait."""

    kind: Literal["waiting"] = "waiting"
    text: str
    done: int = 0
    total: int = 0


class GraphBuilt(Timed):
    kind: Literal["graph_built"] = "graph_built"
    shape: Shape


class Notice(Timed):
    """Something that the user should know of this turn, such as a setting that was not applied."""

    kind: Literal["notice"] = "notice"
    text: str
    incomplete: bool = False  # it tells of a fault in the recorder, which may have missed something


class Interrupt(Frozen):
    id: str
    value: Any
    step: str = ""  # the innermost one that asked
    node: str = ""
    response_schema: dict[str, Any] | None = None
    earlier: tuple[EarlierCall, ...] = ()  # earlier calls of the tools that it asks about


class TurnPaused(Timed):
    kind: Literal["turn_paused"] = "turn_paused"
    interrupts: tuple[Interrupt, ...]


class Decided(Timed):
    """One of the several decisions that a pause waits for. The turn resumes when the last is in."""

    kind: Literal["decided"] = "decided"
    interrupt: str
    place: int  # among the interrupt's requests for approval
    answer: Any


class TurnResumed(Timed):
    kind: Literal["turn_resumed"] = "turn_resumed"
    answers: dict[str, Any]  # by the interrupt's id


class TurnEnded(Timed):
    kind: Literal["turn_ended"] = "turn_ended"
    outcome: Outcome
    message: str = ""
    step: str = ""  # the one that failed
    traceback: str = ""
    output: Any = None  # what a user's own graph gave, if that is data and not a reply
    answer: Message | None = None  # the last message of what a user's own graph gave
    removed: tuple[str, ...] = ()  # ids of the replies that reached its state and were taken out again
    withdrawn: bool = False  # the user stopped it, and the model will be told so; version 1 did not tell it
    withdrawn_after_text: bool = False  # the model is told even if it had begun to write; not so in format 2


# Steps. `step` is LangGraph's id for the task.


class GraphStarted(Timed):
    """A subgraph, or a graph that a tool runs. The turn's own graph has no such event, and its id is empty."""

    kind: Literal["graph_started"] = "graph_started"
    graph: str
    name: str
    node: str  # what the names of its nodes begin with
    step: str
    tool: str = ""


class GraphFinished(Timed):
    kind: Literal["graph_finished"] = "graph_finished"
    graph: str
    status: GraphStatus = "done"


class StepStarted(Timed):
    kind: Literal["step_started"] = "step_started"
    step: str
    node: str
    parent: str = ""  # the step whose subgraph this one is in
    graph: str = ""
    caller: str = ""  # the step that called this task of the Functional API


class StepInput(Timed):
    """Of a step that is held or has failed, if its input is not the state: that of a `Send`, or of a task."""

    kind: Literal["step_input"] = "step_input"
    step: str
    input: Any


class StepRetried(Timed):
    kind: Literal["step_retried"] = "step_retried"
    step: str
    reason: str


class Routed(Timed):
    kind: Literal["routed"] = "routed"
    step: str
    router: str
    returned: tuple[str, ...]


class KeysDropped(Timed):
    """A node returned keys that its graph's state does not have."""

    kind: Literal["keys_dropped"] = "keys_dropped"
    step: str
    keys: tuple[str, ...]
    state_keys: tuple[str, ...]


class StepFinished(Timed):
    kind: Literal["step_finished"] = "step_finished"
    step: str
    status: Literal["done", "paused", "failed"] = "done"
    writes: Any = None
    cached: bool = False
    error: str = ""


class StateChanged(Timed):
    kind: Literal["state_changed"] = "state_changed"
    delta: Delta  # from the latest state of `base`
    base: str = ""  # a subgraph of this turn; if empty, the conversation's top-level state
    inside: str = ""  # the step whose subgraph has this state
    graph: str = ""
    seed: bool = False  # what the turn starts from
    revised: tuple[str, ...] = ()  # ids of the messages that changed, and so are not new


class Noted(Timed):
    """A custom event, from a node or from middleware."""

    kind: Literal["noted"] = "noted"
    step: str
    name: str
    data: Any = None
    tool: str = ""


class MemoryUsed(Timed):
    """A read of a LangGraph store, or a write to it."""

    kind: Literal["memory_used"] = "memory_used"
    step: str
    tool: str = ""
    action: Literal["get", "search", "list", "put", "delete"]
    namespace: tuple[str, ...] = ()
    key: str = ""
    value: Any = None  # the value that a put stored
    query: dict[str, Any] = Field(default_factory=dict)  # the other arguments of a search or a list
    found: list[Any] = Field(default_factory=list)  # items, or namespaces


# Model calls


class ModelStarted(Timed):
    kind: Literal["model_started"] = "model_started"
    call: str
    step: str
    hidden: bool = False  # tagged `nostream`, so it is no part of the chat
    tool: str = ""
    structured: bool = False  # its reply is data, even if that comes as a tool call
    embedding: bool = False
    within: str = ""
    lane: tuple[int, ...] = ()  # which of the step's threads made the call


class Trimmed(Timed):
    kind: Literal["trimmed"] = "trimmed"
    call: str
    turns: int


class RequestSent(Timed):
    kind: Literal["request_sent"] = "request_sent"
    call: str
    delta: Delta  # from the conversation's previous request
    url: str = ""  # empty if the body could not be captured, and is rebuilt
    replayed: bool = False  # answered from a recording, so never sent


class ReplyReceived(Timed):
    """The HTTP reply to the call's last request."""

    kind: Literal["reply_received"] = "reply_received"
    call: str
    status: int
    content_type: str
    body: str  # compressed with zlib, in base64
    tokens: tuple[int, int] | None = None  # read and written, if the server counted them

    @classmethod
    def of(
        cls, call: str, status: int, content_type: str, data: str | bytes, usage: dict[str, Any] | None
    ) -> "ReplyReceived":
        body = base64.b64encode(zlib.compress(data.encode() if isinstance(data, str) else data)).decode()
        tokens = (usage["input_tokens"], usage["output_tokens"]) if usage else None
        return cls(call=call, status=status, content_type=content_type, body=body, tokens=tokens)

    @property
    def data(self) -> bytes:
        """Empty if the body is damaged."""
        try:
            return zlib.decompressobj().decompress(base64.b64decode(self.body), LONGEST_REPLY)
        except (ValueError, zlib.error):
            return b""

    @property
    def is_binary(self) -> bool:
        return self.content_type.startswith(event_stream.CONTENT_TYPE)

    @property
    def text(self) -> str:
        """A binary stream is given as one line of JSON for each chunk."""
        return event_stream.as_lines(self.data) if self.is_binary else self.data.decode(errors="replace")


class Token(Timed):
    kind: Literal["token"] = "token"
    call: str
    text: str = ""
    reasoning: str = ""


class Repaired(Timed):
    kind: Literal["repaired"] = "repaired"
    call: str
    repairs: tuple[str, ...]
    raw: Message


class ModelReplied(Timed):
    kind: Literal["model_replied"] = "model_replied"
    call: str
    message: Annotated[Message, AfterValidator(whole_message)]  # format 2 kept a streamed one as a chunk
    first_token: float | None = None
    repeats_tokens: bool = False  # its usage is that of another call, whose reply it passes on


class ModelCutOff(Timed):
    kind: Literal["model_cut_off"] = "model_cut_off"
    call: str
    reason: str = ""
    text: str = ""
    reasoning: str = ""
    raised: Raised | None = None  # if no request of the call was heard


class Retrying(Timed):
    """An attempt at a model call or a tool call met a fault that may pass."""

    kind: Literal["retrying"] = "retrying"
    call: str
    reason: str
    wait: float = 0  # 0 after the last attempt


# Tool calls


SideEffect = Literal["file", "process", "connection"]  # a tool wrote, started or made one


class ToolStarted(Timed):
    kind: Literal["tool_started"] = "tool_started"
    call: str
    step: str
    name: str
    args: Any
    tool: str = ""
    inferred: bool = False  # from a result that a step wrote, so `args` are only what the model asked for
    lane: tuple[int, ...] = ()  # as in `ModelStarted`
    source: str = ""  # a fingerprint of the tool's code, if that is in the user's files


class ToolFinished(Timed):
    kind: Literal["tool_finished"] = "tool_finished"
    call: str
    message: Message
    cut_from: int = 0  # the result's length, if it was cut
    replayed: bool = False
    step: str = ""
    returned: Any = None  # if that was not the message itself but a `Command` or a plain value, in a form for replay
    wrote: Any = None  # what it wrote straight to the graph's channels, in the same form
    answers_used: int = 0  # how many answers its calls to `interrupt` returned
    side_effects: tuple[SideEffect, ...] | None = None  # None if it was not watched for them


class ToolPaused(Timed):
    """It called `interrupt`. When the turn goes on, it starts again from its first line."""

    kind: Literal["tool_paused"] = "tool_paused"
    call: str
    step: str


class ToolCrashed(Timed):
    kind: Literal["tool_crashed"] = "tool_crashed"
    call: str
    error: str
    step: str = ""
    raised: Raised | None = None
    wrote: Any = None  # this and the next two are as in `ToolFinished`
    answers_used: int = 0
    side_effects: tuple[SideEffect, ...] | None = None


class Rejected(Timed):
    """A replayed call that the user rejected in the recording."""

    kind: Literal["rejected"] = "rejected"
    call: str


# HTTP requests that are not to a model, retrievals and embeddings. `call` joins a start to its end.


class Body(Frozen):
    """The body of a request or a reply. A large one has only its size and its hash."""

    content_type: str = ""
    size: int = 0  # in bytes
    text: str = ""  # if it is UTF-8
    base64: str = ""  # if it is not
    sha256: str = ""  # if it was too large to keep
    unread: bool = False  # an upload from a stream or a file, or a reply that the program did not read to its end


class HttpSent(Timed):
    kind: Literal["http_sent"] = "http_sent"
    call: str
    step: str
    tool: str = ""
    within: str = ""
    method: str
    url: str
    body: Body = Body()
    set_up: SetUp = ""  # why it was made, if it is no work of the graph's
    lane: tuple[int, ...] = ()  # as in `ModelStarted`
    replayed: bool = False


class HttpReceived(Timed):
    kind: Literal["http_received"] = "http_received"
    call: str
    status: int
    body: Body = Body()
    url: str = ""  # its Location, or where the redirects that aiohttp followed led
    links: str = ""  # its Link header, which has the address of the next page


class HttpFailed(Timed):
    """A request, to a model or not, got no reply. After a reply's own event, it means that the reply broke off."""

    kind: Literal["http_failed"] = "http_failed"
    call: str
    cause: Literal["timeout", "connection", "cancelled", "other"]
    raised: Raised


class RetrievalStarted(Timed):
    """A call to a retriever, or a search of a vector store."""

    kind: Literal["retrieval_started"] = "retrieval_started"
    call: str
    step: str
    tool: str = ""
    within: str = ""
    name: str  # of the class
    method: str = ""  # of a vector store
    query: str  # empty in a search by vector
    options: dict[str, Any] = Field(default_factory=dict)  # such as `k` and `filter`


class FoundDocument(Frozen):
    text: str
    id: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    score: float | None = None  # if the search gave one beside the document


class RetrievalFinished(Timed):
    kind: Literal["retrieval_finished"] = "retrieval_finished"
    call: str
    documents: tuple[FoundDocument, ...] = ()  # the best first
    raised: Raised | None = None
    unheard: bool = False  # it got them by a way that the recorder cannot hear, so a replay gives this result
    replayed: bool = False


class EmbeddingStarted(Timed):
    """A call to a LangChain `Embeddings`. Its requests to a provider are model calls within it."""

    kind: Literal["embedding_started"] = "embedding_started"
    call: str
    step: str
    tool: str = ""
    within: str = ""
    name: str  # of the class
    model: str = ""
    texts: tuple[str, ...]
    options: dict[str, Any] = Field(default_factory=dict)  # such as `dimensions`


class EmbeddingFinished(Timed):
    kind: Literal["embedding_finished"] = "embedding_finished"
    call: str
    dimensions: int = 0
    vectors: str = ""  # if it is unheard: all their numbers as doubles, compressed with zlib, in base64
    raised: Raised | None = None
    unheard: bool = False  # as in `RetrievalFinished`
    replayed: bool = False


# The debugger


class Held(Timed):
    kind: Literal["held"] = "held"
    step: str
    briefly: bool = False  # slow motion, which goes on by itself
    calls: tuple[str, ...] = ()  # the calls that may be repeats, or the step itself if it makes its own
    earlier: tuple[EarlierCall, ...] = ()  # what they would repeat


class Continued(Timed):
    """The user lets held steps run, with these edits. It is stored before the graph hears of it."""

    kind: Literal["continued"] = "continued"
    steps: tuple[str, ...]
    edits: tuple[Edit, ...] = ()


class Edited(Timed):
    kind: Literal["edited"] = "edited"
    target: str  # as in `Edit`
    value: Any
    part: EditedPart | None = None  # version 1 did not say


class EditRefused(Timed):
    kind: Literal["edit_refused"] = "edit_refused"
    reason: str
    withdrawn: bool = False  # the edits had been stored, and no longer stand


class Released(Timed):
    kind: Literal["released"] = "released"
    step: str


Event = Annotated[
    TurnStarted
    | RunLabelled
    | Waiting
    | GraphBuilt
    | Notice
    | TurnPaused
    | Decided
    | TurnResumed
    | TurnEnded
    | GraphStarted
    | GraphFinished
    | StepStarted
    | StepInput
    | StepRetried
    | Routed
    | KeysDropped
    | StepFinished
    | StateChanged
    | Noted
    | MemoryUsed
    | ModelStarted
    | Trimmed
    | RequestSent
    | ReplyReceived
    | Token
    | Repaired
    | ModelReplied
    | ModelCutOff
    | Retrying
    | ToolStarted
    | ToolFinished
    | ToolPaused
    | ToolCrashed
    | Rejected
    | HttpSent
    | HttpReceived
    | HttpFailed
    | RetrievalStarted
    | RetrievalFinished
    | EmbeddingStarted
    | EmbeddingFinished
    | Held
    | Continued
    | Edited
    | EditRefused
    | Released,
    Field(discriminator="kind"),
]

FLEETING = (Token, Waiting)  # shown, but never stored


@cache
def _reader() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def parse_event(text: str | bytes) -> Event:
    return _reader().validate_json(text)
