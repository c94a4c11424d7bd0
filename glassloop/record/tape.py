"""What the hooks ask of a tape: the stand-in for all that is outside a graph, while a turn runs on its recording."""

from dataclasses import dataclass
from typing import Any, Protocol

from glassloop.log.events import Interrupt, MemoryUsed, ModelStarted, Raised, ToolStarted
from glassloop.log.parts import Reply
from glassloop.log.to_json import Message


@dataclass(frozen=True)
class HttpReply:
    status: int
    content_type: str
    body: str


@dataclass(frozen=True)
class ToolResult:
    """As in `ToolFinished`, unless the tool raised an `error`, or paused to ask."""

    message: Message
    returned: Any = None
    wrote: Any = None
    answers_used: int = 0
    error: Raised | None = None
    asks: Interrupt | None = None


class Tape(Protocol):
    """A hook gives it the event that starts a call, and gets the recorded outcome. None means: do it for real."""

    strict: bool  # it ends the turn rather than let anything be done for real
    offline: bool  # and so does any connection that a user's graph tries

    @property
    def has_http_requests(self) -> bool:
        """False if its requests were rebuilt from messages, because their provider could not be heard."""

    def reply_to(self, call: ModelStarted, url: str, body: str) -> HttpReply | Reply | None:
        """Any client can take an `HttpReply`. A `Reply` is for our model boundary, or for a rebuilt request."""

    def result_of(self, call: ToolStarted) -> ToolResult | None: ...

    def memories_for(self, use: MemoryUsed) -> list[Any] | None:
        """What a read found, as in `MemoryUsed.found`. Unless this is None, the store is neither read nor written."""
