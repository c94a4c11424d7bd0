"""ChatOpenAI, keeping what other servers add to OpenAI's format: reasoning, and signatures that must go back."""

import warnings
from typing import Any

import httpx2
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from glassloop.log.to_json import text_of, to_json

from .boundary import Boundary
from .provider_errors import NotAModel

REASONING = ("reasoning_content", "reasoning")
DETAILS = "reasoning_pieces"
SIGNATURES = "tool_call_extras"

# The client warns of each field that is not of OpenAI's type. Those are put right below.
warnings.filterwarnings("ignore", r"(?s)Pydantic serializer warnings.*field_name='(content|arguments|id|\w+_reason)'")


class StreamingClient(httpx2.Client):
    """A provider's client reads a reply that is no stream as an empty one. Here it becomes one chunk, or an error."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = super().send(request, **options)
        kind = response.headers.get("Content-Type", "")
        if not (response.is_success and ("json" in kind or "html" in kind)):
            return response
        body = response.read().strip()
        if body.startswith(b"{") and (b'"choices"' in body or b'"error"' in body):
            return httpx2.Response(200, content=b"data: %b\n\n" % b" ".join(body.splitlines()), request=request)
        if body and not body.startswith((b"data:", b"event:", b":")):
            raise NotAModel
        return response


class OpenAICompatible(Boundary, ChatOpenAI):
    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        choices = chunk["choices"] = chunk.get("choices") or []
        delta = choices[0].get("delta") or choices[0].get("message") or {} if choices else {}
        extras = {name: delta[name] for name in REASONING if delta.get(name)}
        if details := delta.get("reasoning_details"):  # boxed, or LangChain would join every field of theirs
            extras[DETAILS] = [{"piece": piece} for piece in details]
        content = delta.get("content") or delta.get("refusal") or ""
        if isinstance(content, list):  # Mistral sends blocks, and would refuse any of the fields in REASONING
            extras["thinking"] = "".join(text_of(block.get("thinking", "")) for block in content)
        for call in delta.get("tool_calls") or []:
            function = call["function"] = call.get("function") or {}
            call |= {"index": call.get("index"), "id": str(call.get("id") or "")}
            if not isinstance(function.get("arguments"), str | None):
                function["arguments"] = to_json(function["arguments"])
            if call.get("extra_content"):
                extras.setdefault(SIGNATURES, []).append({"call": call.get("id"), "extra": call["extra_content"]})
        if choices:
            choices[0]["delta"] = delta | {"role": "assistant", "content": text_of(content)}
        generation = super()._convert_chunk_to_generation_chunk(chunk, AIMessageChunk, base_generation_info)
        if generation:
            generation.message.additional_kwargs |= extras
        return generation

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **options: Any
    ) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, stop=stop, **options)
        for message, sent in zip(self._convert_input(input_).to_messages(), payload["messages"], strict=True):
            # Reasoning is needed back only where it led to a tool call.
            if isinstance(message, AIMessage) and message.tool_calls:
                sent |= {name: kept for name in REASONING if (kept := message.additional_kwargs.get(name))}
                if pieces := message.additional_kwargs.get(DETAILS):
                    sent["reasoning_details"] = _joined([box["piece"] for box in pieces])
                for signature in message.additional_kwargs.get(SIGNATURES, []):
                    calls = sent["tool_calls"]
                    owner = next((call for call in calls if call["id"] == signature["call"]), calls[0])
                    owner.setdefault("extra_content", signature["extra"])
        return payload


def _joined(pieces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """OpenRouter streams a block of reasoning in pieces, and its signature holds only for the whole."""
    blocks: list[dict[str, Any]] = []
    for piece in pieces:
        last = blocks[-1] if blocks else {}
        if not last or "data" in piece or any(last.get(name) != piece.get(name) for name in ("type", "index")):
            blocks.append(dict(piece))
            continue
        for name, value in piece.items():
            if value:
                last[name] = (last.get(name) or "") + value if name in ("text", "summary") else value
    return blocks
