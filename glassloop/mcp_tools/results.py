"""Turns an MCP tool's result into the content of its message."""

from typing import Any

from glassloop.log.files import Block, file_in
from glassloop.log.to_json import to_json
from glassloop.runtime.answers import json_or_text


def content_of(blocks: list[Block], structured: Any) -> list[Block]:
    """Takes LangChain's content blocks, and the result's `structuredContent` if it has one."""
    content = [
        file.block() if (file := file_in(block)) else {"type": "text", "text": _text_of(block)} for block in blocks
    ]
    texts = [block["text"] for block in content if "text" in block]
    if structured is not None and not _is_repeated_in(texts, structured):
        content.append({"type": "text", "text": to_json(structured)})
    return content or [{"type": "text", "text": ""}]


def _text_of(block: Block) -> str:
    """A link to a file is only named. It is never fetched."""
    return str(block.get("text", f"[{block['type']}: {block.get('url', 'not shown')}]"))


def _is_repeated_in(texts: list[str], structured: Any) -> bool:
    """Servers should send the same data as text too, but some send a summary, or no text."""
    values = [json_or_text(text) for text in texts]
    return bool(texts) and any(structured in (value, {"result": value}) for value in (*texts, *values, texts, values))
