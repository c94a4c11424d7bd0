"""What every provider's request and reply are read into."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..to_json import Message, deeper_than, to_json

Json = dict[str, Any]

DEEPEST_ARGUMENTS = 64  # deeper ones are kept as text, or the message around them could not be stored


@dataclass(frozen=True)
class Prompt:
    """A request, taken apart."""

    api: str
    model: str
    messages: list[Json]  # each with a `role` and a `content` of text or blocks; the system prompt is the first
    tools: list[Any]  # as they were sent
    options: Json  # the rest of the request
    streams: bool


@dataclass
class PartialReply:
    """A reply while its chunks are read. A reply that was not streamed is one chunk."""

    model: str = ""
    service_tier: str = ""  # OpenAI's, which has prices of its own
    text: str = ""
    reasoning: str = ""
    calls: dict[Any, Json] = field(default_factory=dict)  # each with `id`, `name` and `args`, which may be JSON text
    usage: Json = field(default_factory=dict)

    def count(self, read: Any, written: Any = 0, cached: Any = 0, newly_cached: Any = 0) -> None:
        """As in LangChain, the tokens read include those from the cache. A later count replaces an earlier one."""
        read, written = int(read or 0), int(written or 0)
        self.usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        if cached or newly_cached:
            details = {"cache_read": int(cached or 0), "cache_creation": int(newly_cached or 0)}
            self.usage["input_token_details"] = details

    def message(self) -> Message:
        calls = [
            {"name": str(call["name"]), "args": _arguments(call["args"]), "id": call["id"], "type": "tool_call"}
            for call in self.calls.values()
        ]
        about = {"model_name": self.model, "service_tier": self.service_tier}
        optional = {
            "additional_kwargs": self.reasoning and {"reasoning_content": self.reasoning},
            "response_metadata": {name: value for name, value in about.items() if value},
            "tool_calls": calls,
            "usage_metadata": self.usage,
        }
        return {"type": "ai", "content": self.text} | {name: value for name, value in optional.items() if value}


@dataclass(frozen=True)
class Api:
    name: str
    path: str  # a pattern for the end of its URL's path
    provider: str  # as in a model's spec
    prefix: str  # what the provider's own URL has before that
    host: str
    headers: tuple[str, ...]  # for curl; a shell fills in the key
    take_messages: Callable[[Json], list[Json]]  # removes them from the request
    read_chunks: Callable[[list[Json], PartialReply], None]
    embeds: bool = False


def message(role: str, content: Any, **more: Any) -> Json:
    return {"role": role, "content": content} | {name: value for name, value in more.items() if value}


def system(content: Any) -> list[Json]:
    return [message("system", content)] if content else []


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def take_inputs(request: Json) -> list[Json]:
    """The texts of a request for embeddings, or for a plain completion."""
    inputs = as_list(request.pop("input", None) or request.pop("prompt", None))
    inputs = [inputs] if _is_token_ids(inputs) else inputs
    return [message("input", f"{len(each):,} token ids" if _is_token_ids(each) else each) for each in inputs]


def _is_token_ids(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, int) for each in value)


def _arguments(args: Any) -> Json:
    if isinstance(args, str):
        with suppress(ValueError, RecursionError):
            args = json.loads(args or "{}")
    if deeper_than(DEEPEST_ARGUMENTS, args):
        args = to_json(args)
    return args if isinstance(args, dict) else {"unparsed_arguments": args}
