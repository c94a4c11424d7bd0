"""The words by which a conversation is found. They are made here, so that both databases find the same."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile
from typing import Any

from glassloop.log.to_json import is_message, text_of

from .database import Read, Statement
from .schema import Dialect

FIELDS = ("tool", "node", "error")  # `tool:calculator` finds only a tool of that name
LONGEST_WORD = 40  # a longer one is cut, in the index and in a query alike
MOST_BYTES = 500_000  # of one conversation's different words; PostgreSQL takes at most 1 MB
MOST_QUERY_WORDS = 32

# For each kind of event: the keys that are searched, and the field that each belongs to.
SEARCHED = {
    "turn_started": {"question": ""},
    "run_labelled": dict.fromkeys(("thread", "run", "name", "user", "tags", "metadata", "configurable"), ""),
    "step_started": {"node": "node"},
    "step_finished": {"writes": "", "error": "error"},
    "model_replied": {"message": ""},
    "model_cut_off": {"text": ""},
    "tool_started": {"name": "tool", "args": ""},
    "tool_finished": {"message": ""},
    "tool_crashed": {"error": "error"},
    "retrieval_started": {"query": ""},
    "turn_paused": {"interrupts": ""},
    "turn_resumed": {"answers": ""},
    "turn_ended": {"message": "error", "output": ""},
}

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese: each character counts as a word
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
ACCENTS = re.compile("[\u0300-\u036f]")
ENCODED_FILE = re.compile(r"(data:[^,]{0,200},)?[\w+/=-]{1000}", re.ASCII)


def words_of(text: str, field: str = "") -> list[str]:
    plain = ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    return [f"{field}:" * bool(field) + word[:LONGEST_WORD] for word in dict.fromkeys(WORD.findall(plain))]


def words_in(events: Iterable[str]) -> Iterator[str]:
    """`events` are JSON."""
    for event in map(json.loads, events):
        for key, field in SEARCHED.get(event["kind"], {}).items():
            value = event.get(key)
            text = " ".join(_texts(value))
            yield from words_of(text)
            if field or (is_message(value) and value.get("status") == "error"):
                yield from words_of(text, field or "error")


def add_words(read: Read, key: str, words: Iterable[str]) -> list[Statement]:
    """What adds them to a conversation's row. Past the limit, its oldest words give way."""
    rows = read("SELECT words FROM search WHERE conversation = ?", key)
    known = [word for (text,) in rows for word in text.split()]
    unique = list(dict.fromkeys(word for word in (*words, *known) if not word.startswith("in:")))
    sizes = takewhile(lambda size: size <= MOST_BYTES, accumulate(len(word.encode()) + 1 for word in unique))
    # The origin is a word too, so that a search of the chats need not pass over every watched run that matches.
    insert = """INSERT INTO search (conversation, words) SELECT key, 'in:' || origin || ? FROM conversations
                WHERE key = ? AND origin IN ('chat', 'watched') ON CONFLICT DO NOTHING"""
    return [
        ("DELETE FROM search WHERE conversation = ?", (key,)),
        (insert, ("".join(f" {word}" for word, _ in zip(unique, sizes, strict=False)), key)),
    ]


def query(typed: str, origin: str, form: str, dialect: Dialect) -> str:
    """Empty if nothing typed is a word. A word holds only letters, digits and a colon, so it needs no escaping.

    With no origin, it finds chats and watched runs alike.
    """
    words: list[str] = []
    for term in typed.split():
        field, _, text = term.partition(":")
        words += words_of(text, field.lower()) if text and field.lower() in FIELDS else words_of(term)
    terms = [dialect.word.format(f"in:{origin}")] if origin else []
    terms += map(form.format, words[:MOST_QUERY_WORDS])
    return dialect.both.join(terms) if words else ""


def _texts(value: Any) -> Iterator[str]:
    if is_message(value):
        yield text_of(value["content"])
        yield from _texts(value.get("tool_calls"))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value is not None and not ENCODED_FILE.match(text := str(value)):
        yield text
