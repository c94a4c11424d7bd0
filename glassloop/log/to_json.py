"""Whatever a graph holds, as JSON. A state is one line for each channel, or for each item of a list or dict channel."""

import dataclasses
import gc
import json
from collections import ChainMap, UserDict, deque
from collections.abc import Iterable, Mapping
from enum import Enum
from types import MappingProxyType
from typing import Any, TypeGuard

from pydantic import BaseModel

from glassloop.config.errors import text_of_error
from glassloop.config.find_keys import names_a_key

Message = dict[str, Any]  # a LangChain message's fields, without the empty ones
State = dict[str, Any]

MESSAGE_TYPES = {"human", "ai", "tool", "system"}
DEEPEST = 150  # pydantic would write an event that nests 200 deep, and then refuse to read it
LARGEST_ARRAY = 1000  # of numpy's that is given as numbers; a larger one is shown as numpy prints it
CHUNK_TYPES = {f"{name}MessageChunk": name.lower() for name in ("AI", "Human", "Tool", "System")}
CHUNK_FIELDS = ("tool_call_chunks", "chunk_position")
PLAIN = (str, int, float, bool, type(None))
# Printing a value of one of these packages does nothing else. Another's `__str__` may fail, wait or query a database.
SAFE_TO_PRINT = {
    *("builtins", "datetime", "decimal", "fractions", "ipaddress", "pathlib", "re", "uuid", "zoneinfo"),
    *("bson", "httpx", "httpx2", "langgraph", "numpy", "pandas", "pydantic", "pydantic_core", "yarl"),
}


def valid_text(text: str) -> str:
    """Half of a surrogate pair cannot be written as UTF-8. Whole pairs are joined, and halves replaced."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def to_json(value: Any) -> str:
    """It never fails, and runs none of the value's own code: it reads no lazy mapping, and calls no `__str__`."""
    try:
        return valid_text(_encoder.encode(value))
    except Exception:  # keys that are not text, a value that contains itself, or one that another thread is changing
        try:
            return valid_text(_encoder.encode(_with_text_keys(value, ())))
        except Exception:
            return valid_text(_encoder.encode(described(value)))


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else to_json(value)


def _with_text_keys(value: Any, outer: tuple[int, ...]) -> Any:
    """Slower than the encoder alone, but only the odd parts are replaced."""
    kind = type(value)
    if issubclass(kind, PLAIN):
        return value
    if id(value) in outer:
        return f"<the {kind.__name__} around this>"
    outer = (*outer, id(value))
    if issubclass(kind, dict):
        items = list(value.items())
        return {key if isinstance(key, str) else described(key): _with_text_keys(item, outer) for key, item in items}
    if issubclass(kind, list | tuple):
        return [_with_text_keys(item, outer) for item in value]
    return _with_text_keys(_simpler(value), outer)


def described(value: Any) -> str:
    """As `str` prints it, if that is safe. Any other object is shown as its class and its plain public fields."""
    kind = type(value)
    try:
        if issubclass(kind, BaseException):
            return text_of_error(value)
        if issubclass(kind, (*PLAIN, Enum)) or kind.__module__.partition(".")[0] in SAFE_TO_PRINT:
            return str(value)
        fields = object.__getattribute__(value, "__dict__").items()
        plain = [(name, field) for name, field in fields if type(field) in PLAIN]
        shown = [f" {name}={field!r}" for name, field in plain if not (name.startswith("_") or names_a_key(name))]
        return f"<{kind.__name__}{''.join(shown)}>"
    except Exception:
        return f"<{kind.__name__}>"


def jsonable(value: Any) -> Any:
    simple = json.loads(text := to_json(value))
    may_be_deep = text.count("[") + text.count("{") >= DEEPEST
    return text if may_be_deep and deeper_than(DEEPEST, simple) else simple


def deeper_than(depth: int, value: Any) -> bool:
    level = [value]
    while level and (depth := depth - 1) >= 0:
        nests = (held.values() if isinstance(held, dict) else held for held in level if isinstance(held, dict | list))
        level = [item for nest in nests for item in nest]
    return bool(level)


def _simpler(value: Any) -> Any:
    kind = type(value)  # `isinstance` would make a lazy proxy load what it stands for
    if issubclass(kind, BaseModel):
        fields = vars(value)
        if "additional_kwargs" in fields:  # a message; sorted, so that an unchanged one gives the same line
            return whole_message({name: fields[name] for name in sorted(fields) if fields[name] or name == "content"})
        return {name: field for name, field in fields.items() if name[0] != "_"} | (value.__pydantic_extra__ or {})
    if dataclasses.is_dataclass(kind):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}
    if _is_plain_mapping(value):
        return dict(value)
    if issubclass(kind, set | frozenset | deque):
        return list(value)
    if kind.__module__ == "numpy" and getattr(value, "size", LARGEST_ARRAY) < LARGEST_ARRAY:
        return value.tolist()
    return value.value if issubclass(kind, Enum) else described(value)


def _is_plain_mapping(value: Any) -> bool:
    """Whether it only passes on what dicts hold. Any other mapping may fetch each item as it is read."""
    kind = type(value)
    if kind is MappingProxyType:
        return all(map(_is_plain_mapping, gc.get_referents(value)))
    if kind is ChainMap:
        return all(map(_is_plain_mapping, value.maps))
    return issubclass(kind, dict) or getattr(kind, "__getitem__", None) is UserDict.__getitem__


def whole_message(message: Message) -> Message:
    """A message that was streamed is the sum of its chunks, and still has their type."""
    if not (kind := CHUNK_TYPES.get(str(message.get("type")))):
        return message
    return {name: field for name, field in message.items() if name not in CHUNK_FIELDS} | {"type": kind}


_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_simpler)


def lines_of(state: Any) -> tuple[str, ...]:
    items = (item for name, value in channels_of(state).items() for item in items_of(name, value))
    return tuple(f"{opening}{to_json(value)}{closing}" for opening, value, closing in items)


def channels_of(state: Any) -> State:
    """A state that is one value, such as an entrypoint's result, has the one channel `output`."""
    if issubclass(type(state), BaseModel) or dataclasses.is_dataclass(type(state)):
        state = _simpler(state)
    if not _is_plain_mapping(state):
        return {"output": state}
    return {described(name): value for name, value in list(state.items())}


def items_of(channel: str, value: Any) -> Iterable[tuple[str, Any, str]]:
    """For each of the channel's lines: how it opens, the value in it, and how it closes."""
    key = to_json(channel)
    if issubclass(type(value), list) and value:
        opening = f"[{key},"
        return ((opening, item, "]") for item in list(value))
    if issubclass(type(value), dict) and value and all(isinstance(name, str) for name in list(value)):
        return [(f"[{key},{to_json(name)},", item, "]") for name, item in list(value.items())]
    return [(f"{{{key}:", value, "}")]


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
