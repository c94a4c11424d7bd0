"""A model call and its HTTP requests. One that LangChain does not announce is known by its request."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any
from uuid import UUID, uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, LLMResult
from langchain_core.tracers.context import register_configure_hook
from langgraph.constants import TAG_NOSTREAM

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import NAME_OF_A_KEY, hide_keys_in_chunks
from glassloop.log import events as e
from glassloop.log import wire
from glassloop.log.delta import pieces_of
from glassloop.log.parts import Reply
from glassloop.log.to_json import Message, jsonable, reasoning_of, to_json, valid_text

from .run_context import call_id
from .spans import Span, current_span
from .tape import HttpReply

# Within a LangChain call, this tells a request to an unknown provider from one for an access token.
HAS_A_PROMPT = re.compile(r'"(messages?|contents|inputs?|prompt|instances)"\s*:')

NO_REPLY: Message = {"type": "ai", "content": ""}

_started: ContextVar[tuple["ModelCall", ...]] = ContextVar("model_calls", default=())  # the innermost first


class ReplyFromTape(BaseException):
    """Carries a tape's finished message to our model boundary, past the HTTP client's own error handling."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class ModelCall:
    def __init__(self, span: Span, call: str, hidden: bool, structured: bool = False, embedding: bool = False) -> None:
        self.span, self.run, self.id, self.hidden = span, span.run, call, hidden
        self.rebuild: Callable[[], str] | None = None  # gives a stand-in for a request that we could not hear
        self.before_sending: Callable[[], object] = lambda: None
        self.exchange: Exchange | None = None  # the latest
        self.ended = self.reported = self.reported_early = self.wraps_another = False
        if not embedding:
            span.recorder.count_model_call()
        kinds = {"hidden": hidden, "structured": structured, "embedding": embedding}
        self.started = e.ModelStarted(call=call, step=span.step, tool=span.tool, **kinds)  # type: ignore[arg-type]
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
        if not recorded:
            self.before_sending()
        return recorded

    @contextmanager
    def attempt(self, rebuild: Callable[[], str], before_sending: Callable[[], object]) -> Iterator[None]:
        """For our model boundary, which makes its own attempts and knows best what it sends."""
        self.rebuild, self.before_sending, self.reported_early = rebuild, before_sending, False
        if self.run.tape and not self.run.tape.has_http_requests:  # so only a rebuilt request can match
            self.request("", rebuild())
            self.reported_early = True
        try:
            yield
        finally:
            if self.exchange:
                self.exchange.close()

    def recorded_message(self) -> Message | None:
        """The tape's reply, for a model that sends no request that we can hear."""
        tape = self.run.tape
        if not (tape and self.rebuild) or tape.has_http_requests:
            return None
        if not isinstance(recorded := tape.reply_to(self.started, "", body := self.rebuild()), Reply):
            return None
        self.reported = True
        self.run.emit(e.RequestSent(call=self.id, delta=pieces_of(body), replayed=True))
        return recorded.original

    def report_unheard_request(self) -> None:
        if not self.reported and self.rebuild:
            self.reported = True
            self.run.record(e.RequestSent(call=self.id, delta=pieces_of(self.rebuild())))

    def reply(self, message: Message) -> None:
        # A model that hands on to another, and LangChain's cache, repeat tokens that were counted before.
        from_cache = message.get("usage_metadata", {}).get("total_cost") == 0
        repeats = not self.exchange and (self.wraps_another or from_cache)
        self._end(e.ModelReplied(call=self.id, message=message, repeats_tokens=repeats))

    def fail(self, error: BaseException | str) -> None:
        if isinstance(error, str | ExplainedError):
            self._end(e.ModelCutOff(call=self.id, reason=valid_text(str(error))))
        else:
            self._end(e.ModelCutOff(call=self.id, reason=valid_text(summary(error)) * isinstance(error, Exception)))

    def _end(self, event: e.ModelReplied | e.ModelCutOff) -> None:
        if self.ended:
            return
        self.ended = True
        self.report_unheard_request()
        if self.exchange:
            self.exchange.close()
        self.rebuild = None  # a context may keep this call for long, and need not keep its messages
        self.run.record(event)


