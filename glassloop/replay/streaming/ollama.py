"""Ollama's chat and generate. A chunk has the form of a whole reply, and the last one has the counts."""

from glassloop.log.wire.common import Json

GROWING = ("content", "response", "thinking", "tool_calls")


def join(chunks: list[Json]) -> Json:
    whole = chunks[-1] | _joined(chunks)
    if messages := [chunk["message"] for chunk in chunks if "message" in chunk]:
        whole["message"] = messages[-1] | _joined(messages)
    return whole


def split(whole: Json) -> list[Json]:
    return [whole]


def _joined(pieces: list[Json]) -> Json:
    joined: Json = {}
    for piece in pieces:
        for name in filter(piece.get, GROWING):
            joined[name] = joined[name] + piece[name] if name in joined else piece[name]
    return joined
