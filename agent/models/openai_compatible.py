"""ChatOpenAI, keeping what other servers add to OpenAI's format: reasoning, and signatures that must go back."""

from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from ..log.plain import text_of, to_json
from .boundary import Boundary

REASONING = ("reasoning_content", "reasoning", "reasoning_details")
SIGNATURES = "tool_call_extras"


class OpenAICompatible(Boundary, ChatOpenAI):
    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        choices = chunk["choices"] = chunk.get("choices") or []
        delta = choices[0].get("delta") or {} if choices else {}
        extras = {name: delta[name] for name in REASONING if delta.get(name)}
        content = delta.get("content") or delta.get("refusal") or ""
        if isinstance(content, list):  # Mistral's reasoning models send blocks
            extras["reasoning"] = "".join(text_of(block.get("thinking", "")) for block in content)
        for call in delta.get("tool_calls") or []:
            function = call["function"] = call.get("function") or {}
            call.setdefault("index", None)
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
                for signature in message.additional_kwargs.get(SIGNATURES, []):
                    calls = sent["tool_calls"]
                    owner = next((call for call in calls if call["id"] == signature["call"]), calls[0])
                    owner.setdefault("extra_content", signature["extra"])
        return payload
