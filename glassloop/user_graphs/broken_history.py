"""Finds why a provider would refuse a history. A user's graph is never repaired, so we can only say so."""

from dataclasses import dataclass

from glassloop.log.to_json import Message


@dataclass(frozen=True)
class BrokenCall:
    call: str  # the id of the tool call that it concerns
    reason: str


def fault_in(messages: list[Message]) -> BrokenCall | None:
    waiting: dict[str, str] = {}  # each unanswered call's name
    for message in messages:
        if message["type"] == "tool":
            if waiting.pop(call := str(message.get("tool_call_id")), None) is None:
                return BrokenCall(call, f"a result of {message.get('name') or 'a tool'} does not follow a call to it")
        elif waiting:
            break
        else:
            calls = [*message.get("tool_calls", []), *message.get("invalid_tool_calls", [])]
            waiting = {str(call.get("id")): str(call.get("name")) for call in calls}
    return next((BrokenCall(call, f"the call to {name} has no result") for call, name in waiting.items()), None)
