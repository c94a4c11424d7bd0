"""Takes the long strings out of an event's JSON, and puts them back, byte for byte.

One text or file shows up in several events: as a string in a message, and as a string inside a string in a state's
line or a request. So a mark names the value and how many times it was escaped, and the value itself is kept only once.
"""

import json
import re
from collections.abc import Callable, Iterator

DEEPEST = 4  # strings inside strings
MARK = re.compile(rf"<<attachment:(\+*[0-9a-f]{{32}}):([0-{DEEPEST}])>>")
STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"?', re.DOTALL)  # an unclosed one matches too, or the search is quadratic
BEFORE_A_FILE = re.compile(r"(?<=;base64,)")

Part = tuple[str, int | None]  # a long value and how often it was escaped, or text that stays and None


def take_out(event: str, keep: Callable[[str], str], shortest: int) -> str:
    """`keep` stores a value and gives its reference."""

    def mark(value: str, depth: int) -> str:
        return f"<<attachment:{keep(value)}:{depth}>>"

    return "".join(
        # Text that only looks like a mark is taken out too, so every mark in the result is ours.
        MARK.sub(lambda found: mark(found[0], 0), text) if depth is None else mark(text, depth)
        for text, depth in _parts(event, shortest, DEEPEST)
    )


def references_in(event: str) -> list[str]:
    return [reference for reference, _ in MARK.findall(event)]


def put_back(event: str, value_of: Callable[[str], str]) -> str:
    def restored(mark: re.Match[str]) -> str:
        value = value_of(mark[1])
        for _ in range(int(mark[2])):
            value = _escaped(value)
        return value

    return MARK.sub(restored, event)


def _parts(text: str, shortest: int, depth_left: int) -> Iterator[Part]:
    done = 0
    for string in STRING.finditer(text) if depth_left and len(text) >= shortest else ():
        if len(string[1]) >= shortest and (value := _unescaped(string[1])) is not None:
            yield text[done : string.start(1)], None
            yield from _parts_of_string(value, shortest, depth_left - 1)
            done = string.end(1)
    yield text[done:], None


def _parts_of_string(value: str, shortest: int, depth_left: int) -> Iterator[Part]:
    for text, depth in _parts(value, shortest, depth_left):
        if depth is not None:
            yield text, depth + 1
            continue
        for piece in BEFORE_A_FILE.split(text) if ";base64," in text else [text]:
            yield (piece, 1) if len(piece) >= shortest else (_escaped(piece), None)


def _escaped(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)[1:-1]


def _unescaped(text: str) -> str | None:
    """None unless escaping it again gives the same bytes."""
    try:
        value: str = json.loads(f'"{text}"')
    except ValueError:
        return None
    return value if _escaped(value) == text else None
