"""Turns an MCP tool's result into the content of its message."""

import json
from typing import Any

from glassloop.log.to_json import to_json


def content_of(blocks: list[dict[str, Any]], structured: Any) -> str:
    """Takes LangChain's content blocks, and the result's `structuredContent` if it has one."""
    texts = [block.get("text", f"[{block['type']}: {block.get('url', 'not shown')}]") for block in blocks]
    if structured is not None and not _is_repeated_in(texts, structured):
        texts.append(to_json(structured))
    return "\n".join(texts)


def _is_repeated_in(texts: list[str], structured: Any) -> bool:
    """Servers should send the same data as text too, but some send a summary, or no text."""
    values = [_parsed(text) for text in texts]
    return bool(texts) and any(structured in (value, {"result": value}) for value in (*texts, *values, texts, values))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
