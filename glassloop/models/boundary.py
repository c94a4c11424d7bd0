"""A mixin for a provider's chat model: it trims the request, retries, and repairs the reply.

It is a mixin because a model that wraps another would report every token twice.
"""

import json
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import PrivateAttr

from glassloop.log.delta import pieces_of
from glassloop.log.events import Repaired, RequestSent, Trimmed
from glassloop.log.parts import Reply
from glassloop.log.to_json import to_json
from glassloop.record.run_context import RunContext, call_id, current_run

from .assemble import assemble
from .outgoing import acceptable, size_of, trim
from .provider_errors import TooLong, explain
from .warm_up import queued

if TYPE_CHECKING:
    from httpx2 import Request

ROOM_FOR_HISTORY = 0.75  # of the context; the rest is for the reply, and for the error in our estimate

_on_request: ContextVar[Callable[[str, str], None]] = ContextVar("on_request")


def capture_request(request: "Request") -> None:
    """The HTTP client's hook. It sees the very bytes that are sent, and none of the headers."""
    if report := _on_request.get(None):
        report(request.content.decode(), str(request.url.copy_with(userinfo=b"", query=None)))


class _Recorded(BaseException):
    """Carries a recorded reply out of the HTTP hook, past the client's own error handling."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Boundary(BaseChatModel):
    _title: str = PrivateAttr("")
    _origin: str = PrivateAttr("")  # who replies; reasoning goes back only to where it came from
    _key_name: str = PrivateAttr("")
    _context: int = PrivateAttr(0)  # 0 until known
    _captured: bool = PrivateAttr(False)  # whether `capture_request` is hooked in

    @property
    def _context_note(self) -> str:
        return f"context found for {self._title} (given as {self._context})"

    def _should_stream(self, **_: Any) -> bool:
        return False  # `_generate` does the streaming, so that it sees the whole reply before LangChain does

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **options: Any,
    ) -> ChatResult:
        assert run_manager
        run_context, call = current_run(), call_id(run_manager.run_id)
        if not options.get("tools"):
            options.pop("tools", None)  # providers refuse an empty list
        try:
            chunks, context = self._ask_within_context(messages, run_context, run_manager, stop=stop, **options)
        except _Recorded as recorded:
            return _replay(recorded.reply, run_context, call)
        used_ids = {made["id"] or "" for m in messages if isinstance(m, AIMessage) for made in m.tool_calls}
        message, raw, repairs = assemble(chunks, used_ids)
        message.response_metadata["origin"] = self._origin
        if context != self._context:
            message.response_metadata[self._context_note] = context
        if repairs:
            run_context.emit(Repaired(call=call, repairs=tuple(repairs), raw=raw))
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _ask_within_context(
        self, messages: list[BaseMessage], run_context: RunContext, manager: CallbackManagerForLLMRun, **options: Any
    ) -> tuple[list[AIMessageChunk], int]:
        """Also gives the context's size. Where a refusal showed it, the reply notes it for the requests that follow."""
        call, tools_size = call_id(manager.run_id), len(to_json(options.get("tools", ""))) // 4
        notes = (message.response_metadata.get(self._context_note) for message in reversed(messages))
        context = next(filter(None, notes), self._context)
        while True:
            kept, dropped = trim(messages, int(context * ROOM_FOR_HISTORY) - tools_size) if context else (messages, 0)
            if dropped:
                run_context.emit(Trimmed(call=call, turns=dropped))
            try:
                attempt = partial(self._ask, acceptable(kept, self._origin), run_context, manager, **options)
                return run_context.retry(call, attempt), context
            except TooLong:
                if not trim(kept, 0)[1]:
                    raise
                context = (size_of(kept) + tools_size) * 3 // 4 + 1

    def _ask(
        self, messages: list[BaseMessage], run_context: RunContext, manager: CallbackManagerForLLMRun, **options: Any
    ) -> list[AIMessageChunk]:
        def report(body: str, url: str) -> None:
            reply = None
            try:
                reply = run_context.tape and run_context.tape.reply_to(body, hidden="nostream" in manager.tags)
            finally:  # a request that a strict tape refuses is the very one to look at
                call = call_id(manager.run_id)
                run_context.emit(RequestSent(call=call, delta=pieces_of(body), url=url, replayed=bool(reply)))
            if reply:
                raise _Recorded(reply)
            if self._origin == "local":  # only now, or a call that waits for a tape would hold up the one that fills it
                place.enter_context(queued(self._title, run_context))

        place = ExitStack()
        if not self._captured:
            rebuilt = {"model": self._title, "messages": convert_to_openai_messages(messages), **options}
            report(to_json({name: value for name, value in rebuilt.items() if value is not None}), "")
        listening = _on_request.set(report)
        chunks = []
        try:
            for chunk in self._stream(messages, **options):
                assert isinstance(chunk.message, AIMessageChunk)
                chunk.message.response_metadata |= chunk.generation_info or {}
                chunks.append(chunk.message)
                manager.on_llm_new_token(chunk.text, chunk=chunk)
        except (json.JSONDecodeError, UnicodeDecodeError):
            pass  # the connection closed in the middle of a chunk; what came before still counts
        except Exception as error:
            if (explained := explain(error, self._title, self._key_name)) is error:
                raise
            raise explained from error
        finally:
            _on_request.reset(listening)
            place.close()
        return chunks


def _replay(reply: Reply, run_context: RunContext, call: str) -> ChatResult:
    assert reply.original
    if reply.repaired:
        run_context.emit(Repaired(call=call, repairs=reply.repaired.repairs, raw=reply.repaired.raw))
    message = AIMessage(**json.loads(to_json(reply.original)) | {"id": None})
    return ChatResult(generations=[ChatGeneration(message=message)])
