"""Turns an MCP tool's result, or its error, into what the model is told."""

from typing import Any

from mcp import MCPError, types

from glassloop.log.find_attachments import Block, File, file_in
from glassloop.log.to_json import to_json
from glassloop.runtime.check_decisions import json_or_text


def content_of(result: types.CallToolResult) -> list[Block]:
    """LangChain's content blocks."""
    content = [_block_of(part) for part in result.content]
    texts = [block["text"] for block in content if "text" in block]
    if (structured := result.structured_content) is not None and not _is_repeated_in(texts, structured):
        content.append(text_block(to_json(structured)))
    return content or [text_block("")]


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def words_of(error: MCPError) -> str:
    """The server's own words for a JSON-RPC error."""
    if error.code == types.URL_ELICITATION_REQUIRED and isinstance(error.data, dict):
        asked = [each for each in error.data.get("elicitations") or [] if isinstance(each, dict)]
        return " ".join(asks_to_open(each.get("url"), each.get("message")) for each in asked) or error.message
    details = "" if error.data in (None, "") else f" {to_json(error.data)}"
    return f"The server answered with error {error.code}: {error.message}{details}"


def asks_to_open(url: object, reason: object) -> str:
    cure = "Give them the address, and call again when they say that it is done."
    return f"The server needs the user to open {url} first. Its reason: {to_json(reason)}. {cure}"


def _block_of(part: types.ContentBlock) -> Block:
    match part.resource if isinstance(part, types.EmbeddedResource) else part:
        case types.TextContent(text=text) | types.TextResourceContents(text=text):
            return text_block(text)
        case types.ImageContent(data=data, mime_type=kind) | types.BlobResourceContents(blob=data, mime_type=kind):
            file = kind and file_in(File(kind, data).block())
            return file.block() if file else text_block("[file: not shown]")
        case types.ResourceLink(uri=uri, mime_type=kind):  # only named, and never fetched
            return text_block(f"[{'image' if str(kind).startswith('image/') else 'file'}: {uri}]")
    return text_block(f"[{part.type}: not shown]")


def _is_repeated_in(texts: list[str], structured: Any) -> bool:
    """Servers should send the same data as text too, but some send a summary, or no text."""
    values = [json_or_text(text) for text in texts]
    return bool(texts) and any(structured in (value, {"result": value}) for value in (*texts, *values, texts, values))
