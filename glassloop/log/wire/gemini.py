"""Gemini's generateContent and embeddings. The model's name is in the URL."""

from .common import Api, Json, PartialReply, as_list, message, system


def _messages(request: Json) -> list[Json]:
    instruction = request.pop("systemInstruction", None) or request.pop("system_instruction", None)
    contents = as_list(request.pop("contents", None))
    return system(instruction and _blocks(instruction)) + [message(c.get("role", "user"), _blocks(c)) for c in contents]


def _inputs(request: Json) -> list[Json]:
    return [message("input", _blocks(each.pop("content"))) for each in request.pop("requests", None) or [request]]


def _blocks(content: Json) -> list[Json]:
    parts = as_list(content.get("parts"))
    return [{"type": "text", "text": part["text"]} if "text" in part else part for part in parts]


def _read(chunks: list[Json], draft: PartialReply) -> None:
    for chunk in chunks:
        draft.model = chunk.get("modelVersion") or draft.model
        if usage := chunk.get("usageMetadata"):
            read = usage.get("promptTokenCount", 0) + usage.get("toolUsePromptTokenCount", 0)
            written = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0)
            draft.count(read, written, usage.get("cachedContentTokenCount"))
        [first, *_] = chunk.get("candidates") or [{}]
        for part in (first.get("content") or {}).get("parts") or []:
            if call := part.get("functionCall"):
                made = {"id": call.get("id") or "", "name": call.get("name"), "args": call.get("args") or {}}
                draft.calls[len(draft.calls)] = made
            elif part.get("thought"):
                draft.reasoning += part.get("text", "")
            else:
                draft.text += part.get("text", "")


_PLACE = (
    "google_genai",
    "/v1beta",
    "https://generativelanguage.googleapis.com",
    ('"x-goog-api-key: $GOOGLE_API_KEY"',),
)
_MODEL = r"/(models|tunedModels)/(?P<model>[\w.@-]+)"
APIS = (
    Api("gemini", f"{_MODEL}:(generateContent|streamGenerateContent)", *_PLACE, _messages, _read),
    Api("gemini-embeddings", f"{_MODEL}:(embedContent|batchEmbedContents)", *_PLACE, _inputs, _read, embeds=True),
)
