"""The words in which two answers differ."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

PIECE = re.compile(r"\w+|\s+|.")
MOST_PIECES = 240  # No more are compared, since the time grows with the square of their number.
CONTEXT = 60  # characters kept on each side of a change


@dataclass(frozen=True)
class Stretch:
    """A part of both answers. It has changed if `old` and `new` differ."""

    old: str
    new: str


def word_changes(old: str, new: str) -> list[Stretch]:
    """In order. Long stretches that are the same are cut short, and so is what follows many changes."""
    first, second = PIECE.findall(old), PIECE.findall(new)
    start = _in_common(first, second)
    end = _in_common(first[start:][::-1], second[start:][::-1])
    before, after = "".join(first[:start]), "".join(first[len(first) - end :])
    first, second = first[start : len(first) - end], second[start : len(second) - end]
    if max(len(first), len(second)) > MOST_PIECES:
        first, second, after = first[:MOST_PIECES], second[:MOST_PIECES], "…"
    stretches: list[Stretch] = []
    for _, a, a_end, b, b_end in SequenceMatcher(str.isspace, first, second, autojunk=False).get_opcodes():
        stretches = _joined(stretches, Stretch("".join(first[a:a_end]), "".join(second[b:b_end])))
    whole = [Stretch(before, before), *stretches, Stretch(after, after)]
    return [_shortened(each) for each in whole if each.old or each.new]


def _in_common(first: list[str], second: list[str]) -> int:
    """How many pieces both begin with."""
    unequal = (place for place, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unequal, min(len(first), len(second)))


def _joined(stretches: list[Stretch], added: Stretch) -> list[Stretch]:
    """Two changes with only a space between them read better as one."""
    match stretches:
        case [*rest, changed, space] if space.old == space.new == " " and added.old != added.new:
            return [*rest, Stretch(f"{changed.old} {added.old}", f"{changed.new} {added.new}")]
    return [*stretches, added]


def _shortened(stretch: Stretch) -> Stretch:
    if stretch.old != stretch.new or len(stretch.old) <= 3 * CONTEXT:
        return stretch
    text = f"{stretch.old[:CONTEXT]} … {stretch.old[-CONTEXT:]}"
    return Stretch(text, text)
