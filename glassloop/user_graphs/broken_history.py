"""Finds why a provider would refuse a history. A user's graph is repaired only on request, so we say what is wrong."""

from dataclasses import dataclass

from glassloop.log.to_json import Message, messages_of, state_of
from glassloop.log.turn import Turn
from glassloop.store.conversations import LAST, Store


@dataclass(frozen=True)
class Fault:
    message: Message  # the one with the call, or the result that has no call
    reason: str


def fault_in(messages: list[Message]) -> Fault | None:
    waiting: dict[str, str] = {}  # each unanswered call's name
    asking: Message = {}
    for message in messages:
        if message["type"] == "tool":
            if waiting.pop(str(message.get("tool_call_id")), None) is None:
                return Fault(message, f"a result of {message.get('name') or 'a tool'} does not follow a call to it")
        elif waiting:
            break
        else:
            calls = [*message.get("tool_calls", []), *message.get("invalid_tool_calls", [])]
            waiting, asking = {str(call.get("id")): str(call.get("name")) for call in calls}, message
    return next((Fault(asking, f"the call to {name} has no result") for name in waiting.values()), None)


def fault_of(store: Store, conversation: str, before: int = LAST) -> Fault | None:
    return fault_in(messages_of(state_of(store.before(conversation, before)[0])))


def turn_that_broke(store: Store, conversation: str, fault: Fault) -> Turn:
    """The turn in which the faulty message was written. It may reach the recorded state only a turn later.

    It is found by the message's id, because some servers give every turn's first call the same id.
    """
    turns, written = store.turns(conversation), fault.message.get("id")
    for turn in turns:
        messages = [*(reply.message for reply in turn.replies), *(call.message for call in turn.tool_calls.values())]
        if written and any(message and message.get("id") == written for message in messages):
            return turn
    return next((turn for turn in reversed(turns) if not fault_of(store, conversation, turn.number)), turns[0])
