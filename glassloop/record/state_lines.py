"""Turns a graph's state into lines after every step, without writing a long history out again each time."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import BaseMessage

from glassloop.log.to_json import lines_of, to_json

MANY = 20  # messages; with fewer, remembering costs more than it saves
IMMUTABLE = {str, int, float, bool, type(None)}


class StateLines:
    """Gives what `lines_of` gives. Messages can be changed in place, so each is compared with a copy of its fields."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[dict[str, Any], str]] = {}  # by `id(message)`: its fields, and its line

    def of(self, state: Any) -> tuple[str, ...]:
        messages = state.get("messages") if isinstance(state, Mapping) else None
        if not (isinstance(messages, list) and len(messages) >= MANY):
            return lines_of(state)
        lines: list[str] = []
        for name, value in state.items():
            lines += map(self._line_of, value) if name == "messages" else lines_of({name: value})
        return tuple(lines)

    def _line_of(self, message: Any) -> str:
        known = self._known.get(id(message))
        try:  # not `suppress`, which takes longer than the comparison
            if known and known[0] == message.__dict__:
                return known[1]
        except (AttributeError, ValueError, TypeError):  # the last two from an array, which `==` compares by item
            pass
        line = f'["messages",{to_json(message)}]'
        try:
            if isinstance(message, BaseMessage):
                self._known[id(message)] = _copied(vars(message)), line
        except RecursionError:
            pass
        return line


def _copied(value: Any) -> Any:
    """What is neither JSON nor immutable is replaced by a value that equals nothing, so it is written each time."""
    if type(value) is dict:
        copy = value.copy()
        for name, item in copy.items():
            if type(item) not in IMMUTABLE:
                copy[name] = _copied(item)
        return copy
    if type(value) is list:
        return [*map(_copied, value)]
    return value if type(value) in IMMUTABLE else object()
