"""The columns of a file of cases, and how the rows under a header are read in any kind of table."""

import re
from collections.abc import Sequence
from typing import Any

from glassloop.config.errors import UsageError

COLUMNS = ("input", "expected", "tools", "inputs", "outputs")
THREAD, RESUME = "__thread", "__resume"
CHECK, CONTEXT = "__expected", "context."  # how the names of such columns begin
NO_TOOLS = "none"  # in the tools column

HEADER_WITHIN = 50  # rows, which leaves room for a title and notes above it
LARGEST_MB = 50
NO_HEADER = (
    "has no header with a column named input. "
    "Start it with the row input,expected, or inputs,outputs for LangSmith's form."
)

Row = dict[str, Any]  # by the column's name, in lower case but for the NAME in context.NAME


def is_ours(name: str) -> bool:
    """Whether Glassloop reads the column. Any other is only passed to evaluators."""
    return name in (*COLUMNS, THREAD, RESUME) or name.startswith((CHECK, CONTEXT))


def header_score(cells: Sequence[str]) -> int:
    """How many of our columns a row names, or 0 if it names no input."""
    names = set(map(_name, cells))
    return sum(map(is_ours, names)) if names & {"input", "inputs"} else 0


def column_names(typed: Sequence[str], where: str) -> list[str]:
    names = [_name(name) for name in typed]
    ours = [name for name in names if is_ours(name)]
    if len(set(ours)) < len(ours):
        twice = next(name for name in ours if ours.count(name) > 1)
        raise UsageError(f"{where} names {twice!r} twice. Remove or rename one.")
    return names


def row_of(names: Sequence[str], cells: Sequence[str]) -> Row | None:
    """None if the row is empty, or repeats the header."""
    if not any(cells) or (cells[0].lower() == names[0].lower() and list(map(_name, cells)) == names):
        return None
    row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
    return {name: cell for name, cell in row.items() if name}


def _name(typed: str) -> str:
    field = re.fullmatch(r"context\s*\.\s*(.*)", typed.strip(), re.IGNORECASE)
    return CONTEXT + field[1] if field else typed.strip().lower()
