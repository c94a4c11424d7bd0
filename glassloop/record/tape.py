"""What the hooks ask of a tape: the stand-in for all that is outside a graph, while a turn runs on its recording."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Protocol

from glassloop.log import events as e
from glassloop.log.events import Interrupt, MemoryUsed, ModelStarted, Raised, ToolStarted
from glassloop.log.outside_calls import Start
from glassloop.log.to_json import Message
from glassloop.log.turn_parts import Reply

REFUSED = "and was refused."  # how a turn's message ends, if it tried to connect while its tape was `offline`


@dataclass(frozen=True)
class Timing:
    """When a replayed call is to end."""

    rank: int | None = None  # in the order of ending, if other calls were under way at the same time
    cancelled: bool = False  # it never ended, so it waits to be cancelled again
    outlives_step: bool = False  # the step went on without it
    holds_others_up: bool = False  # its own thread made other calls before it ended, so that thread must not wait
    longest_wait: float = 0  # seconds


@dataclass(frozen=True)
class HttpReply:
    """A recorded reply, for any HTTP client. With a `failure` it broke off, or with no `status` it never came."""

    status: int
    content_type: str
    body: str
    base64: str = ""  # in place of `body`, if that is not text
    url: str = ""  # as in `HttpReceived`
    failure: e.HttpFailed | None = None
    timing: Timing = Timing()
    links: str = ""  # as in `HttpReceived`

    @classmethod
    def of(cls, end: e.ReplyReceived | e.HttpReceived | None, failure: e.HttpFailed | None = None) -> "HttpReply":
        match end:
            case e.HttpReceived(body=body):
                return cls(end.status, body.content_type, body.text, body.base64, end.url, failure, links=end.links)
            case e.ReplyReceived(is_binary=True):
                return cls(end.status, end.content_type, "", b64encode(end.data).decode(), "", failure)
            case e.ReplyReceived():
                return cls(end.status, end.content_type, end.text, "", "", failure)
        return cls(0, "", "", "", "", failure)

    @property
    def data(self) -> bytes:
        return b64decode(self.base64) if self.base64 else self.body.encode()

    @property
    def reason(self) -> str:
        return next((status.phrase for status in HTTPStatus if status == self.status), "")


Outcome = HttpReply | e.RetrievalFinished | e.EmbeddingFinished


@dataclass(frozen=True)
class ToolResult:
    """As in `ToolFinished`, unless the tool raised an `error`, or paused to ask."""

    message: Message
    returned: Any = None
    wrote: Any = None
    answers_used: int = 0
    error: Raised | None = None
    asks: Interrupt | None = None
    timing: Timing = Timing()


class Tape(Protocol):
    """The source of recorded outcomes, each asked for by the event that starts its call. None means: do it for real."""

    strict: bool  # it ends the turn rather than let anything be done for real
    offline: bool  # any connection that a user's graph tries ends the turn too

    @property
    def has_http_requests(self) -> bool:
        """False if its requests were rebuilt from messages, because their provider could not be heard."""

    def reply_to(self, call: ModelStarted, url: str, body: str) -> HttpReply | Reply | None:
        """Any client can take an `HttpReply`. A `Reply` is for our model boundary."""

    def result_of(self, call: ToolStarted) -> ToolResult | None: ...

    def has_result(self, name: str, args: Any) -> bool:
        """Whether a call to this tool would be kept from running for real. Nothing is used up."""

    def outcome_of(self, start: Start) -> Outcome | None:
        """Of an HTTP request that is not to a model, a retrieval or an embedding."""

    def memories_for(self, use: MemoryUsed) -> list[Any] | None:
        """What a read found, as in `MemoryUsed.found`. Unless this is None, the store is neither read nor written."""
