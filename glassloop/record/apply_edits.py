"""Finds the messages and tool calls in a step's input, and edits them.

Edits are made in place, because the step and the graph's state hold the very same objects.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from pydantic import BaseModel

from glassloop.config.errors import UsageError
from glassloop.log.events import Edit
from glassloop.log.find_attachments import files_in
from glassloop.log.to_json import jsonable, text_of

Call = dict[str, Any]
Part = BaseMessage | Call


def parts_in(value: Any, seen: set[int] | None = None) -> Iterator[Part]:
    """Every message and tool call, however deep."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return
    seen.add(id(value))
    inner: list[Any] = []
    if isinstance(value, BaseMessage):
        yield value
        inner = getattr(value, "tool_calls", [])
    elif _is_call(value):
        yield value
    elif isinstance(value, dict | list | tuple):
        inner = list(value.values() if isinstance(value, dict) else value)
    elif isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        inner = list(getattr(value, "__dict__", {}).values())
    for item in inner:
        yield from parts_in(item, seen)


def open_calls(given: Any) -> list[Call]:
    """The calls that a step with this input may run: the one that was sent to it, or else all without a result."""
    sent = given.get("tool_call", given) if isinstance(given, dict) else given
    calls: dict[str, Call] = {}
    for part in parts_in(sent):
        if isinstance(part, ToolMessage):
            calls.pop(part.tool_call_id, None)
        elif isinstance(part, dict):
            calls[str(part["id"])] = part
    return list(calls.values())


def targets_of(edit: Edit, parts: list[Part]) -> list[Part]:
    """Some providers use an id twice, so a call or a result must also have the value that the user saw."""
    found: list[Part]
    if edit.part == "arguments":
        found = [part for part in parts if isinstance(part, dict) and part["id"] == edit.target]
    elif edit.part == "result":
        found = [part for part in parts if isinstance(part, ToolMessage) and part.tool_call_id == edit.target]
    else:
        found = [part for part in parts if isinstance(part, BaseMessage) and part.id == edit.target]
    return [part for part in found if edit.was is None or _value_of(part) in (edit.was, edit.value)]


def check(edit: Edit, parts: list[Part]) -> None:
    if not targets_of(edit, parts):
        raise UsageError("That call or message is not in this step's input, so it cannot be edited here.")
    if edit.part != "arguments" and not edit.value.strip():
        raise UsageError("A message cannot be empty. Type some text.")


def make_all(wanted: Sequence[Edit], parts: list[Part]) -> list[Edit]:
    """Makes the edits in order. Gives the last edit of each value that has changed, so none if all were made before."""
    before: dict[int, Any] = {}  # by the `id()` of the part
    last: dict[int, tuple[Edit, Part]] = {}
    for edit in wanted:
        for part in targets_of(edit, parts):
            before.setdefault(id(part), _value_of(part))
            last[id(part)] = edit, part
            if _value_of(part) != edit.value:
                _set(part, edit.value)
    changed = [edit for key, (edit, part) in last.items() if _value_of(part) != before[key]]
    return [edit for edit in wanted if any(edit is each for each in changed)]


def _set(part: Part, value: Any) -> None:
    if isinstance(part, BaseMessage):
        files = [file.block() for file in files_in(part.content)]  # only the text was shown for editing
        part.content = [{"type": "text", "text": value}, *files] if files else value
    else:
        part["args"] = jsonable(value)


def _is_call(value: Any) -> bool:
    return isinstance(value, dict) and {"id", "name", "args"} <= value.keys()


def _value_of(part: Part) -> Any:
    return text_of(part.content) if isinstance(part, BaseMessage) else jsonable(part["args"])
