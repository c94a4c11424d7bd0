"""Finds the tool calls that the hooks cannot hear: those on a server, and those that a node answers by itself."""

from collections.abc import Callable, Iterator
from typing import Any

from glassloop.log import events as e
from glassloop.log.to_json import Message, is_message

TELL_OF_CALLS = {e.StepStarted, e.Released, e.ToolStarted, e.ModelReplied, e.StepFinished}


class CallFinder:
    """A filter of events. It adds a call's start and end where a step wrote its result, timed by that step."""

    def __init__(self, emit: Callable[[e.Event], None]) -> None:
        self._emit = emit
        self._asked: dict[str, dict[str, Any]] = {}
        self._reported: set[str] = set()
        self._heard: set[tuple[str, str]] = set()  # by step too, as parallel sub-agents may use one id
        self._began: dict[str, float] = {}

    def __call__(self, event: e.Event) -> None:
        if type(event) in TELL_OF_CALLS:  # matching a pydantic class is slow, and most events are of none of these
            self._see(event)
        self._emit(event)

    def _see(self, event: e.Event) -> None:
        match event:
            case e.StepStarted() | e.Released():
                self._began[event.step] = event.at
            case e.ToolStarted():
                self._reported.add(event.call)
                self._heard.add((event.step, event.call))
            case e.ModelReplied():
                self.note(event.message)
                self._reported -= {str(call.get("id")) for call in event.message.get("tool_calls") or ()}  # ids recur
            case e.StepFinished():
                written = list(_messages_in(event.writes))
                for message in written:  # first, so that a history that is written whole does not count as run
                    self._report(message, event)
                self._reported |= {message.get("tool_call_id", "") for message in written}
                for message in written:
                    self.note(message)

    def asked_for(self, name: str, args: Any, may_be_edited: bool) -> str:
        """The id of such a call that a model asked for and that has not run, if there is one.

        A node may change the arguments, as on a person's edit. The call is then known if no other to that tool waits.
        """
        to_this_tool = ((call, asked) for call, asked in list(self._asked.items()) if asked.get("name") == name)
        waiting = {call: asked.get("args") for call, asked in to_this_tool if call not in self._reported}
        if may_be_edited and len(waiting) == 1:
            return next(iter(waiting))
        return next((call for call in waiting if waiting[call] == args), "")

    def note(self, message: Message) -> None:
        self._asked |= {str(call.get("id")): call for call in message.get("tool_calls") or ()}

    def _report(self, message: Message, step: e.StepFinished) -> None:
        call = message.get("tool_call_id", "")
        if (asked := self._asked.get(call)) and call not in self._reported and (step.step, call) not in self._heard:
            began, name = self._began.get(step.step, step.at), str(asked.get("name"))
            self(e.ToolStarted(at=began, call=call, step=step.step, name=name, args=asked.get("args"), inferred=True))
            self(e.ToolFinished(at=step.at, call=call, step=step.step, message=message))


def _messages_in(value: Any) -> Iterator[Message]:
    if is_message(value):
        yield value
    elif isinstance(value, dict) and value.get("role") == "tool" and isinstance(value.get("tool_call_id"), str):
        yield {"type": "tool", "content": value.get("content", ""), "tool_call_id": value["tool_call_id"]}
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _messages_in(item)
