"""Anthropic's Messages."""

from .common import Api, Json, PartialReply, as_list, system


def _messages(request: Json) -> list[Json]:
    return system(request.pop("system", None)) + as_list(request.pop("messages", None))


def _read(chunks: list[Json], draft: PartialReply) -> None:
    usage: Json = {}
    for chunk in chunks:
        whole = chunk.get("message") or chunk
        draft.model = whole.get("model") or draft.model
        usage |= {name: count for name, count in (whole.get("usage") or {}).items() if count is not None}
        for place, block in enumerate(whole.get("content") or []):
            _read_block(place, block, draft)
        if block := chunk.get("content_block") or chunk.get("delta"):
            _read_block(chunk.get("index"), block, draft)
    if usage:  # `input_tokens` leaves out what the cache held or took
        cached, newly_cached = usage.get("cache_read_input_tokens", 0), usage.get("cache_creation_input_tokens", 0)
        read = usage.get("input_tokens", 0) + cached + newly_cached
        draft.count(read, usage.get("output_tokens"), cached, newly_cached)


def _read_block(place: int | None, block: Json, draft: PartialReply) -> None:
    draft.text += block.get("text") or ""
    draft.reasoning += block.get("thinking") or ""
    if block.get("type") == "tool_use":
        draft.calls[place] = {"id": block.get("id"), "name": block.get("name"), "args": block.get("input") or ""}
    elif "partial_json" in block and place in draft.calls:
        draft.calls[place]["args"] += block["partial_json"]


_HEADERS = ('"x-api-key: $ANTHROPIC_API_KEY"', "'anthropic-version: 2023-06-01'")
APIS = (Api("anthropic", "/messages", "anthropic", "/v1", "https://api.anthropic.com", _HEADERS, _messages, _read),)
