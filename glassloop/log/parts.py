"""What a turn is made of: steps, model calls and tool calls."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .events import Noted, Repaired, Retrying, Routed
from .to_json import Message, reasoning_of, text_of


@dataclass
class ToolCall:
    id: str
    name: str
    args: Any
    status: Literal["asked", "running", "success", "error", "crashed", "unknown", "not run"] = "asked"
    started: float = 0
    ended: float = 0
    message: Message | None = None
    error: str = ""  # a bug's text, which the model never sees
    retries: list[Retrying] = field(default_factory=list)
    cut_from: int = 0
    replayed: bool = False
    edited: bool = False  # its arguments
    result_edited: bool = False
    rejected: bool = False  # by the user; the model gets that as an error

    @property
    def result(self) -> str:
        text = text_of(self.message["content"]) if self.message else self.error
        # After an edited approval, LangChain puts a note for the model before the tool's own words.
        return text.split("\n\nTool response:\n", 1)[-1] if self.edited else text

    def answer(self, message: Message) -> None:
        self.message = message
        self.status = "error" if message.get("status") == "error" else "success"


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

    @property
    def tokens(self) -> tuple[int, int]:
        usage = (self.original or {}).get("usage_metadata") or {}
        return int(usage.get("input_tokens") or 0), int(usage.get("output_tokens") or 0)

    def hold(self, message: Message) -> None:
        self.message = message
        self.text = text_of(message["content"])
        self.reasoning = reasoning_of(message["content"], message.get("additional_kwargs", {}))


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
    replies: list[Reply] = field(default_factory=list)
    tool_calls: list[ToolCall] = field(default_factory=list)
    notes: list[Noted] = field(default_factory=list)
    routes: list[Routed] = field(default_factory=list)
    retries: list[str] = field(default_factory=list)
    writes: Any = None
    cached: bool = False
    error: str = ""

    @property
    def open(self) -> bool:
        return self.status in ("active", "held", "paused")

    @property
    def tokens(self) -> tuple[int, int]:
        return sum(reply.tokens[0] for reply in self.replies), sum(reply.tokens[1] for reply in self.replies)
