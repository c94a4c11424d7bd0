"""Turns a recorded reply into a streamed one or a whole one, for code that now asks for the other kind."""

import json
from types import ModuleType

from glassloop.log.wire import MALFORMED, chunks_of

from . import anthropic, gemini, ollama, openai_chat, openai_responses

# Each has `join(chunks) -> the whole reply` and `split(whole) -> chunks`.
FORMATS: dict[str, ModuleType] = {
    "openai-chat": openai_chat,
    "openai-responses": openai_responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "ollama": ollama,
}


def converted(api: str, text: str, streamed: bool) -> tuple[str, str] | None:
    """The content type and the body. None if the reply cannot be read."""
    try:
        if not streamed:
            return "application/json", json.dumps(FORMATS[api].join(chunks_of(text)))
        chunks = FORMATS[api].split(json.loads(text))
    except MALFORMED:
        return None
    if api == "ollama":
        return "application/x-ndjson", "".join(f"{json.dumps(chunk)}\n" for chunk in chunks)
    names = [f"event: {chunk['type']}\n" if "type" in chunk else "" for chunk in chunks]
    events = [f"{name}data: {json.dumps(chunk)}\n\n" for name, chunk in zip(names, chunks, strict=True)]
    return "text/event-stream", "".join(events) + "data: [DONE]\n\n" * (api == "openai-chat")