class Exchange:
    """One HTTP request of a model call, and its reply as it arrives."""

    def __init__(self, call: ModelCall, api: wire.Api | None, is_direct: bool) -> None:
        self.call, self._api, self._is_direct = call, api, is_direct
        self.recorded: HttpReply | None = None  # to hand back, in place of sending the request
        self.closed = False
        self._status, self._content_type, self._chunks = 0, "", list[bytes]()
        self._decode: Callable[[bytes], bytes] = bytes

    def begin(self, status: int, headers: Mapping[str, str], decode: Callable[[bytes], bytes] = bytes) -> None:
        """`decode` undoes the reply's Content-Encoding, if its chunks will come with one."""
        self._status, self._content_type, self._decode = status, headers.get("Content-Type", ""), decode
        self.call.span.recorder.open_exchanges.add(self)

    def add(self, chunk: bytes) -> None:
        self._chunks.append(chunk)

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except GeneratorExit:  # the reader has all that it wants
            raise
        except BaseException as error:
            self.close(error)
            raise

    def close(self, error: BaseException | None = None) -> None:
        if self.closed:
            return
        self.closed = True
        self.call.span.recorder.open_exchanges.discard(self)
        message = self._report_reply() if self._status else NO_REPLY
        if not self._is_direct:
            return  # LangChain will say how the call ended
        if error or self._status >= 300:
            self.call.fail(error or f"The server answered HTTP {self._status}.")
        else:
            self.call.reply(message)

    def _report_reply(self) -> Message:
        body, self._chunks = b"".join(self._chunks), []
        with suppress(Exception):  # a compressed reply that broke off
            body = self._decode(body)
        text = hide_keys_in_chunks(body.decode(errors="replace"))  # now, as none could be found once it is compressed
        message: Message = jsonable(wire.read_reply(self._api.name if self._api else "openai-chat", text))
        usage = message.get("usage_metadata")
        self.call.run.record(e.ReplyReceived.of(self.call.id, self._status, self._content_type, text, usage))
        return message


def exchange_for(span: Span, url: str, body: str, hide_credentials: Callable[[], None]) -> Exchange | None:
    """Records a request that is about to be sent, if it is one to a model."""
    api = wire.api_at(url)
    embeds = bool(api and api.embeds)
    call = None if embeds else next((c for c in _started.get() if c.span is span and c.can_send), None)
    is_direct = not call
    if not (HAS_A_PROMPT.search(body) or embeds):
        return None
    if not call:
        if not (api and (api.name.startswith("gemini") or '"model"' in body or "/deployments/" in url)):
            return None  # many a service has an address that ends in /messages
        call = ModelCall(span, call_id(uuid4()), hidden=embeds, embedding=embeds)
    hide_credentials()
    recorded = call.request(url, body)
    call.exchange = Exchange(call, api, is_direct)
    call.exchange.recorded = recorded
    return call.exchange


def model_call(run_id: UUID) -> ModelCall | None:
    span = current_span()
    return span.recorder.model_calls.get(run_id) if span else None


class LangChainListener(BaseCallbackHandler):
    """Hears every chat model in the process. It is no streaming handler, so it never makes a model stream."""

    run_inline = True  # in the caller's context, which is where the span is
    ignore_chain = ignore_agent = ignore_retriever = ignore_retry = True

    def on_chat_model_start(self, serialized: Any, messages: Any, *, run_id: UUID, **details: Any) -> None:
        if not (span := current_span()):
            return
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

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, run_id: UUID, **_: Any) -> None:
        if not (call := model_call(run_id)):
            return
        call.report_unheard_request()
        if isinstance(chunk, ChatGenerationChunk):
            message = chunk.message
            text, reasoning = valid_text(chunk.text), reasoning_of(message.content, message.additional_kwargs)
            if text or reasoning or getattr(message, "tool_call_chunks", None):
                call.run.record(e.Token(call=call.id, text=text, reasoning=valid_text(reasoning)))
        call.run.sleep(0)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if call := _take(run_id):
            generation = next(iter(response.generations[0]), None)
            call.reply(jsonable(generation.message) if isinstance(generation, ChatGeneration) else NO_REPLY)
            call.run.sleep(0)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if call := _take(run_id):
            call.fail(error)

    def on_custom_event(self, name: str, data: Any, **_: Any) -> None:
        if span := current_span():
            span.run.emit(e.Noted(step=span.step, tool=span.tool, name=valid_text(name), data=jsonable(data)))


def listen() -> None:
    register_configure_hook(ContextVar("langchain_listener", default=LangChainListener()), inheritable=True)  # noqa: B039


def _take(run_id: UUID) -> ModelCall | None:
    span = current_span()
    return span.recorder.model_calls.pop(run_id, None) if span else None


def _rebuilt(messages: list[BaseMessage], options: dict[str, Any]) -> str:
    shown = {k: v for k, v in options.items() if v is not None and k[0] != "_" and not NAME_OF_A_KEY.search(k)}
    with suppress(ValueError):  # content that OpenAI's format cannot hold stays as it is
        return to_json(shown | {"messages": convert_to_openai_messages(messages)})
    return to_json(shown | {"messages": messages})
