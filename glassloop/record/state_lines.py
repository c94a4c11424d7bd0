"""Turns a graph's state into lines after every step, without writing a long history out again each time."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from langchain_core.messages import BaseMessage

from glassloop.log.to_json import lines_of, to_json

MANY = 20  # messages; with fewer, remembering costs more than it saves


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
        with suppress(ValueError, TypeError):  # an artifact such as an array, which `==` does not compare as a whole
            if known and known[0] == getattr(message, "__dict__", None):
                return known[1]
        line = f'["messages",{to_json(message)}]'
        if isinstance(message, BaseMessage):
            with suppress(RecursionError):
                self._known[id(message)] = _copied(vars(message)), line
        return line


def _copied(value: Any) -> Any:
    """What is neither JSON nor immutable is replaced by a value that equals nothing, so it is written each time."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if type(value) is dict:
        return {name: item if type(item) is str or item is None else _copied(item) for name, item in value.items()}
    return [*map(_copied, value)] if type(value) is list else object()
