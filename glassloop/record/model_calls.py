"""A model call, and the LangChain callback that hears it. `http/model_exchange.py` hears its requests."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, LLMResult
from langchain_core.tracers.context import register_configure_hook
from langgraph.constants import TAG_NOSTREAM

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import NAME_OF_A_KEY
from glassloop.log import events as e
from glassloop.log.delta import pieces_of
from glassloop.log.to_json import Message, jsonable, reasoning_of, to_json, valid_text
from glassloop.log.turn_parts import Reply

from .base_recorder import OpenExchange
from .kept_values import kept_error
from .patching import Function
from .run_context import call_id
from .spans import Span, current_span
from .tape import HttpReply

NO_REPLY: Message = {"type": "ai", "content": ""}

_started: ContextVar[tuple["ModelCall", ...]] = ContextVar("model_calls", default=())  # the innermost first


class ReplyFromTape(BaseException):
    """Carries a tape's finished message to our model boundary, past the HTTP client's own error handling."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class ModelCall:
    """One call to a model, with every request that is sent for it."""

    def __init__(self, span: Span, call: str, hidden: bool, structured: bool = False, embedding: bool = False) -> None:
        self.span, self.run, self.id, self.hidden = span, span.run, call, hidden
        self.rebuild: Callable[[], str] | None = None  # gives a stand-in for a request that we could not hear
        self.before_sending: Callable[[], object] | None = None
        self.exchange: OpenExchange | None = None  # the latest
        self.ended = self.reported = self.reported_early = self.wraps_another = False
        if not embedding:
            span.recorder.count_model_call()
        kinds: dict[str, Any] = {"hidden": hidden, "structured": structured, "embedding": embedding}
        place: dict[str, Any] = {
            "step": span.step,
            "tool": span.tool,
            "within": span.within,
            "lane": span.lanes.current,
        }
        self.started = e.ModelStarted(call=call, **place, **kinds)
        self.run.emit(self.started)

    @property
    def can_send(self) -> bool:
        return not self.ended and (not self.exchange or self.exchange.closed)

    def request(self, url: str, body: str) -> HttpReply | None:
        """Records the request, and gives the tape's reply to it if there is one."""
        if self.reported_early:
            self.reported_early = False
            return None
        self.reported, recorded = True, None
        try:
            recorded = self.run.tape.reply_to(self.started, url, body) if self.run.tape else None
        finally:  # a request that a strict tape refuses is the very one to look at
            self.run.emit(e.RequestSent(call=self.id, delta=pieces_of(body), url=url, replayed=bool(recorded)))
        if isinstance(recorded, Reply):
            raise ReplyFromTape(recorded)
        return recorded

    @contextmanager
    def attempt(self, rebuild: Callable[[], str], before_sending: Callable[[], object]) -> Iterator[None]:
        """For our model boundary, which makes its own attempts and knows best what it sends."""
        self.rebuild, self.before_sending, self.reported_early = rebuild, before_sending, False
        if self.run.tape and not self.run.tape.has_http_requests:  # so only a rebuilt request can match
            self.request("", self._rebuilt_request())
            before_sending()
            self.reported_early, self.before_sending = True, None
        try:
            yield
        finally:
            if self.exchange:
                self.exchange.close()

    def recorded_reply(self) -> HttpReply | None:
        """For a model that sends no request that we can hear. Its body is the message, as JSON."""
        tape = self.run.tape
        if not (tape and self.rebuild) or tape.has_http_requests:
            return None
        if not isinstance(recorded := tape.reply_to(self.started, "", body := self._rebuilt_request()), HttpReply):
            return None
        self.reported = True
        self.run.emit(e.RequestSent(call=self.id, delta=pieces_of(body), replayed=True))
        return recorded

    def report_unheard_request(self) -> None:
        if not self.reported and self.rebuild:
            self.reported = True
            self.run.record(e.RequestSent(call=self.id, delta=pieces_of(self._rebuilt_request())))

    def _rebuilt_request(self) -> str:
        assert self.rebuild
        return self.span.keys.hide(self.rebuild())

    def reply(self, message: Message) -> None:
        # A model that hands on to another, and LangChain's cache, repeat tokens that were counted before.
        from_cache = message.get("usage_metadata", {}).get("total_cost") == 0
        repeats = not self.exchange and (self.wraps_another or from_cache)
        self._end(e.ModelReplied(call=self.id, message=message, repeats_tokens=repeats))

    def fail(self, error: BaseException | str) -> None:
        if isinstance(error, str | ExplainedError):
            reason = str(error)
        elif isinstance(error, Exception):
            reason = summary(error, self.span.keys.hide)
        else:
            reason = ""  # it was stopped, or cancelled
        is_its_own = not (self.exchange or self.wraps_another)
        raised = kept_error(error) if isinstance(error, Exception) and is_its_own else None
        self._end(e.ModelCutOff(call=self.id, reason=valid_text(reason), raised=raised))

    def _end(self, event: e.ModelReplied | e.ModelCutOff) -> None:
        if self.ended:
            return
        self.ended = True
        self.report_unheard_request()
        if self.exchange:
            self.exchange.close()
        self.rebuild = None  # a context may keep this call for long, and need not keep its messages
        self.run.record(event)


