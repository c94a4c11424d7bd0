"""A conversation's title, from its first question."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from glassloop.log.captions import shorten
from glassloop.log.to_json import text_of, valid_text

LONGEST = 80
MOST_VALUES = 12


def as_title(text: str) -> str:
    return shorten(valid_text(text).replace("\0", " "), LONGEST) or "Untitled"


def title_for(question: str) -> str:
    """A graph without messages is asked in JSON: `{"city": "Oslo", "days": 3}` gives `city: Oslo, days: 3`."""
    try:
        given = json.loads(question) if question.lstrip().startswith(("{", "[")) else question
        return as_title(", ".join(islice(_values(given, ""), MOST_VALUES)))
    except (ValueError, RecursionError):
        return as_title(question)


def _values(value: Any, name: str) -> Iterator[str]:
    match value:
        case {"messages": [*_, last]}:
            yield from _values(last, "")
        case {"content": content, "role": _} | {"content": content, "type": _} | ["user" | "human", content]:
            yield text_of(content)
        case dict():
            for key, item in value.items():
                yield from _values(item, key.replace("_", " "))
        case list():
            for place, item in enumerate(value):
                yield from _values(item, "" if place else name)
        case _ if value not in (None, ""):
            yield f"{name}: {value}" if name else str(value)
