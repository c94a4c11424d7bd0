"""OpenAI's Chat Completions, Responses and embeddings, which most other servers speak too."""

from ..to_json import text_of
from .common import Api, Json, PartialReply, as_list, message, system, take_inputs


def _chat_messages(request: Json) -> list[Json]:
    return as_list(request.pop("messages", None)) or take_inputs(request)


def _read_chat(chunks: list[Json], draft: PartialReply) -> None:
    for chunk in chunks:
        draft.model = chunk.get("model") or draft.model
        draft.service_tier = chunk.get("service_tier") or draft.service_tier
        if usage := chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            draft.count(usage.get("prompt_tokens"), usage.get("completion_tokens"), cached)
        for choice in chunk.get("choices") or []:
            if not choice.get("index"):
                _read_delta(choice.get("delta") or choice.get("message") or {"content": choice.get("text")}, draft)


def _read_delta(delta: Json, draft: PartialReply) -> None:
    draft.text += text_of(delta.get("content") or delta.get("refusal") or "")
    draft.reasoning += text_of(delta.get("reasoning_content") or delta.get("reasoning") or "")
    for piece in delta.get("tool_calls") or []:
        function, place = piece.get("function") or {}, piece.get("index")
        call = draft.calls.setdefault(len(draft.calls) if place is None else place, {"id": "", "name": "", "args": ""})
        call["id"], call["name"] = call["id"] or piece.get("id") or "", call["name"] or function.get("name") or ""
        call["args"] += text_of(function.get("arguments") or "")


def _responses_messages(request: Json) -> list[Json]:
    items = as_list(request.pop("input", None))
    return system(request.pop("instructions", None)) + [_item_as_message(item) for item in items]


def _item_as_message(item: Json | str) -> Json:
    match item:
        case str():
            return message("user", item)
        case {"role": role, "content": list(blocks)}:
            texts = ("input_text", "output_text")
            return message(role, [{"type": "text", "text": b["text"]} if b.get("type") in texts else b for b in blocks])
        case {"role": role, "content": content}:
            return message(role, content)
        case {"type": "function_call"}:
            function = {"name": item.get("name"), "arguments": item.get("arguments")}
            return message("assistant", None, tool_calls=[{"id": item.get("call_id"), "function": function}])
        case {"type": "function_call_output"}:
            return message("tool", item.get("output"), tool_call_id=item.get("call_id"))
    return message(str(item.get("type", "item")), [item])


def _read_responses(chunks: list[Json], draft: PartialReply) -> None:
    """A stream's last event holds the whole response, so its pieces matter only if it broke off."""
    whole = next((r for chunk in reversed(chunks) if (r := chunk.get("response") or chunk).get("output")), None)
    if not whole:
        draft.text = "".join(chunk["delta"] for chunk in chunks if chunk.get("type") == "response.output_text.delta")
        whole = chunks[-1].get("response") or chunks[-1]
    draft.model, draft.service_tier = whole.get("model") or "", whole.get("service_tier") or ""
    if usage := whole.get("usage"):
        cached = (usage.get("input_tokens_details") or {}).get("cached_tokens")
        draft.count(usage.get("input_tokens"), usage.get("output_tokens"), cached)
    for place, item in enumerate(whole.get("output") or []):
        match item.get("type"):
            case "message":
                draft.text += "".join(block.get("text") or block.get("refusal") or "" for block in item["content"])
            case "reasoning":
                draft.reasoning += "".join(block.get("text", "") for block in item.get("summary") or [])
            case "function_call":
                draft.calls[place] = {"id": item.get("call_id"), "name": item["name"], "args": item["arguments"]}


_PLACE = ("openai", "/v1", "https://api.openai.com", ('"Authorization: Bearer $OPENAI_API_KEY"',))
APIS = (
    Api("openai-chat", "(/chat)?/completions", *_PLACE, _chat_messages, _read_chat),
    Api("openai-responses", "/responses", *_PLACE, _responses_messages, _read_responses),
    Api("openai-embeddings", "/embeddings", *_PLACE, take_inputs, _read_chat, embeds=True),
)
