"""OpenAI's two APIs, Responses and Chat Completions. Many other servers speak the second, with additions."""

import json
import warnings
from collections.abc import Iterator
from typing import Any

import httpx2
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from glassloop.config.limits import Limits
from glassloop.config.model_spec import PROVIDERS, ModelAddress
from glassloop.log.to_json import text_of, to_json
from glassloop.models.boundary import Boundary
from glassloop.models.http_client import http_client
from glassloop.models.provider_errors import ErrorInStream
from glassloop.models.workarounds import (
    ALL_REASONING,
    NO_ENCRYPTED_REASONING,
    NO_STREAM_OPTIONS,
    NO_SUMMARY,
    RESPONSES_API,
    SIGNED_CALLS,
    Workaround,
)

from . import NO_KEY

OPENAI_HOST = "api.openai.com"

REASONING = ("reasoning_content", "reasoning")
DETAILS = "reasoning_pieces"
SIGNATURES = "tool_call_extras"
NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}

# The client warns of each field whose type differs from OpenAI's. The class below corrects those fields.
warnings.filterwarnings("ignore", r"(?s)Pydantic serializer warnings.*field_name='(content|arguments|id|\w+_reason)'")


def create(name: str, address: ModelAddress | None, limits: Limits, **options: Any) -> Boundary:
    # The URL and the key are always given, so that the client never pairs either with one from the environment.
    url, key = (address and address.url) or PROVIDERS["openai"].url, (address and address.key) or NO_KEY
    usual: dict[str, Any] = {"timeout": limits.timeout, "http_client": http_client(), "max_retries": 0, "api_key": key}
    usual["default_query"] = address.query if address else None
    model = OpenAICompatible(model=name, base_url=url.partition("?")[0], stream_usage=True, **usual | options)
    server = httpx2.URL(url)
    # LangChain switches GPT-6 only once a request has tools, but a conversation should keep to one API.
    if server.host == OPENAI_HOST or model.use_responses_api or name.lower().startswith("gpt-6"):
        model._workarounds = frozenset({RESPONSES_API})
    model.use_responses_api = False
    model._origin = f"{server.netloc.decode()} {name}"  # behind a router, each model has signatures of its own
    return model


class OpenAICompatible(Boundary, ChatOpenAI):
    def can_use(self, workaround: Workaround) -> bool:
        return True

    def send(
        self, messages: list[BaseMessage], workarounds: frozenset[Workaround], **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        if RESPONSES_API in workarounds:
            return self._send_to_responses(messages, workarounds, **options)
        with_usage = NO_STREAM_OPTIONS not in workarounds
        return self._stream(messages, stream_usage=with_usage, workarounds=workarounds, **options)

    def _send_to_responses(
        self, messages: list[BaseMessage], workarounds: frozenset[Workaround], **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        """Nothing is stored at OpenAI. Reasoning comes encrypted, and goes back with the history."""
        reasons = (self.profile or {}).get("reasoning_output")  # None for a model that LangChain does not know
        if reasons is not False and NO_ENCRYPTED_REASONING not in workarounds:
            options["include"] = ["reasoning.encrypted_content"]
        if reasons and NO_SUMMARY not in workarounds:
            options["reasoning"] = {"summary": "auto"}
        try:
            yield from self.model_copy(update={"use_responses_api": True})._stream(messages, store=False, **options)
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise
        except ValueError as error:  # how LangChain reports a `response.failed` or an `error` event
            raise ErrorInStream(str(error)) from error

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        """Keeps what LangChain drops from Chat Completions, and corrects the fields that it would fail on."""
        choices = chunk["choices"] = chunk.get("choices") or []
        delta = choices[0].get("delta") or choices[0].get("message") or {} if choices else {}
        extras = {name: delta[name] for name in REASONING if delta.get(name)}
        if details := delta.get("reasoning_details"):  # each in a dict, or LangChain would merge their fields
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
        self,
        input_: LanguageModelInput,
        *,
        stop: list[str] | None = None,
        workarounds: frozenset[Workaround] = frozenset(),
        **options: Any,
    ) -> dict[str, Any]:
        """Puts back what LangChain leaves out of Chat Completions: reasoning, and signatures."""
        prompt = self._convert_input(input_)
        payload = super()._get_request_payload(prompt, stop=stop, **options)
        if self.use_responses_api:
            return _unchecked(payload, "input")
        for message, sent in zip(prompt.to_messages(), payload["messages"], strict=True):
            if isinstance(message, AIMessage) and ALL_REASONING in workarounds:  # DeepSeek takes a space for none
                sent["reasoning_content"] = message.additional_kwargs.get("reasoning_content") or " "
            # Most servers need reasoning back only where it led to a tool call.
            if isinstance(message, AIMessage) and message.tool_calls:
                sent |= {name: kept for name in REASONING if (kept := message.additional_kwargs.get(name))}
                if pieces := message.additional_kwargs.get(DETAILS):
                    sent["reasoning_details"] = _joined([box["piece"] for box in pieces])
                for signature in message.additional_kwargs.get(SIGNATURES, []):
                    calls = sent["tool_calls"]
                    owner = next((call for call in calls if call["id"] == signature["call"]), calls[0])
                    owner.setdefault("extra_content", signature["extra"])
                if SIGNED_CALLS in workarounds:
                    sent["tool_calls"][0].setdefault("extra_content", NO_SIGNATURE)
        return _unchecked(payload, "messages")


def _unchecked(payload: dict[str, Any], history: str) -> dict[str, Any]:
    """The same request, with its history passed as `extra_body`.

    The client walks every other argument along its type annotations, which changes nothing here and is most of the
    CPU time of a long chat.
    """
    return payload | {history: [], "extra_body": {history: payload[history], **(payload.get("extra_body") or {})}}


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
