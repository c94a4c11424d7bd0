"""Whatever a graph holds, as JSON. A state is one line for each channel, or for each item of a list or dict channel."""

import dataclasses
import json
from collections import deque
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, TypeGuard

from pydantic import BaseModel

Message = dict[str, Any]  # a LangChain message's fields, without the empty ones
State = dict[str, Any]

MESSAGE_TYPES = {"human", "ai", "tool", "system"}
DEEPEST = 150  # pydantic would write an event that nests 200 deep, and then refuse to read it
LARGEST_ARRAY = 1000  # of numpy's that is given as numbers; a larger one is shown as numpy prints it


def valid_text(text: str) -> str:
    """Half of a surrogate pair cannot be written as UTF-8. Whole pairs are joined, and halves replaced."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def to_json(value: Any) -> str:
    """It never fails, and never changes or uses up the value."""
    try:
        return valid_text(_encoder.encode(value))
    except Exception:  # keys that are not text, a value that contains itself, or one that another thread is changing
        try:
            return valid_text(_encoder.encode(_with_text_keys(value, ())))
        except Exception:
            return valid_text(_encoder.encode(_described(value)))


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else to_json(value)


def _with_text_keys(value: Any, outer: tuple[int, ...]) -> Any:
    """Slower than the encoder alone, but only the odd parts are replaced."""
    if value is None or isinstance(value, str | int | float):
        return value
    if id(value) in outer:
        return f"<the {type(value).__name__} around this>"
    outer = (*outer, id(value))
    if isinstance(value, dict):
        items = list(value.items())
        return {key if isinstance(key, str) else _described(key): _with_text_keys(item, outer) for key, item in items}
    if isinstance(value, list | tuple):
        return [_with_text_keys(item, outer) for item in value]
    return _with_text_keys(_simpler(value), outer)


def _described(value: Any) -> str:
    try:
        return str(value)
    except Exception:
        return f"<{type(value).__name__}>"


def jsonable(value: Any) -> Any:
    simple = json.loads(text := to_json(value))
    return text if deeper_than(DEEPEST, simple) else simple


def deeper_than(depth: int, value: Any) -> bool:
    level = [value]
    while level and (depth := depth - 1) >= 0:
        nests = (held.values() if isinstance(held, dict) else held for held in level if isinstance(held, dict | list))
        level = [item for nest in nests for item in nest]
    return bool(level)


def _simpler(value: Any) -> Any:
    if isinstance(value, BaseModel):
        if hasattr(value, "additional_kwargs"):  # a message; sorted, so that an unchanged one gives the same line
            fields = vars(value)
            return {name: field for name in sorted(fields) if (field := fields[name]) or name == "content"}
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset | deque):
        return list(value)
    if type(value).__module__ == "numpy" and getattr(value, "size", LARGEST_ARRAY) < LARGEST_ARRAY:
        return value.tolist()
    return value.value if isinstance(value, Enum) else _described(value)


_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_simpler)


def lines_of(state: Any) -> tuple[str, ...]:
    if isinstance(state, BaseModel) or dataclasses.is_dataclass(state):
        state = _simpler(state)
    channels = state if isinstance(state, Mapping) else {"output": state}
    lines: list[str] = []
    for name, value in channels.items():
        key = to_json(str(name))
        if isinstance(value, list) and value:
            lines += [f"[{key},{to_json(item)}]" for item in value]
        elif isinstance(value, dict) and value and all(isinstance(name, str) for name in list(value)):
            lines += [f"[{key},{to_json(name)},{to_json(item)}]" for name, item in list(value.items())]
        else:
            lines.append(f"{{{key}:{to_json(value)}}}")
    return tuple(lines)


def state_of(lines: Iterable[str]) -> State:
    state: State = {}
    for line in json.loads(f"[{','.join(lines)}]"):
        match line:
            case [channel, item]:
                state.setdefault(channel, []).append(item)
            case [channel, name, item]:
                state.setdefault(channel, {})[name] = item
            case _:
                state |= line
    return state


def is_message(value: Any) -> TypeGuard[Message]:
    return isinstance(value, dict) and "content" in value and str(value.get("type")) in MESSAGE_TYPES


def messages_of(state: State) -> list[Message]:
    messages = state.get("messages")
    return [message for message in messages if is_message(message)] if isinstance(messages, list) else []


def text_of(content: Any) -> str:
    """A message's content is text, or a list of blocks of which some are text."""
    if not isinstance(content, list):
        return as_text(content)
    blocks = (block if isinstance(block, dict) else {"type": "text", "text": block} for block in content)
    return "".join(str(block.get("text", "")) for block in blocks if block.get("type") == "text")


def reasoning_of(content: Any, extras: Mapping[str, Any]) -> str:
    """Providers put reasoning in blocks of the content, or beside it."""
    blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
    texts = [extras.get("reasoning_content") or extras.get("reasoning") or extras.get("thinking")]
    texts += [block.get("thinking") or block.get("reasoning") for block in blocks]
    summaries = (block["summary"] for block in blocks if isinstance(block.get("summary"), list))  # the Responses API
    texts += [part.get("text") for summary in summaries for part in summary if isinstance(part, dict)]
    return "".join(text for text in texts if isinstance(text, str))
