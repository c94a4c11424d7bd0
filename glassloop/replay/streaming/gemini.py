"""Gemini's generateContent. A chunk has the form of a whole reply, with some of its parts."""

from glassloop.log.wire.common import Json


def join(chunks: list[Json]) -> Json:
    whole: Json = {}
    candidates: dict[int, Json] = {}
    for chunk in chunks:
        whole |= chunk
        for piece in chunk.get("candidates") or []:
            candidate = candidates.setdefault(piece.get("index", 0), {"content": {"role": "model", "parts": []}})
            parts = candidate["content"]["parts"]
            for part in (piece.pop("content", None) or {}).get("parts") or []:
                if parts and _continues(parts[-1], part):
                    parts[-1] |= part | {"text": parts[-1]["text"] + part["text"]}
                else:
                    parts.append(part)
            candidate |= piece
    return whole | {"candidates": list(candidates.values())}


def split(whole: Json) -> list[Json]:
    return [whole]


def _continues(last: Json, part: Json) -> bool:
    both_text = "text" in last and "text" in part
    return both_text and bool(last.get("thought")) == bool(part.get("thought")) and "thoughtSignature" not in last
