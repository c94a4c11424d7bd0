"""Attachments and images from tools, as HTML. Only bytes that we hold are shown, so the browser fetches nothing."""

from collections.abc import Iterable
from html import escape

from glassloop.log.find_attachments import Block, File, describe, file_in, files_in, name_of_text_file
from glassloop.log.turn_parts import ToolCall
from glassloop.models.images import ImageRules, fitted

# No format is taken as it is, so the browser gets only images that we have encoded ourselves.
THUMBNAIL = ImageRules(longest_side=800, most_bytes=200_000, formats=())
LARGEST_SVG = 2_000_000  # bytes
MOST_SHOWN = 20


def thumbnails(files: Iterable[File], more_html: str = "") -> str:
    html = "".join(map(_thumbnail, list(dict.fromkeys(files))[-MOST_SHOWN:])) + more_html
    return f'<span class="gl-files">{html}</span>' if html else ""


def attachments(blocks: Iterable[Block]) -> str:
    """The files that came with a question."""
    blocks = list(blocks)
    text_files = "".join(map(_label, filter(None, map(name_of_text_file, blocks))))
    return thumbnails(filter(None, map(file_in, blocks)), text_files)


def of_result(call: ToolCall) -> str:
    return thumbnails(files_in(call.message["content"])) if call.message else ""


def _thumbnail(file: File) -> str:
    if file.mime_type == "image/svg+xml":  # in an <img> it runs no script, and loads nothing
        shown = file if file.size <= LARGEST_SVG else None
    else:
        shown = fitted(file, THUMBNAIL) if file.is_image else None
    if not shown:
        return _label(describe(file))
    about = escape(describe(file))
    return f'<img src="data:{shown.mime_type};base64,{escape(shown.base64)}" alt="{about}" title="{about}">'


def _label(words: str) -> str:
    return f'<span class="gl-tag">{escape(words)}</span>'
