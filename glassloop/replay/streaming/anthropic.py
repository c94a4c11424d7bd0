"""Anthropic's Messages. A stream opens each block empty, and fills it with deltas."""

import json

from glassloop.log.wire.common import Json

TEXTS = ("text", "thinking", "signature")  # a block's fields that have a delta of the same name


def join(chunks: list[Json]) -> Json:
    [whole] = (chunk["message"] for chunk in chunks if chunk["type"] == "message_start")
    blocks: dict[int, Json] = {}
    for chunk in chunks:
        match chunk:
            case {"type": "content_block_start"}:
                blocks[chunk["index"]] = chunk["content_block"]
            case {"type": "content_block_delta", "delta": {"citation": citation}}:
                blocks[chunk["index"]]["citations"] = [*(blocks[chunk["index"]].get("citations") or []), citation]
            case {"type": "content_block_delta", "delta": delta}:
                block = blocks[chunk["index"]]
                block |= {name: (block.get(name) or "") + delta[name] for name in delta if name != "type"}
            case {"type": "message_delta"}:
                counts = {name: count for name, count in (chunk.get("usage") or {}).items() if count is not None}
                whole |= chunk["delta"] | {"usage": (whole.get("usage") or {}) | counts}
    for block in blocks.values():
        if arguments := block.pop("partial_json", ""):
            block["input"] = json.loads(arguments)
    return {**whole, "content": list(blocks.values())}


def split(whole: Json) -> list[Json]:
    ending = {name: whole.get(name) for name in ("stop_reason", "stop_sequence")}
    chunks: list[Json] = [{"type": "message_start", "message": whole | dict.fromkeys(ending) | {"content": []}}]
    for index, block in enumerate(whole["content"]):
        empty: Json = {name: type(block[name])() for name in (*TEXTS, "input", "citations") if block.get(name)}
        deltas = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations") or []]
        deltas += [{"type": f"{name}_delta", name: block[name]} for name in TEXTS if name in empty]
        if "input" in empty:
            deltas.append({"type": "input_json_delta", "partial_json": json.dumps(block["input"])})
        chunks.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        chunks += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        chunks.append({"type": "content_block_stop", "index": index})
    usage = whole.get("usage") or {"output_tokens": 0}
    return [*chunks, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]
