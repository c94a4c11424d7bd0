"""Where two requests or two values first differ, in words that a person can find again."""

import json
import os.path
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from glassloop.log.to_json import to_json

CONTEXT = 60  # characters shown on each side of a difference
LONGEST = 400  # characters shown of the difference itself
NOTHING = object()
ROLES = {
    "user": "the user's message",
    "assistant": "the model's reply",
    "model": "the model's reply",
    "tool": "a tool's result",
}

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Difference:
    where: str
    before: str
    first: str
    second: str
    after: str
    quotes_http: bool = False  # it may show a part of an HTTP request's body, which is not for a visitor


def difference_of(first: str, second: str) -> Difference:
    """Of two request bodies that are not the same."""
    with suppress(ValueError, RecursionError):
        if (bodies := (json.loads(first), json.loads(second)))[0] != bodies[1]:
            return difference_in(*bodies, name=part_of_request)
    return _in_text("the way that the JSON is written", first, second)


def exact_path(path: Path, value: Any = None) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")


def difference_in(first: Any, second: Any, name: Callable[[Path, Any], str] = exact_path) -> Difference:
    """Of two JSON values that are not equal. `name` is given the path, and a value that has it."""
    path, *values = _first_unequal(first, second, path=()) or ((), first, second)
    texts = [_as_text(value, quoted=type(values[0]) is not type(values[1])) for value in values]
    return _in_text(name(path, second if values[0] is NOTHING else first), *texts)


def part_of_request(path: Path, body: Any) -> str:
    match path:
        case ("model",):
            return "the model's name"
        case ("system" | "instructions" | "systemInstruction" | "system_instruction", *_):
            return "the system prompt"
        case ("tools", *_):
            return f"the list of tools, at {exact_path(path)}"
        case ("messages" | "input" | "contents" as field, int(place), *_) if isinstance(body[field][place], dict):
            if (role := str(body[field][place].get("role"))) in ("system", "developer"):
                return "the system prompt"
            return f"{ROLES.get(role, 'a message')}, at {exact_path(path)}"
    return exact_path(path) or "the whole body"


def _first_unequal(first: Any, second: Any, path: Path) -> tuple[Path, Any, Any] | None:
    if isinstance(first, list) and isinstance(second, list):
        first, second = dict(enumerate(first)), dict(enumerate(second))
    elif not (isinstance(first, dict) and isinstance(second, dict)):
        return None if first == second else (path, first, second)
    for key in sorted(first | second, key=lambda key: key != "model"):  # another model explains all the rest
        if found := _first_unequal(first.get(key, NOTHING), second.get(key, NOTHING), (*path, key)):
            return found
    return None


def _as_text(value: Any, quoted: bool) -> str:
    return "" if value is NOTHING else value if isinstance(value, str) and not quoted else to_json(value)


def _in_text(where: str, first: str, second: str) -> Difference:
    """Leaves out the whole words that both texts begin and end with."""
    start = len(os.path.commonprefix([first, second]))  # noqa: RUF071
    while start and first[start - 1].isalnum():
        start -= 1
    end = len(os.path.commonprefix([first[start:][::-1], second[start:][::-1]]))  # noqa: RUF071
    while end and first[-end].isalnum() and _splits_a_word(end, first[start:], second[start:]):
        end -= 1
    before, after = first[:start], first[len(first) - end :]
    return Difference(
        where,
        before if len(before) <= CONTEXT else "…" + before[-CONTEXT:].split(" ", 1)[-1],
        _clipped(first[start : len(first) - end], LONGEST),
        _clipped(second[start : len(second) - end], LONGEST),
        _clipped(after, CONTEXT),
    )


def _splits_a_word(end: int, *texts: str) -> bool:
    return any(text[-end - 1 : -end].isalnum() for text in texts)


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
