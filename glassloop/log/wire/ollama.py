"""Ollama's own API. It streams one JSON object to a line."""

from .common import Api, Json, PartialReply, as_list, system, take_inputs


def _messages(request: Json) -> list[Json]:
    return system(request.pop("system", None)) + (as_list(request.pop("messages", None)) or take_inputs(request))


def _read(chunks: list[Json], draft: PartialReply) -> None:
    for chunk in chunks:
        draft.model = chunk.get("model") or draft.model
        piece = chunk.get("message") or chunk
        draft.text += piece.get("content") or piece.get("response") or ""
        draft.reasoning += piece.get("thinking") or ""
        for call in piece.get("tool_calls") or []:
            function = call["function"]
            made = {"id": call.get("id") or "", "name": function.get("name"), "args": function.get("arguments") or {}}
            draft.calls[len(draft.calls)] = made
        if "prompt_eval_count" in chunk or "eval_count" in chunk:
            draft.count(chunk.get("prompt_eval_count"), chunk.get("eval_count"))


_PLACE = ("ollama", "", "http://localhost:11434", ())
APIS = (
    Api("ollama", "/api/(chat|generate)", *_PLACE, _messages, _read),
    Api("ollama-embeddings", "/api/(embed|embeddings)", *_PLACE, take_inputs, _read, embeds=True),
)
