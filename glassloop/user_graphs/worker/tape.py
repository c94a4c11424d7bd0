"""The worker's end of a tape. The recording stays with Glassloop, which is asked for each reply, result and memory."""

from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from glassloop.log.events import (
    EmbeddingFinished,
    HttpSent,
    MemoryUsed,
    ModelStarted,
    RetrievalFinished,
    RetrievalStarted,
    ToolStarted,
)
from glassloop.log.outside_calls import Start
from glassloop.record import block_network, non_http_models
from glassloop.record.run_context import Halt
from glassloop.record.tape import HttpReply, Outcome, ToolResult
from glassloop.user_graphs.protocol import CallStarted, TapeMethod, TapeTraits

from .link import Link

_TOOL_RESULT, _HTTP_REPLY = TypeAdapter(ToolResult), TypeAdapter(HttpReply)


class LinkedTape:
    def __init__(self, link: Link, request: int, traits: TapeTraits) -> None:
        self._link, self._request = link, request
        self.when_refused: Callable[[], None] = lambda: None
        self.strict, self.offline, self.has_http_requests = traits.strict, traits.offline, traits.has_http_requests
        block_network.listen()
        non_http_models.listen()

    def reply_to(self, call: ModelStarted, url: str, body: str) -> HttpReply | None:
        reply = self._ask("reply_to", call, url, body)
        return _HTTP_REPLY.validate_python(reply) if reply else None

    def result_of(self, call: ToolStarted) -> ToolResult | None:
        result = self._ask("result_of", call)
        return _TOOL_RESULT.validate_python(result) if result else None

    def has_result(self, name: str, args: Any) -> bool:
        """The gate asks this, and it is not in the worker. Only of a strict tape is it known here."""
        return self.strict

    def outcome_of(self, start: Start) -> Outcome | None:
        outcome = self._ask("outcome_of", start)
        if not outcome:
            return None
        if isinstance(start, HttpSent):
            return _HTTP_REPLY.validate_python(outcome)
        return (RetrievalFinished if isinstance(start, RetrievalStarted) else EmbeddingFinished).model_validate(outcome)

    def memories_for(self, use: MemoryUsed) -> list[Any]:
        return list(self._ask("memories_for", use))

    def _ask(self, method: TapeMethod, started: CallStarted, *more: str) -> Any:
        try:
            return self._link.ask_tape(self._request, method, started, *more)
        except Halt:
            self.when_refused()
            raise
