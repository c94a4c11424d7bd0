"""Finds why a provider would refuse a history. A user's graph is repaired only on request, so we say what is wrong."""

from dataclasses import dataclass

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.log import repair_history
from glassloop.log.to_json import Message, messages_of, state_of
from glassloop.log.turn import Turn
from glassloop.runtime.engine import RunControls
from glassloop.runtime.follow_turn import Feed
from glassloop.runtime.runner import Runner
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
            waiting, asking = _calls_in(message), message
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


def close_and_go_on(
    runner: Runner, conversation: str, setup: AgentSetup, controls: RunControls, number: int | None = None
) -> Feed:
    """Gives each open call a result that says what is known of it, and lets the graph answer the last question."""
    store = runner.store
    last, messages = store.last_turn(conversation), messages_of(state_of(store.before(conversation)[0]))
    if last and number is not None and last.number >= number and (feed := runner.follow(conversation)):
        return feed  # a repeated click
    if not (last and setup.graph and fault_in(messages)):
        raise UsageError("This conversation has no open tool call to close.")
    repaired = repaired_history(store, conversation)
    return runner.ask(conversation, last.question, setup, controls, True, number=number, repaired=repaired)


def repaired_history(store: Store, conversation: str) -> list[Message] | None:
    """None if it has no fault."""
    messages = messages_of(state_of(store.before(conversation)[0]))
    return _closed(messages, turn_that_broke(store, conversation, fault)) if (fault := fault_in(messages)) else None


def _closed(messages: list[Message], broke: Turn) -> list[Message]:
    """A node may run a call without our seeing it start, so only one that was declined is known not to have run."""
    text = repair_history.DECLINED if broke.end and broke.end.outcome == "declined" else repair_history.UNKNOWN
    closed: list[Message] = []
    waiting: dict[str, str] = {}
    for message in [*messages, None]:
        if message and message["type"] == "tool":
            closed += [message] if waiting.pop(str(message.get("tool_call_id")), None) else []
            continue
        for call, name in waiting.items():
            finished = broke.tool_calls[call].message if call in broke.tool_calls else None
            closed.append(
                finished or repair_history.message("tool", text, tool_call_id=call, name=name, status="error")
            )
        if message:
            closed.append(message)
            waiting = _calls_in(message)
    return closed


def _calls_in(message: Message) -> dict[str, str]:
    """Each call's name, by its id."""
    calls = [*message.get("tool_calls", []), *message.get("invalid_tool_calls", [])]
    return {str(call.get("id")): str(call.get("name")) for call in calls}
