"""A recorded request as LangChain's messages and tools, so that it can go to a model of another provider."""

import json
from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.messages import merge_message_runs as merged

from glassloop.config.errors import UsageError
from glassloop.log.to_json import text_of, to_json
from glassloop.log.wire import Prompt

Json = dict[str, Any]

REASONING = ("reasoning", "thinking", "redacted_thinking")  # only the provider that made it can read it
NOT_ONLY_TEXT = "This request holds more than text and tool calls, so it can go only to a model of the same provider."


def messages_in(prompt: Prompt) -> list[BaseMessage]:
    messages: list[BaseMessage] = []
    unanswered: list[str] = []  # Gemini and Ollama may give calls no ids, and pair them with their results by order

    def call(name: str, args: Any) -> ToolCall:
        unanswered.append(f"call{len(messages):03}{len(unanswered):02}")
        return ToolCall(name=name, args=json.loads(args) if isinstance(args, str) else args or {}, id=unanswered[-1])

    new_ids: dict[str, str] = {}
    for message in prompt.messages:
        texts, calls = [], []
        for kind, given_id, *rest in _parts(message):
            if kind == "text":
                texts.append(rest[0])
            elif kind == "call":
                calls.append(call(*rest))
                new_ids[given_id] = unanswered[-1]
            else:
                unanswered.remove(answered := new_ids[given_id] if given_id else unanswered[0])
                messages.append(ToolMessage(rest[0], tool_call_id=answered))
        if message["role"] in ("assistant", "model") and (texts or calls):
            messages.append(AIMessage("\n".join(texts), tool_calls=calls))
        elif texts:
            is_system = message["role"] in ("system", "developer")
            messages.append((SystemMessage if is_system else HumanMessage)("\n".join(texts)))
    return merged(messages)  # OpenAI's Responses has an item for each of a reply's calls


def tools_in(prompt: Prompt) -> list[Json]:
    """Only functions. A provider's own tools, such as its web search, exist nowhere else."""
    declared = [
        each for tool in prompt.tools for each in tool.get("functionDeclarations", [tool.get("function", tool)])
    ]
    functions = [tool for tool in declared if tool.get("type", "function") in ("function", "custom") and "name" in tool]
    return [{"type": "function", "function": _function(tool)} for tool in functions]


def _parts(message: Json) -> Iterator[tuple[Any, ...]]:
    """Each is ("text", "", text), ("call", id, name, arguments) or ("result", id, text)."""
    content = message.get("content") or []
    if message["role"] == "tool":
        yield "result", message.get("tool_call_id"), text_of(content)
        return
    for block in content if isinstance(content, list) else [content]:
        match block:
            case str(text) | {"text": str(text)}:
                yield "text", "", text
            case {"type": "tool_use"}:
                yield "call", block["id"], block["name"], block["input"]
            case {"type": "tool_result"}:
                yield "result", block["tool_use_id"], text_of(block.get("content", ""))
            case {"functionCall": made}:
                yield "call", made.get("id"), made["name"], made.get("args")
            case {"functionResponse": answer}:
                yield "result", answer.get("id"), to_json(answer["response"])
            case _ if block.get("type") not in REASONING:
                raise UsageError(NOT_ONLY_TEXT)
    if message.get("images"):
        raise UsageError(NOT_ONLY_TEXT)
    for made in message.get("tool_calls") or []:
        yield "call", made.get("id"), made["function"]["name"], made["function"].get("arguments")


def _function(tool: Json) -> Json:
    names = ("parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema")
    schema = next(filter(None, map(tool.get, names)), {"type": "object", "properties": {}})
    return {"name": tool["name"], "description": tool.get("description", ""), "parameters": _json_schema(schema)}


def _json_schema(schema: Any) -> Any:
    """Gemini writes the names of types in capitals."""
    if not isinstance(schema, dict):
        return list(map(_json_schema, schema)) if isinstance(schema, list) else schema
    return {k: v.lower() if k == "type" and isinstance(v, str) else _json_schema(v) for k, v in schema.items()}
