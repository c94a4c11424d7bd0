"""The two checks that need no code: the answer contains what is expected, and the right tools were called."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from glassloop.log.to_json import as_text, text_of, to_json
from glassloop.log.words import shorten

from .results import Score

NO_BREAK_SPACE = re.compile(r"[\u00a0\u202f]")


def check_expected(reference: dict[str, Any], answer: str, output: Any) -> Score:
    """A field that the graph's output has is checked against that field, and any other against the answer."""
    fields = output if isinstance(output, dict) else {}
    for name, expected in reference.items():
        if name == "messages" and isinstance(expected, list) and expected and isinstance(expected[-1], dict):
            problem = _missing(answer, text_of(expected[-1].get("content") or ""), "answer")
        elif name in fields and name != "messages":
            problem = _difference(fields[name], expected, name)
        else:
            searched = "\n".join([answer, *_texts_in(output)]) if answer == to_json(output) else answer
            problem = _missing(searched, as_text(expected), "answer")
        if problem:
            return Score(name="expected", value=False, passed=False, comment=problem)
    return Score(name="expected", value=True, passed=True)


def check_tools(expected: frozenset[str], called: Sequence[str]) -> Score:
    """In any order, and any number of times each."""
    if expected == set(called):
        return Score(name="tools", value=True, passed=True)
    wanted, got = (", ".join(sorted(set(names))) or "no tool" for names in (expected, called))
    return Score(name="tools", value=False, passed=False, comment=f"It called {got}, and should call {wanted}.")


def _difference(value: Any, expected: Any, name: str) -> str:
    if isinstance(expected, str):
        return _missing(as_text(value), expected, name)
    if value == expected:
        return ""
    return f"{name} is {shorten(to_json(value), 80)}, not {shorten(to_json(expected), 80)}."


def _missing(text: str, expected: str, name: str) -> str:
    # What looks the same is the same: é can be typed in two ways, and a pasted space is often a no-break one.
    text, expected = (NO_BREAK_SPACE.sub(" ", unicodedata.normalize("NFC", each)) for each in (text, expected))
    if expected in text:
        return ""
    nearly = ", except in another letter case" if expected.casefold() in text.casefold() else ""
    return f'The {name} does not contain "{shorten(expected, 80)}"{nearly}.'


def _texts_in(value: Any) -> Iterator[str]:
    """As JSON, a text's quotes and line breaks are escaped, and would not be found."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
