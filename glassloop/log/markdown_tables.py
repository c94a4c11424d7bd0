"""Tables in Markdown as models write them: a formula in a cell may have a `|`, and `<br>` breaks a cell's line."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from .maths import formula_at

HIDDEN_BAR = "\0"  # the parser has already replaced any NUL of the text's own
UNDER_THE_HEADER = re.compile(r"[ >]*+\|?( *+:?-++:? *+\|)++( *+:?-++:?)? *+")
BAR = re.compile(r"(?<!\\)\|")
FORMULA_START = re.compile(r"\$|\\[(\[]")
LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def table_cells_plugin(markdown: MarkdownIt) -> None:
    markdown.core.ruler.before("block", "hide_bars", _hide_bars)
    markdown.core.ruler.after("block", "show_bars", _show_bars)
    markdown.core.ruler.after("inline", "break_lines", _break_lines)


def _hide_bars(state: StateCore) -> None:
    """Only in a row that has too many cells, since the prices in `| $$ | $$ |` also look like a formula."""
    lines, columns = state.src.split("\n"), 0
    for number, (line, below) in enumerate(pairwise([*lines, ""])):
        if UNDER_THE_HEADER.fullmatch(below):
            columns = _count_cells(below)
        elif not line.strip():
            columns = 0
        if columns and _count_cells(line) > columns:
            lines[number] = _with_bars_hidden(line)
    state.src = "\n".join(lines)


def _count_cells(row: str) -> int:
    return len(BAR.split(row.strip(" >").removeprefix("|").removesuffix("|")))


def _with_bars_hidden(row: str) -> str:
    pieces, place = [], 0
    while found := FORMULA_START.search(row, place):
        formula = formula_at(row, found.start(), len(row))
        pieces += [row[place : found.start()], BAR.sub(HIDDEN_BAR, formula) or found[0]]
        place = found.start() + len(formula or found[0])
    return "".join(pieces) + row[place:]


def _show_bars(state: StateCore) -> None:
    for token in state.tokens:
        token.content = token.content.replace(HIDDEN_BAR, "|")


def _break_lines(state: StateCore) -> None:
    for before, cell in pairwise(state.tokens):
        if before.type in ("td_open", "th_open"):
            cell.children = [piece for token in cell.children or () for piece in _split_at_breaks(token)]


def _split_at_breaks(token: Token) -> list[Token]:
    if token.type != "text":
        return [token]
    pieces = []
    for line in LINE_BREAK.split(token.content):
        pieces += [Token("hardbreak", "br", 0), token.copy(content=line)]
    return pieces[1:]
