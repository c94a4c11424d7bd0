"""Reads messages and tool calls in each shape in which LangSmith, LangChain and OpenAI store them."""

from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages, messages_from_dict

from glassloop.config.errors import UsageError, summary

ROLES = ("user", "human", "assistant", "ai", "system", "developer", "tool")


def messages_in(value: Any) -> list[BaseMessage] | None:
    """None if the value is plain data. A bare tool call is read as a reply that makes it."""
    try:
        return _read(value)
    except (ValueError, LookupError, TypeError, AttributeError, NotImplementedError) as error:
        raise UsageError(f"A message in it cannot be read ({summary(error).splitlines()[0]}). Correct it.") from error


def _read(value: Any) -> list[BaseMessage] | None:
    match value:
        case [str(role), str(text)] if role in ROLES:
            return convert_to_messages([(role, text)])
        case [_, *_]:
            parts = [_read(item) for item in value]
            return None if None in parts else [message for part in parts for message in part or ()]
        case {"type": str(kind), "data": dict(data)} if kind in ROLES or kind.endswith("MessageChunk"):
            return messages_from_dict([{"type": kind, "data": {"content": ""} | data}])
        case {"lc": 1, "id": [*_, str(kind)], "kwargs": dict(fields)} if "Message" in kind:
            return convert_to_messages([value | {"kwargs": _completed(fields)}])
        case {"role": str(role)} | {"type": str(role)} if role in ROLES and value.keys() & {"content", "tool_calls"}:
            return convert_to_messages([_completed(value)])
        case {"tool_calls": [_, *_]}:
            return convert_to_messages([_completed(value) | {"role": "assistant"}])
        case {"name": str(), "args": dict()} | {"name": str(), "arguments": _} | {"function": {"name": str()}}:
            return _read({"tool_calls": [value]})
        case {"type": "tool_use", "name": str(), "input": dict()}:
            return _read({"tool_calls": [value]})
        case {"message": dict(inner)} | {"lc": 1, "kwargs": {"message": dict(inner)}}:  # a choice, or a generation
            return _read(inner)
    return None


def _completed(message: dict[str, Any]) -> dict[str, Any]:
    """With the fields that LangChain requires, and that people leave out when they write a reference."""
    completed = {"content": "", "tool_call_id": ""} | message
    blocks = completed["content"] if isinstance(completed["content"], list) else []
    in_content = [each for each in blocks if isinstance(each, dict) and each.get("type") in ("tool_use", "tool_call")]
    if calls := message.get("tool_calls") or message.get("additional_kwargs", {}).get("tool_calls") or in_content:
        completed["tool_calls"] = [_completed_call(call) for call in calls]
    return completed


def _completed_call(call: dict[str, Any]) -> dict[str, Any]:
    named = call.get("function", call)
    arguments = named.get("args") or named.get("arguments") or named.get("input") or {}
    return {"id": call.get("id"), "function": {"name": named["name"], "arguments": arguments}}
