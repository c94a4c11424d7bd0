r"""Maths in Markdown. `$…$`, `$$…$$`, `\(…\)` and `\[…\]` become MathML, which the browser draws by itself.

Prices, shell variables and a citation such as `\[1\]` stay text, and so does the star in `2*3*4`.
"""

import re
from functools import lru_cache
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import Element

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

LONGEST_FORMULA = 4000  # characters
CLOSING = {"$$": "$$", r"\(": r"\)", r"\[": r"\]"}
# These repeat their arguments, so a short formula can expand without limit.
EXPANDS = re.compile(r"\\(def|let|sideset|(re)?new(command|environment)|DeclareMathOperator)(?![a-zA-Z])")
# The attributes that only say how a formula looks. `href`, `style` and `class` could load or cover something.
LAYOUT = {"accent", "columnalign", "display", "displaystyle", "fence", "form", "largeop", "linethickness"}
LAYOUT |= {"mathvariant", "movablelimits", "notation", "scriptlevel", "stretchy"}
SIZES, SMALL_SIZE = {"lspace", "maxsize", "minsize", "rspace", "width"}, re.compile(r"\d(\.\d+)?(em|ex|pt|px)?")
STARS_BETWEEN_OPERANDS = re.compile(r"(?<=[A-Za-z0-9π²³%)\]])\*\*?(?=[A-Za-z0-9π(]|-\d)")
PROSE = re.compile(r"[ ,.][A-Za-z ,.]*")  # between the signs in "$$ or $$$"
CITATION = re.compile(r"\^?[^\W_]([^\W_]|[ ,;.:\u2013-])*")  # between escaped brackets, as in \[1\] or \[see 2-4\]
# Pandoc's rule is that no space follows the first sign or precedes the last, and no digit follows that. Shell variables
# need more: no letter touches the signs from outside, and nothing opens after the last.
BETWEEN_DOLLARS = re.compile(
    r"(?<![A-Za-z0-9$])\$(?=[^\s$])[^$\n`]{1,400}+(?<![\s\\(/:\"])(?<!US)\$(?![A-Za-z0-9_${(])"
)
ONLY_IN_MATHS, WORDS = re.compile(r"[\\^_=]"), re.compile(r" [a-z]{2,}\b(?!\()|\b[a-z]{3,} ")


def maths_plugin(markdown: MarkdownIt) -> None:
    markdown.block.ruler.before("table", "formula", _formula_on_its_own_lines, {"alt": ["paragraph", "list"]})
    markdown.inline.ruler.before("escape", "formula", _formula_in_a_line)
    markdown.inline.ruler.before("emphasis", "arithmetic", _arithmetic)
    markdown.add_render_rule("formula", _render)


def formula_at(source: str, start: int, stop: int) -> str:
    """The formula that starts here, with its delimiters, or nothing."""
    if not (closing := CLOSING.get(source[start : start + 2])):
        found = BETWEEN_DOLLARS.match(source, start, stop)
        return found[0] if found and (ONLY_IN_MATHS.search(found[0]) or not WORDS.search(found[0])) else ""
    end = source.find(closing, start + 2, min(stop, start + LONGEST_FORMULA))
    latex = source[start + 2 : end] if end >= 0 else ""
    is_prose = "`" in latex or (closing == "$$" and len(latex.strip()) > 1 and PROSE.fullmatch(latex))
    is_citation = closing == r"\]" and CITATION.fullmatch(latex)
    return "" if not latex.strip() or is_prose or is_citation else source[start : end + 2]


def is_centred(formula: str) -> bool:
    return formula.startswith(("$$", r"\["))


def latex_in(formula: str) -> str:
    return formula[2:-2] if formula[:2] in CLOSING else formula[1:-1]


def _formula_in_a_line(state: StateInline, silent: bool) -> bool:
    if not (formula := formula_at(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("formula", "math", 0).content = formula
    state.pos += len(formula)
    return True


def _formula_on_its_own_lines(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Read before any other block, since a line of it may look like a list, a table or a heading's underline."""
    start = state.bMarks[first] + state.tShift[first]
    formula = formula_at(state.src, start, state.eMarks[last - 1])
    if not is_centred(formula) or state.is_code_block(first):
        return False
    after = first + formula.count("\n") + 1
    if state.src[start + len(formula) : state.eMarks[after - 1]].strip():  # the line goes on as a sentence
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.map = state.getLines(first, after, state.blkIndent, False).strip(), [first, after]
        state.line = after
    return True


def _arithmetic(state: StateInline, silent: bool) -> bool:
    if not (stars := STARS_BETWEEN_OPERANDS.match(state.src, state.pos, state.posMax)):
        return False
    opener = state.delimiters[-1] if state.delimiters else None
    if opener and opener.open and opener.length == len(stars[0]) and not state.src[stars.end()].isdigit():
        return False  # it ends emphasis inside a word, as in **H**yper**T**ext
    if not silent:
        state.pending += stars[0]
    state.pos = stars.end()
    return True


def _render(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    return as_mathml(tokens[index].content)


@lru_cache(maxsize=512)  # a streaming answer is rendered again for each token
def as_mathml(formula: str) -> str:
    """What cannot be converted is shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    as_typed, display = f"<code>{escape(formula)}</code>", "block" if is_centred(formula) else "inline"
    if EXPANDS.search(formula):
        return as_typed
    latex = re.sub(r"(\\(?:begin|end))\{(aligned|gathered)\}", r"\1{align*}", latex_in(formula))  # it knows neither
    try:
        return _as_html(convert_to_element(latex, display=display))
    except Exception:  # its errors have no common base
        return as_typed


def _as_html(element: Element) -> str:
    """The library's own output leaves the text unescaped, so `\\text{<img …>}` would become an element."""
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.attrib.items()
        if name in LAYOUT or (name in SIZES and SMALL_SIZE.fullmatch(value))
    )
    content = escape(unescape(element.text or "")) + "".join(map(_as_html, element))
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"
