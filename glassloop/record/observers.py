"""Our own agents report requests and tool calls from their boundaries. A user's graph has none, so callbacks do."""

import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, ToolCall, ToolMessage, convert_to_openai_messages
from langchain_core.outputs import LLMResult
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from glassloop.config.errors import summary
from glassloop.config.keys import NAME_OF_A_KEY
from glassloop.log import events as e
from glassloop.log.delta import pieces_of
from glassloop.log.to_json import jsonable, to_json, valid_text

from .run_context import RunContext, call_id, step_of

_on_request: ContextVar[Callable[[str, str], None]] = ContextVar("on_request")


class RequestObserver(BaseCallbackHandler):
    """Reports each model call's request: its very bytes if it leaves through httpx, else rebuilt."""

    run_inline = True

    def __init__(self, run_context: RunContext) -> None:
        self.run_context = run_context
        self._unreported: dict[UUID, tuple[list[BaseMessage], dict[str, Any]]] = {}

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **details: Any
    ) -> None:
        listen_to_httpx()
        self._unreported[run_id] = messages[0], details.get("invocation_params") or {}
        _on_request.set(lambda body, url: self._report(run_id, body, url))

    def on_llm_new_token(self, token: Any, *, run_id: UUID, **_: Any) -> None:
        self._rebuild(run_id)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        self._rebuild(run_id)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._rebuild(run_id)

    def _rebuild(self, run: UUID) -> None:
        if run in self._unreported:
            messages, options = self._unreported[run]
            shown = {k: v for k, v in options.items() if v is not None and k[0] != "_" and not NAME_OF_A_KEY.search(k)}
            with suppress(ValueError):  # content that OpenAI's format cannot hold stays as it is
                messages = convert_to_openai_messages(messages)  # type: ignore[assignment]
            self._report(run, to_json(shown | {"messages": messages}), "")

    def _report(self, run: UUID, body: str, url: str) -> None:
        if self._unreported.pop(run, None):
            self.run_context.record(e.RequestSent(call=call_id(run), delta=pieces_of(body), url=url))


def listen_to_httpx() -> None:
    """The providers' clients are made by the user's code, so the one place to listen is their class."""
    for library in filter(None, map(sys.modules.get, ("httpx", "httpx2"))):
        for client in (library.Client, library.AsyncClient):
            if not hasattr(client.build_request, "overheard"):
                client.build_request = _overheard(client.build_request)


def _overheard(build_request: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(build_request)
    def build(*arguments: Any, **options: Any) -> Any:
        request = build_request(*arguments, **options)
        if (report := _on_request.get(None)) and "json" in request.headers.get("content-type", ""):
            with suppress(RuntimeError, UnicodeDecodeError):  # a body that is streamed or compressed
                if body := request.content.decode():
                    report(body, str(request.url.copy_with(userinfo=b"", query=None)))
        return request

    vars(build)["overheard"] = True
    return build


class ToolObserver(BaseCallbackHandler):
    raise_error = run_inline = True

    def __init__(self, run_context: RunContext) -> None:
        self.run_context = run_context
        self._asked: dict[str, ToolCall] = {}  # by a model, and not yet run
        self._running: dict[UUID, tuple[str, str]] = {}  # each call's id and name

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        message = getattr(response.generations[0][0], "message", None)
        self._asked |= {call["id"]: call for call in getattr(message, "tool_calls", ()) if call["id"]}

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **details: Any) -> None:
        name, args = serialized["name"], details.get("inputs")
        # A node written by hand often passes only the arguments, and no id.
        alike = (call for call, asked in list(self._asked.items()) if (asked["name"], asked["args"]) == (name, args))
        call = details.get("tool_call_id") or next(alike, call_id(run_id))
        self._asked.pop(call, None)
        self._running[run_id] = call, name
        shown = jsonable(input_str if args is None else args)
        self.run_context.emit(e.ToolStarted(call=call, step=step_of(details.get("metadata")), name=name, args=shown))

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        call, name = self._running.pop(run_id)
        if isinstance(output, Command) and isinstance(output.update, dict):
            sent = output.update.get("messages")
            sent = sent if isinstance(sent, list) else [sent]
            output = next((message for message in sent if getattr(message, "tool_call_id", "") == call), output)
        if not isinstance(output, ToolMessage):
            output = ToolMessage(output if isinstance(output, str) else to_json(output), tool_call_id=call, name=name)
        self.run_context.emit(e.ToolFinished(call=call, message=jsonable(output)))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        call, _name = self._running.pop(run_id, ("", ""))
        if isinstance(error, Exception) and not isinstance(error, GraphBubbleUp):
            self.run_context.emit(e.ToolCrashed(call=call, error=valid_text(summary(error))))
