"""The words in which two answers differ."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

PIECE = re.compile(r"\w+|\s+|.")
MOST_PIECES = 600  # that are compared, since the time grows with the square of their number
CONTEXT = 60  # characters kept on each side of a change


@dataclass(frozen=True)
class Stretch:
    """A part of both answers. It has changed if `old` and `new` differ."""

    old: str
    new: str


def word_changes(old: str, new: str) -> list[Stretch]:
    """In order. Long stretches that are the same are cut short, and so is what follows many changes."""
    first, second = PIECE.findall(old), PIECE.findall(new)
    start = next((n for n, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), None)
    start = min(len(first), len(second)) if start is None else start
    same, is_cut = "".join(first[:start]), max(len(first), len(second)) > start + MOST_PIECES
    first, second = first[start : start + MOST_PIECES], second[start : start + MOST_PIECES]
    stretches = [Stretch(same, same)] if same else []
    for _, a, a_end, b, b_end in SequenceMatcher(str.isspace, first, second, autojunk=False).get_opcodes():
        stretches = _joined(stretches, Stretch("".join(first[a:a_end]), "".join(second[b:b_end])))
    return [*map(_shortened, stretches), *([Stretch("…", "…")] if is_cut else [])]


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
