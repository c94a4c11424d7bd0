"""Finds the answer in what a user's graph returned."""

from collections.abc import Collection
from typing import Any

from glassloop.log.to_json import Message, is_message, text_of

TYPES = {"assistant": "ai", "user": "human"}  # of the roles whose names differ


def answer_in(returned: Any, written: Collection[str]) -> tuple[Message | None, Any]:
    """A chat's last message, or else the data to show. `written` names the channels that steps wrote in this turn."""
    state = {"messages": returned} if isinstance(returned, list) and _last_message(returned) else returned
    if not isinstance(state, dict) or is_message(state):
        return (last, None) if (last := _last_message([state])) else (None, returned)
    if "structured_response" in written and state.get("structured_response") is not None:
        return None, state["structured_response"]
    last = _last_message(state.get("messages"))
    if last and last["type"] in ("ai", "tool") and text_of(last["content"]):  # a tool with `return_direct` ends the run
        return last, None
    rest = {name: value for name, value in state.items() if name != "messages" or not last}
    if last and last["type"] == "ai" and not rest.keys() & set(written):
        return last, None
    return None, rest or None


def _last_message(messages: Any) -> Message | None:
    """In LangChain's form, also where the graph keeps its messages as dicts or as pairs."""
    match messages[-1] if isinstance(messages, list) and messages else None:
        case message if is_message(message):
            return message
        case {"role": str(role), "content": content} | [("assistant" | "ai" | "user" | "human") as role, content]:
            return {"type": TYPES.get(role, role), "content": content or ""}
    return None
