"""What a turn is made of: steps, model calls, tool calls, and the graphs that run inside those."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .events import HttpFailed, MemoryUsed, Noted, Repaired, ReplyReceived, Retrying, Routed, StepInput
from .outside_calls import OutsideCall
from .to_json import Message, reasoning_of, text_of

CallStatus = Literal["asked", "running", "paused", "success", "error", "crashed", "unknown", "not run"]


@dataclass(frozen=True)
class ToolRun:
    """A run of a tool that another run of the same call has followed."""

    args: Any
    status: CallStatus
    result: str
    seconds: float


@dataclass
class ToolCall:
    id: str
    name: str
    args: Any
    status: CallStatus = "asked"
    started: float = 0
    ended: float = 0
    message: Message | None = None
    error: str = ""  # a bug's text, which the model never sees
    retries: list[Retrying] = field(default_factory=list)
    cut_from: int = 0
    replayed: bool = False
    edited: bool = False  # its arguments
    result_edited: bool = False
    rejected: bool = False  # The user rejected it, and the model gets that as an error.
    children: list["Reply | ToolCall | GraphRun"] = field(default_factory=list)  # what ran inside it
    memories: list[MemoryUsed] = field(default_factory=list)
    outside_calls: list[OutsideCall] = field(default_factory=list)  # its own, each with those inside it
    same_before: "ToolCall | None" = field(default=None, repr=False, compare=False)  # the same call, just before it
    times_in_a_row: int = 1  # how many times in a row this call gave this result
    earlier_runs: tuple[ToolRun, ...] = ()  # as when its node was resumed. The other fields are of the latest run.

    @property
    def result(self) -> str:
        text = text_of(self.message["content"]) if self.message else self.error
        # After an edited approval, LangChain puts a note for the model before the tool's own words.
        return text.split("\n\nTool response:\n", 1)[-1] if self.edited else text

    def start(self, at: float) -> None:
        """Our tool boundary starts a call again for each attempt, and those are its `retries`."""
        if self.started and self.status != "running":
            run = ToolRun(self.args, self.status, self.result, max(0, self.ended - self.started))
            self.earlier_runs += (run,)
            self.started, self.ended, self.message, self.error = at, 0, None, ""
        self.status, self.started = "running", self.started or at

    def pause(self, at: float) -> None:
        if self.status == "running":
            self.status, self.ended = "paused", at

    def answer(self, message: Message) -> None:
        self.message = message
        self.status = "error" if message.get("status") == "error" else "success"
        if self.same_before and self.same_before.message and self.same_before.result == self.result:
            self.times_in_a_row = self.same_before.times_in_a_row + 1


@dataclass
class Reply:
    """A model call. An AI message that a node wrote by itself is a reply too, with no `call`."""

    call: str = ""
    hidden: bool = False
    started: float = 0
    first_token: float = 0
    ended: float = 0
    text: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    message: Message | None = None
    original: Message | None = None  # as the model boundary gave it, before any middleware or edit
    in_state: bool = False
    repaired: Repaired | None = None
    retries: list[Retrying] = field(default_factory=list)
    trimmed: int = 0
    cut_off: str | None = None  # the reason, which is empty for a stop
    replayed: bool = False
    step: str = ""
    in_tool: bool = False  # made by a tool or its sub-agent, so it is no part of the chat
    structured: bool = False
    embedding: bool = False
    repeats_tokens: bool = False
    received: list[ReplyReceived] = field(default_factory=list)  # one for each attempt that the server answered
    failures: list[HttpFailed] = field(default_factory=list)  # one for each that got no reply, or only a part of one
    within: str = ""

    @property
    def tokens(self) -> tuple[int, int]:
        """The server's own count where we heard it, for attempts that failed too."""
        if counts := [reply.tokens for reply in self.received if reply.tokens]:
            return sum(read for read, _ in counts), sum(written for _, written in counts)
        usage = {} if self.repeats_tokens else (self.original or {}).get("usage_metadata") or {}
        return int(usage.get("input_tokens") or 0), int(usage.get("output_tokens") or 0)

    @property
    def streamed_without_usage(self) -> bool:
        streamed = any(reply.status == 200 and "event-stream" in reply.content_type for reply in self.received)
        return streamed and self.original is not None and not any(self.tokens)

    def hold(self, message: Message) -> None:
        self.message = message
        self.text = text_of(message["content"])
        self.reasoning = reasoning_of(message["content"], message.get("additional_kwargs", {}))


@dataclass
class GraphRun:
    """A subgraph, or a sub-agent that a tool ran."""

    id: str
    name: str
    step: str
    in_tool: bool  # at any depth
    started: float
    ended: float = 0
    status: Literal["active", "done", "paused", "failed", "stopped"] = "active"
    children: list["Step"] = field(default_factory=list)


@dataclass
class Step:
    id: str
    node: str
    parent: str
    started: float
    ended: float = 0
    status: Literal["active", "held", "done", "paused", "failed", "stopped"] = "active"
    beside: list[str] = field(default_factory=list)  # the steps that run in parallel, this one included
    came_by: list[tuple[str, str]] = field(default_factory=list)  # edges
    graph: str = ""
    caller: str = ""
    input: StepInput | None = None
    children: list["Reply | ToolCall | GraphRun | Step"] = field(default_factory=list)  # what ran directly in it
    replies: list[Reply] = field(default_factory=list)  # this and the next three lists have those inside its tools too
    memories: list[MemoryUsed] = field(default_factory=list)
    tool_calls: list[ToolCall] = field(default_factory=list)
    outside_calls: list[OutsideCall] = field(default_factory=list)  # as in `ToolCall`, so without those of its tools
    notes: list[Noted] = field(default_factory=list)
    routes: list[Routed] = field(default_factory=list)
    retries: list[str] = field(default_factory=list)
    decided: list[tuple[str, str]] = field(default_factory=list)  # for each call that it asked about: decision, tool
    writes: Any = None
    cached: bool = False
    error: str = ""

    @property
    def open(self) -> bool:
        return self.status in ("active", "held", "paused")

    @property
    def tokens(self) -> tuple[int, int]:
        return sum(reply.tokens[0] for reply in self.replies), sum(reply.tokens[1] for reply in self.replies)
