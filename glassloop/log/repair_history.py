"""Makes a history that any provider accepts, however the last turn ended."""

from uuid import uuid4

from glassloop.config.agent_setup import AgentSetup

from .find_attachments import Content
from .to_json import Message, State, messages_of, state_of
from .turn import Turn
from .turn_parts import ToolCall

UNKNOWN = "This call was interrupted, so its outcome is unknown. It was not run again."
CRASHED = "The tool failed with an internal error. Tell the user; trying again will not help."
DECLINED = "The user did not approve this call, so it was not run."
NOT_RUN = "The turn ended before this call was run."
WITHDRAWN = "(The user stopped me and withdrew that request. I will not go on with it unless asked again.)"


def message(kind: str, content: Content, **fields: str) -> Message:
    return dict(sorted({"type": kind, "content": content, "id": uuid4().hex, **fields}.items()))


def seed_for(lines: list[str], last: Turn | None, setup: AgentSetup, question: Content | None) -> State:
    """The state that the next turn starts from. With no question, the model gets another go at the last one."""
    state = state_of(lines)
    messages = settle(messages_of(state), last) if last else []
    if question is not None:
        messages.append(message("human", question))
    while messages and messages[-1]["type"] == "ai":
        messages.pop()
    same_graph = last and (last.setup.agent, last.setup.graph) == (setup.agent, setup.graph) and not setup.middleware
    return (state if same_graph else {}) | {"messages": messages}


def settle(messages: list[Message], turn: Turn) -> list[Message]:
    """The turn's last state, plus what had finished without reaching it, with every call answered."""
    if turn.answered:
        return close_calls(messages, turn)
    unchecked = [r.message.get("id") for r in turn.replies if r.message and not r.calls and turn.withholds_text]
    messages = [message for message in messages if message.get("id", "") not in unchecked]
    for reply in turn.transcript:
        if reply.in_state or (turn.withholds_text and not reply.calls):
            continue
        if reply.message:
            calls = [{"name": c.name, "args": c.args, "id": c.id, "type": "tool_call"} for c in reply.calls]
            messages.append(reply.message | {"tool_calls": calls} if calls else reply.message)
        elif reply.text.strip() and turn.end and turn.end.outcome == "stopped":
            notice = f"\n\n{WITHDRAWN}" if turn.end.withdrawn_after_text else ""  # a call may have been on its way
            messages.append(message("ai", reply.text + notice))
    messages = close_calls(messages, turn)
    if turn.end and turn.end.withdrawn and messages and messages[-1]["type"] != "ai":
        messages.append(message("ai", WITHDRAWN))  # or the model would carry it out along with the next message
    return messages


def close_calls(messages: list[Message], turn: Turn) -> list[Message]:
    """Puts one result after each call, in the order of the calls, and drops results that answer none."""
    closed: list[Message] = []
    for place, current in enumerate(messages):
        if current["type"] == "tool":
            continue
        closed.append(current)
        results: dict[str, Message] = {}
        while (place := place + 1) < len(messages) and messages[place]["type"] == "tool":
            results[messages[place]["tool_call_id"]] = messages[place]
        for call in current.get("tool_calls", []):
            known = turn.tool_calls.get(call["id"]) or ToolCall(call["id"], call["name"], call["args"])
            closed.append(results.get(call["id"]) or known.message or _closing(known, turn))
    return closed


def _closing(call: ToolCall, turn: Turn) -> Message:
    if call.status == "crashed":
        text = CRASHED
    elif call.started:
        text = UNKNOWN
    else:
        text = DECLINED if turn.end and turn.end.outcome == "declined" else NOT_RUN
    return message("tool", text, tool_call_id=call.id, name=call.name, status="error")
