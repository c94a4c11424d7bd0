"""Every call to a built-in graph's model passes through here: it trims the request, retries, and repairs the reply.

`Boundary` is mixed into each provider's chat model (see `providers/`), so a graph gets an ordinary LangChain model.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import PrivateAttr

from glassloop.config.errors import ExplainedError
from glassloop.log.events import Notice, Repaired, Retrying, Trimmed
from glassloop.log.to_json import to_json
from glassloop.log.turn_parts import Reply
from glassloop.record.model_calls import ReplyFromTape, model_call
from glassloop.record.run_context import RunContext, call_id
from glassloop.record.spans import current_run

from .join_chunks import assemble
from .local import until_it_loops
from .prepare_history import acceptable, left_out, size_of, trim
from .provider_errors import Refused, TooLong, check_finish, explain, refusal_in
from .warm_up import queued
from .workarounds import (
    DROP_IMAGES,
    DROP_NEW_IMAGES,
    DROP_UNANSWERED,
    IN_MESSAGES,
    NOTE,
    Workaround,
    lasting,
    used_for,
    workarounds_for,
)

ROOM_FOR_HISTORY = 0.75  # of the context; the rest is for the reply, and for the error in our estimate


@dataclass
class Adjustments:
    """What a server's refusals have taught us. A reply notes them, so that later requests start from them."""

    context: int  # in tokens; 0 if not known
    workarounds: frozenset[Workaround]


class Boundary(BaseChatModel):
    _title: str = PrivateAttr("")
    _origin: str = PrivateAttr("")  # names the server and model; reasoning goes back only to where it came from
    _key_name: str = PrivateAttr("")
    _context: int = PrivateAttr(0)  # in tokens; 0 if not known
    _workarounds: frozenset[Workaround] = PrivateAttr(frozenset())  # those that this server is known to need

    def can_use(self, workaround: Workaround) -> bool:
        return workaround in IN_MESSAGES

    def send(
        self, messages: list[BaseMessage], workarounds: frozenset[Workaround], **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        """One request to the provider."""
        return self._stream(messages, **options)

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
        adjustments = self._adjustments_in(messages)
        try:
            chunks = self._ask_until_accepted(messages, adjustments, run_manager, stop=stop, **options)
        except ReplyFromTape as recorded:
            return _replay(recorded.reply, run_context, call)
        if names := left_out(messages, adjustments.workarounds):
            cure = "To ask about it, choose a model that can, and send it again."
            run_context.emit(Notice(text=f"{self._title} cannot read {', '.join(names)}, so that was left out. {cure}"))
        used_ids = {made["id"] or "" for m in messages if isinstance(m, AIMessage) for made in m.tool_calls}
        message, raw, repairs = assemble(chunks, used_ids)
        message.response_metadata["origin"] = self._origin
        if adjustments.context != self._context:
            message.response_metadata[self._context_note] = adjustments.context
        if adjustments.workarounds:
            message.response_metadata[NOTE] = sorted(workaround.name for workaround in adjustments.workarounds)
        if repairs:
            run_context.emit(Repaired(call=call, repairs=tuple(repairs), raw=raw))
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _adjustments_in(self, messages: list[BaseMessage]) -> Adjustments:
        note, origin = self._context_note, self._origin
        contexts = (message.response_metadata.get(note) for message in reversed(messages))
        noted = (used_for(message, origin) for message in reversed(messages))
        workarounds = self._workarounds | lasting(next(filter(None, noted), ()))
        return Adjustments(next(filter(None, contexts), self._context), workarounds)

    def _ask_until_accepted(
        self, messages: list[BaseMessage], adjustments: Adjustments, manager: CallbackManagerForLLMRun, **options: Any
    ) -> list[AIMessageChunk]:
        """After a refusal it changes `adjustments` and asks again, for as long as there is something to change."""
        run_context, call = current_run(), call_id(manager.run_id)
        tools_size, at_first = len(to_json(options.get("tools", ""))) // 4, adjustments.workarounds
        while True:
            room = int(adjustments.context * ROOM_FOR_HISTORY) - tools_size
            kept, dropped = trim(messages, room) if adjustments.context else (messages, 0)
            if dropped:
                run_context.emit(Trimmed(call=call, turns=dropped))
            attempt = partial(self._ask, kept, adjustments.workarounds, run_context, manager, **options)
            try:
                chunks = run_context.retry(call, attempt)
            except ExplainedError as error:
                if workaround := self._workaround_for(error, kept, adjustments.workarounds):
                    run_context.emit(Retrying(call=call, reason=workaround.shown))
                    adjustments.workarounds |= {workaround}
                elif isinstance(error, TooLong) and trim(kept, 0)[1]:
                    adjustments.context = (size_of(kept) + tools_size) * 3 // 4 + 1
                else:
                    raise
            else:
                self._workarounds |= lasting(adjustments.workarounds - at_first)
                return chunks

    def _workaround_for(
        self, error: ExplainedError, messages: list[BaseMessage], tried: frozenset[Workaround]
    ) -> Workaround | None:
        def sent_with(*more: Workaround) -> list[BaseMessage]:
            return acceptable(messages, self._origin, tried.union(more))

        def would_help(workaround: Workaround) -> bool:
            if workaround in tried or not self.can_use(workaround):
                return False
            if workaround is DROP_UNANSWERED and not isinstance(error, Refused):
                return False
            if workaround is DROP_NEW_IMAGES and sent_with(workaround) == sent_with(DROP_IMAGES):
                return False
            return workaround.lasts or sent_with(workaround) != sent_with()

        return next(filter(would_help, workarounds_for(refusal_in(error))), None)

    def _ask(
        self,
        history: list[BaseMessage],
        workarounds: frozenset[Workaround],
        run_context: RunContext,
        manager: CallbackManagerForLLMRun,
        **options: Any,
    ) -> list[AIMessageChunk]:
        def rebuilt() -> str:
            request = {"model": self._title, "messages": convert_to_openai_messages(messages), **options}
            return to_json({name: value for name, value in request.items() if value is not None})

        def wait_for_a_place() -> None:
            if self._origin == "local":  # only now, or a call that waits for a tape would hold up the one that fills it
                attempt.enter_context(queued(self._title, run_context))

        attempt, messages = ExitStack(), acceptable(history, self._origin, workarounds)
        if call := model_call(manager.run_id):
            attempt.enter_context(call.attempt(rebuilt, wait_for_a_place))
        chunks = []
        try:
            stream = self.send(messages, workarounds, **options)
            for chunk in until_it_loops(stream) if self._origin == "local" else stream:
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
            attempt.close()
        check_finish(chunks, self._title)
        return chunks


def _replay(reply: Reply, run_context: RunContext, call: str) -> ChatResult:
    assert reply.original
    if reply.repaired:
        run_context.emit(Repaired(call=call, repairs=reply.repaired.repairs, raw=reply.repaired.raw))
    message = AIMessage(**json.loads(to_json(reply.original)) | {"id": None})
    return ChatResult(generations=[ChatGeneration(message=message)])
