"""Reads a server's stream. No callback reaches us from there, so model calls are read off the messages."""

from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessageChunk, message_chunk_to_message, messages_from_dict
from langgraph.types import Interrupt

from glassloop.config.errors import ExplainedError
from glassloop.log import events as e
from glassloop.log.to_json import is_message, jsonable, reasoning_of, valid_text
from glassloop.record.callbacks import limit_reached
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import step_of
from glassloop.user_graphs.streams import part_of


class Parts:
    def __init__(self, recorder: Recorder, calls_made: int) -> None:
        self._recorder, self._run_context, self._calls_made = recorder, recorder.run_context, calls_made
        self._replies: dict[str, tuple[str, AIMessageChunk]] = {}  # those under way: the step, and what has come
        self.at_breakpoint = False

    def feed(self, event: str, data: Any) -> None:
        mode, *ns = event.split("|")
        data = _revived(data)
        match mode:
            case "error":
                raise ExplainedError(f"The graph failed on the server. {_error_text(data)}")
            case "messages":
                self._message(data[0], step_of(data[1]))
                return
            case "tasks" if "result" in data:
                self._finish_replies(data["id"])
                data |= {"error": data["error"] and _error_text(data["error"])}
            case "updates" if "__interrupt__" in data:
                self.at_breakpoint |= not data["__interrupt__"]
                data = {"__interrupt__": [Interrupt(each["value"], each["id"]) for each in data["__interrupt__"]]}
        self._recorder.feed(part_of(ns, mode, data))

    def _message(self, message: Any, step: str) -> None:
        if not isinstance(message, AIMessageChunk):  # a whole message comes with the state too
            return
        if (call := str(message.id)) not in self._replies:
            self._calls_made += 1
            if self._calls_made > (limit := self._run_context.limits.max_model_calls):
                self._run_context.record(limit_reached(limit))
            self._run_context.emit(e.ModelStarted(call=call, step=step))
        self._replies[call] = step, self._replies[call][1] + message if call in self._replies else message
        reasoning = reasoning_of(message.content, message.additional_kwargs)
        self._run_context.emit(e.Token(call=call, text=valid_text(message.text), reasoning=valid_text(reasoning)))

    def _finish_replies(self, step: str) -> None:
        for call in [call for call, (its_step, _) in self._replies.items() if its_step == step]:
            reply = message_chunk_to_message(self._replies.pop(call)[1])
            self._run_context.emit(e.ModelReplied(call=call, message=jsonable(reply)))


def _revived(value: Any) -> Any:
    """With its messages as LangChain's objects, so that they are recorded just as a local graph's are."""
    if isinstance(value, list):
        return [_revived(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "additional_kwargs" in value and (is_message(value) or value.get("type") == "AIMessageChunk"):
        with suppress(ValueError, KeyError):
            return messages_from_dict([{"type": value["type"], "data": value}])[0]
    return {name: _revived(item) for name, item in value.items()}


def _error_text(error: Any) -> str:
    return f"{error.get('error')}: {error.get('message')}" if isinstance(error, dict) else str(error)
