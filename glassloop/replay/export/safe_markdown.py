"""Text from users, models and tools as Markdown that loads no image and holds no HTML, wherever it is pasted."""

import re
from functools import cache

from markdown_it import MarkdownIt

from glassloop.config.keys import hide_keys
from glassloop.log.markdown_tables import BAR
from glassloop.log.maths import BETWEEN_DOLLARS, STARS_BETWEEN_OPERANDS, formula_at, latex_in, maths_plugin

CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
PUNCTUATION = re.compile(r"[\\`*_\[\]<>#|~$&]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
DRAWN_BY_GITHUB = re.compile(r"mermaid|geojson|topojson|stl", re.IGNORECASE)  # such a block can load an image
IN_A_LINE = re.compile(
    r"(?P<formula>\\\([^`]{1,400}?\\\)|\\\[[^`]{1,400}?\\\]|\$\$[^`\s][^`]{0,400}?\$\$"
    rf"|{BETWEEN_DOLLARS.pattern})"
    r"|(?P<kept>\\.|(?<!`)(?P<ticks>`{1,3})(?!`).{1,1000}?(?<!`)(?P=ticks)(?!`))"
    rf"|<(?=\S)|(?<=!)\[|{STARS_BETWEEN_OPERANDS.pattern}"
)
LONGEST_PROSE = 60_000  # characters; more would be slow to parse


def escaped(text: str) -> str:
    """As it was typed, on one line."""
    return PUNCTUATION.sub(r"\\\g<0>", " ".join(_visible(text).split()))


def quoted(text: str) -> str:
    """As it was typed. Only a code block can keep indentation."""
    lines = _visible(text).strip("\n").split("\n")
    if any(line[:1].isspace() for line in lines):
        return fenced(text)
    return "\n".join(f"> {escaped(line)}  " for line in lines).rstrip()


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{_visible(text).rstrip()}\n{fence}"


def prose(text: str) -> str:
    """A model's Markdown, with its formatting. If a second reading is in any doubt, it goes in a code block."""
    if len(text) > LONGEST_PROSE:
        return fenced(text)
    markdown = _defused(_visible(text).strip("\n"))
    return markdown if all(_is_harmless(markdown, parser) for parser in _strict_parsers()) else fenced(text)


def _visible(text: str) -> str:
    """A terminal would obey ESC, so each control code is spelt out."""
    text = hide_keys(text).replace("\r\n", "\n")
    return CONTROL_CODES.sub(lambda code: code[0].encode("unicode_escape").decode(), text)


def _defused(markdown: str) -> str:
    lines = markdown.split("\n")
    result = [IN_A_LINE.sub(_defuse, line) for line in lines]
    for token in reversed(_chat_parser().parse(markdown)):
        first, after = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            result[first:after] = lines[first:after]
            result[first] = DRAWN_BY_GITHUB.sub("text", lines[first]) if token.info else lines[first]
        elif token.type == "formula":
            indent = re.split(r"\$\$|\\\[", lines[first])[0]
            block = fenced(token.content[2:-2].strip(), "math").split("\n")
            result[first:after] = [indent + line for line in block]
    return "\n".join(result)


def _defuse(found: re.Match[str]) -> str:
    if typed := found["formula"]:
        if formula_at(found.string, *found.span()) != typed:
            return typed[:2] + IN_A_LINE.sub(_defuse, typed[2:])
        latex = BAR.sub(r"\\vert ", latex_in(typed).strip())  # a bar would end a table's cell
        return f"$`{latex}`$"  # maths on GitHub, and code anywhere else
    return found["kept"] or "".join(f"\\{character}" for character in found[0])


def _is_harmless(markdown: str, parser: MarkdownIt) -> bool:
    blocks = parser.parse(f"{markdown}\n\nend")
    tokens = [token for block in blocks for token in (block, *(block.children or ()))]
    return blocks[-1].type == "paragraph_close" and not any(  # or a code block was left open
        token.type in ("image", "html_block", "html_inline")
        or (token.type == "text" and "![" in token.content)  # another message could supply its address
        or (token.type == "fence" and DRAWN_BY_GITHUB.search(token.info))
        for token in tokens
    )


@cache
def _chat_parser() -> MarkdownIt:
    return MarkdownIt("js-default").use(maths_plugin)


@cache
def _strict_parsers() -> list[MarkdownIt]:
    """With tables and without, as they split a line differently. `text_join` would hide which brackets are escaped."""
    return [MarkdownIt("commonmark").enable(rules).disable("text_join") for rules in ([], ["table"])]
