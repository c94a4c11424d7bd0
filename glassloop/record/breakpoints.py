"""Holds steps before they run, for slow motion and breakpoints, and makes the edits asked for meanwhile."""

import dataclasses
import threading
from collections.abc import Callable, Iterator
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from pydantic import BaseModel

from glassloop.log.events import Edited, EditRefused, Held, Released
from glassloop.log.to_json import jsonable

from .commands import Command, Go, Pace, Stop
from .run_context import RunContext

SLOW_MOTION = 1.2  # seconds before each step

CheckCall = Callable[[str, dict[str, Any]], str]  # why a tool would refuse these arguments, if it would


class Breakpoints:
    def __init__(self, run_context: RunContext, pace: Pace, check_call: CheckCall, on_edit: Callable[[], None]) -> None:
        self.run_context, self.pace, self._check_call, self._on_edit = run_context, pace, check_call, on_edit
        self.state: Any = None  # the graph's latest; it shares its messages with the steps' inputs
        self._held: dict[str, Any] = {}  # each held step's input
        self._changed = threading.Condition()
        self.results: dict[str, str] = {}  # to put in place of earlier tool results, by the call's id
        self._replaced: dict[str, Any] = {}

    def pass_through(self, step: str, node: str, given: Any) -> None:
        if self.results:
            self._replace_results(given)
        if self.pace.speed == "step" or node in self.pace.breakpoints:
            self._held[step] = given
            self.run_context.emit(Held(step=step))
            with self._changed:
                self._changed.wait_for(lambda: step not in self._held or self.run_context.halted.is_set())
        elif self.pace.speed == "slow":
            self.run_context.emit(Held(step=step, briefly=True))
            self.run_context.sleep(SLOW_MOTION)
        else:
            return
        self.run_context.emit(Released(step=step))

    def obey(self, command: Command) -> None:
        match command:
            case Stop():
                self.run_context.halted.set()
            case Pace():
                self.pace = command
            case Go() if self._held and self._edit(command.edits):
                self.pace = Pace() if command.to_the_end else self.pace
                self._held.clear()
        with self._changed:
            self._changed.notify_all()

    def _replace_results(self, given: Any) -> None:
        """Before every step, since each subgraph that goes on from a checkpoint has a copy of its own."""
        with self._changed:
            for message in _calls_and_messages([given, self.state], set()):
                if not (isinstance(message, ToolMessage) and (call := message.tool_call_id) in self.results):
                    continue
                if message.content == self._replaced.setdefault(call, message.content) != self.results[call]:
                    message.content = self.results[call]
                    if message.id:
                        self.run_context.record(Edited(target=message.id, value=message.content))
                    self._on_edit()

    def _edit(self, edits: dict[str, Any]) -> bool:
        things = list(_calls_and_messages([list(self._held.values()), self.state], set())) if edits else []
        found = {target: [thing for thing in things if _id_of(thing) == target] for target in edits}
        for target, value in edits.items():
            if reason := self._refusal(found[target], value):
                self.run_context.record(EditRefused(reason=reason))
                return False
        # In place, because the held steps already have these very objects as their input.
        for target, value in edits.items():
            for thing in found[target]:
                if isinstance(thing, BaseMessage):
                    thing.content = value
                else:
                    thing["args"] = jsonable(value)
            self.run_context.record(Edited(target=target, value=value))
        if edits:
            self._on_edit()
        return True

    def _refusal(self, things: list[Any], value: Any) -> str:
        if not things:
            return "That call or message is not in this step's input, so it cannot be edited here."
        if isinstance(things[0], BaseMessage):
            return "" if isinstance(value, str) and value.strip() else "A message cannot be empty. Type some text."
        if not isinstance(value, dict):
            return 'The arguments must be a JSON object, such as {"city": "Paris"}.'
        return self._check_call(things[0]["name"], value)


def _id_of(thing: Any) -> Any:
    return thing.id if isinstance(thing, BaseMessage) else thing["id"]


def _calls_and_messages(value: Any, seen: set[int]) -> Iterator[Any]:
    if id(value) in seen:
        return
    seen.add(id(value))
    inner: list[Any] = []
    if isinstance(value, BaseMessage):
        yield value
        inner = getattr(value, "tool_calls", [])
    elif isinstance(value, dict) and {"id", "name", "args"} <= value.keys():
        yield value
    elif isinstance(value, dict | list | tuple):
        inner = list(value.values() if isinstance(value, dict) else value)
    elif isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        inner = list(getattr(value, "__dict__", {}).values())
    for item in inner:
        yield from _calls_and_messages(item, seen)
