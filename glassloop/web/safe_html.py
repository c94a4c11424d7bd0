"""Text from users, models and tools, as HTML that can load nothing and run nothing.

`st.markdown` and widget labels fetch images and make maths of dollar signs, so such text never goes to them.
"""

import json
import re
from functools import cache, lru_cache
from html import escape as _escape
from textwrap import dedent
from typing import Any

import streamlit as st
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from streamlit.delta_generator import DeltaGenerator

from glassloop.config.keys import hide_keys
from glassloop.log.find_attachments import File, without_files
from glassloop.log.markdown_tables import table_cells_plugin
from glassloop.log.maths import maths_plugin
from glassloop.record.tracebacks import is_users

from .attachment_previews import thumbnails

FOLDED_FROM = 1200  # characters
LONGEST_SHOWN = 60_000
MOST_CELLS = 10_000
FRAME = re.compile(r'^[ |]*File "(?P<file>.*)", line (\d+), in (.*)\n((?: {4}(?![ |]*File ).*\n)*)', re.MULTILINE)


def escape(text: object) -> str:
    return _escape(str(text))


def show(html: str, place: DeltaGenerator | None = None) -> None:
    (place or st).html(f'<div class="gl">{html}</div>')


def markdown(text: str) -> str:
    shown = text[:LONGEST_SHOWN]
    # Markdown pads short rows to the header's width, so a little text can make a table big enough to freeze the page.
    blocks = [block.split("\n") for block in shown.split("\n\n") if "|" in block]
    cells = sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks)
    rendered: str = _renderer(tables=cells <= MOST_CELLS).render(shown)
    return f'<div class="gl-prose">{rendered}</div>{_rest(text)}'


def code(text: str, language: str = "") -> str:
    shown = text[:LONGEST_SHOWN]
    block = f'<pre class="gl-code" tabindex="0">{_highlighted(shown, language) or escape(shown)}</pre>'
    return block + _rest(text) if len(text) > LONGEST_SHOWN else _copyable(block)


def data(value: Any) -> str:
    """Text as it is and anything else as JSON, folded if it is long. An image in it shows as a thumbnail."""
    files: list[File] = []
    text = value if isinstance(value, str) else json.dumps(without_files(value, files), indent=2, ensure_ascii=False)
    block = code(text, "" if isinstance(value, str) else "json")
    if len(text) >= FOLDED_FROM:
        block = fold(f"{escape(' '.join(text[:70].split()))}… <small>{len(text):,} characters</small>", block)
    return block + thumbnails(files)


def traceback(report: str) -> str:
    """Open at the last line of the user's own code, with the whole of it folded below."""
    users_frames = [frame for frame in FRAME.finditer(report) if is_users(frame["file"])]
    whole = fold("Whole traceback" if users_frames else "Traceback", code(report, "pytb"))
    if not users_frames:
        return whole
    file, line, function, source = users_frames[-1].groups()
    where = f"<b>{escape(function)}</b>, line {line} of <code>{escape(file)}</code>"
    lines = code(dedent(source).rstrip()) if source else ""
    return f'<div class="gl-stack"><p>In {where}</p>{lines}{whole}</div>'


def fold(summary_html: str, html: str, opened: bool = False) -> str:
    return f'<details class="gl-fold"{" open" * opened}><summary>{summary_html}</summary>{html}</details>'


def alert(text: str, kind: str = "error", more_html: str = "") -> str:
    """`kind` is error, wait or info."""
    role = "alert" if kind == "error" else "status"
    return f'<div class="gl-alert {kind}" role="{role}"><p>{escape(hide_keys(text))}</p>{more_html}</div>'


def hint(text: str) -> str:
    return f'<p class="gl-hint">{escape(text)}</p>'


def tag(text: str, kind: str = "") -> str:
    return f'<span class="gl-tag {kind}">{escape(text)}</span>'


def button(
    html: str,
    action: str,
    value: object = "",
    kind: str = "gl-button",
    current: bool = False,
    label: str = "",
    disabled: bool = False,
) -> str:
    """A click reaches the handler that `bridge.mount` was given for the action. `label` is for screen readers."""
    attributes = f'data-action="{action}" data-value="{attribute(value)}"' + ' aria-current="true"' * current
    attributes += (f' aria-label="{escape(label)}"' if label else "") + " disabled" * disabled
    return f'<button type="button" class="{kind}" {attributes}>{html}</button>'


def attribute(value: object) -> str:
    """JSON for a data attribute. The page's sanitiser drops an attribute that has angle brackets."""
    return escape(json.dumps(value).replace("<", "\\u003c").replace(">", "\\u003e"))


def _copyable(block: str) -> str:
    return f'<div class="gl-copyable"><button type="button" data-copy="">Copy</button>{block}</div>'


def _rest(text: str) -> str:
    left = len(text) - LONGEST_SHOWN
    return hint(f"{left:,} more characters are not shown. The export has them all.") if left > 0 else ""


@lru_cache(maxsize=128)
def _highlighted(text: str, language: str, _attributes: str = "") -> str:
    if not language or len(text) > 20_000:
        return ""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return highlight(text, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    except ClassNotFound:
        return ""


def _link_open(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    tokens[index].attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return str(renderer.renderToken(tokens, index, options, env))


def _fence(renderer: Any, *arguments: Any) -> str:
    return _copyable(RendererHTML.fence(renderer, *arguments))


@cache
def _renderer(tables: bool) -> MarkdownIt:
    renderer = MarkdownIt("js-default", {"highlight": _highlighted, "breaks": True})
    renderer.use(maths_plugin).use(table_cells_plugin)
    renderer.add_render_rule("link_open", _link_open)
    renderer.add_render_rule("fence", _fence)
    return renderer.disable(["image"] if tables else ["image", "table"])