def sending_call(span: Span) -> ModelCall | None:
    """The LangChain model call that a request from here belongs to."""
    return next((call for call in _started.get() if call.span is span and call.can_send), None)


def silent_call(span: Span) -> str:
    """The id of the LangChain model call that is under way here, if none of its requests has been heard."""
    return next((call.id for call in _started.get() if call.span is span and not (call.reported or call.ended)), "")


def model_call(run_id: UUID) -> ModelCall | None:
    span = current_span()
    return span.recorder.model_calls.get(run_id) if span else None


def _fail_safe(method: Function) -> Function:
    """Calls a listener's method only inside a run, with the span after `self`."""

    @wraps(method)
    def listen(listener: object, *args: Any, **kwargs: Any) -> None:
        if span := current_span():
            with span.fail_safe:
                method(listener, span, *args, **kwargs)

    return listen


class LangChainListener(BaseCallbackHandler):
    """Hears every chat model in the process. It is no streaming handler, so it never makes a model stream."""

    run_inline = True  # in the caller's context, which is where the span is
    ignore_chain = ignore_agent = ignore_retriever = ignore_retry = True

    @_fail_safe
    def on_chat_model_start(self, span: Span, serialized: Any, messages: Any, *, run_id: UUID, **details: Any) -> None:
        hidden = TAG_NOSTREAM in (details.get("tags") or ())
        structured = "ls_structured_output_format" in (details.get("options") or {})
        call = span.recorder.model_calls[run_id] = ModelCall(span, call_id(run_id), hidden, structured)
        call.rebuild = lambda: _rebuilt(messages[0], details.get("invocation_params") or {})
        others = tuple(other for other in _started.get() if not other.ended)
        if (details.get("batch_size") or 1) > 1:  # these all start first, and then send their requests in order
            _started.set((*others, call))
            return
        for other in others:
            other.wraps_another = True
        _started.set((call, *others))

    @_fail_safe
    def on_llm_new_token(self, span: Span, token: Any, *, chunk: Any = None, run_id: UUID, **_: Any) -> None:
        if not (call := span.recorder.model_calls.get(run_id)):
            return
        call.report_unheard_request()
        if isinstance(chunk, ChatGenerationChunk):
            message = chunk.message
            text, reasoning = valid_text(chunk.text), reasoning_of(message.content, message.additional_kwargs)
            if text or reasoning or getattr(message, "tool_call_chunks", None):
                call.run.record(e.Token(call=call.id, text=text, reasoning=valid_text(reasoning)))
        call.run.sleep(0)

    @_fail_safe
    def on_llm_end(self, span: Span, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if call := span.recorder.model_calls.pop(run_id, None):
            generation = next(iter(response.generations[0]), None)
            call.reply(jsonable(generation.message) if isinstance(generation, ChatGeneration) else NO_REPLY)
            call.run.sleep(0)

    @_fail_safe
    def on_llm_error(self, span: Span, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if call := span.recorder.model_calls.pop(run_id, None):
            call.fail(error)

    @_fail_safe
    def on_custom_event(self, span: Span, name: str, data: Any, **_: Any) -> None:
        span.run.emit(e.Noted(step=span.step, tool=span.tool, name=valid_text(name), data=jsonable(data)))


def listen() -> None:
    register_configure_hook(ContextVar("langchain_listener", default=LangChainListener()), inheritable=True)  # noqa: B039


def _rebuilt(messages: list[BaseMessage], options: dict[str, Any]) -> str:
    shown = {k: v for k, v in options.items() if v is not None and k[0] != "_" and not NAME_OF_A_KEY.search(k)}
    with suppress(ValueError):  # content that OpenAI's format cannot hold stays as it is
        return to_json(shown | {"messages": convert_to_openai_messages(messages)})
    return to_json(shown | {"messages": messages})
