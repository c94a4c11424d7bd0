"""Reports a graph's state after each superstep, in time that grows with what changed and not with the state.

A node may change a value in place and write nothing. So each value is compared with a copy of its structure, which
shares the value's texts, and is far quicker to compare than the value is to write out.
"""

import dataclasses
import threading
from collections.abc import Callable, Collection
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from glassloop.log import events as e
from glassloop.log.delta import Delta, diff
from glassloop.log.to_json import channels_of, items_of, to_json

IMMUTABLE = {str, int, float, bool, type(None), bytes, date, datetime, Decimal, UUID}


class StateChanges:
    """The last state of each of a run's graphs. A subgraph's first is reported as its difference from the top's."""

    def __init__(self, record: Callable[[e.Event], None]) -> None:
        self._record = record
        self._graphs: dict[str, dict[str, _Channel]] = {}  # by the graph's id, which is empty for the top one
        self._reporting = threading.RLock()

    def report(self, state: Any, graph: str = "", inside: str = "", seed: bool = False) -> None:
        with self._reporting:
            base = graph if graph in self._graphs else ""
            old = self._graphs.get(base, {})
            new = {name: _channel(name, value, old.get(name)) for name, value in channels_of(state).items()}
            if seed or _lines_in(new) != _lines_in(self._graphs.get(graph, {})):
                delta = _difference(old, new)
                self._record(e.StateChanged(delta=delta, base=base, inside=inside, graph=graph, seed=seed))
                self._graphs[graph] = new

    def report_seed(self, state: Any) -> None:
        """What the run begins with, before its input. None if it begins with nothing."""
        self.report({} if state is None else state, seed=True)

    def message_lines(self, graph: str) -> Collection[str]:
        messages = self._graphs.get(graph, {}).get("messages")
        return messages.lines if messages else ()

    def forget(self, graph: str) -> None:
        self._graphs.pop(graph, None)


@dataclasses.dataclass(slots=True)
class _Item:
    """One line of a state: an item of a list or a dict, or a channel's whole value."""

    value: Any
    copy: Any
    line: str


@dataclasses.dataclass(slots=True)
class _Channel:
    """A channel as it was last reported."""

    value: Any
    copy: Any
    lines: tuple[str, ...]
    items: dict[tuple[str, int], _Item]  # by how the item's line opens, and by its `id`


def _channel(name: str, value: Any, old: _Channel | None) -> _Channel:
    if old and old.value is value and _is_like(old.copy, value):
        return old
    items, listed = {}, []
    for opening, each, closing in items_of(name, value):
        item = old.items.get((opening, id(each))) if old else None
        if not (item and _is_like(item.copy, each)):
            item = _Item(each, _copy_of(each), f"{opening}{to_json(each)}{closing}")
        items[opening, id(each)] = item
        listed.append(item)
    return _Channel(value, _copy_from(listed, value), tuple(item.line for item in listed), items)


def _lines_in(channels: dict[str, _Channel]) -> list[tuple[str, ...]]:
    return [channel.lines for channel in channels.values()]


def _difference(old: dict[str, _Channel], new: dict[str, _Channel]) -> Delta:
    starts, start = {}, 0
    for name, channel in old.items():
        starts[name], start = start, start + len(channel.lines)
    parts: list[str | tuple[int, int]] = []
    for name, channel in new.items():
        for part in diff(old[name].lines, channel.lines) if name in old else channel.lines:
            parts.append(part if isinstance(part, str) else (starts[name] + part[0], starts[name] + part[1]))
    return tuple(parts)


def _is_like(copy: Any, value: Any) -> bool:
    try:
        return (copy == value) is True
    except Exception:  # an array took the place of a plain value, and compares item by item
        return False


def _copy_from(items: list[_Item], value: Any) -> Any:
    """The copy of a channel's whole value, from those of its items."""
    if len(items) == 1 and items[0].value is value:
        return items[0].copy
    copies = [item.copy for item in items]
    return dict(zip(list(value), copies, strict=False)) if isinstance(value, dict) else copies


def _copy_of(value: Any) -> Any:
    try:
        return _copied(value)
    except RuntimeError:  # it contains itself, or another thread is changing it
        return _Fields(None, None)


def _copied(value: Any) -> Any:
    kind = type(value)
    if kind in IMMUTABLE or issubclass(kind, Enum):
        return value
    if issubclass(kind, dict):
        return {name: item if type(item) in IMMUTABLE else _copied(item) for name, item in dict.items(value)}
    if kind is list or kind is tuple:
        return kind([item if type(item) in IMMUTABLE else _copied(item) for item in value])
    has_fields = dataclasses.is_dataclass(kind) or (issubclass(kind, BaseModel) and not value.__pydantic_extra__)
    if has_fields and hasattr(value, "__dict__"):
        return _Fields(kind, _copied(vars(value)))
    return _Fields(None, None)


@dataclasses.dataclass(slots=True, eq=False)
class _Fields:
    """The copy of an object. It equals one of this class with these fields, and with no class it equals nothing."""

    kind: type | None
    fields: dict[str, Any] | None

    def __eq__(self, other: object) -> bool:
        return type(other) is self.kind and self.fields == other.__dict__
