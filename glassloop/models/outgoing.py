"""Shapes a history for one request. The state itself is never changed."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately

TURNS_AT_A_TIME = 4  # so that the start of the prompt, which servers cache, changes seldom
NO_ANSWER = "(No answer was given.)"


def size_of(messages: Sequence[BaseMessage]) -> int:
    return count_tokens_approximately(messages)


def trim(messages: Sequence[BaseMessage], budget: int) -> tuple[list[BaseMessage], int]:
    """Drops the oldest turns, whole, until the rest fits. The newest turn always stays. Also gives how many went."""
    starts = [place for place, message in enumerate(messages) if isinstance(message, HumanMessage)]
    excess, dropped = size_of(messages) - budget, 0
    while excess > 0 and dropped < len(starts) - 1:
        excess -= size_of(messages[starts[dropped] : starts[dropped + 1]])
        dropped += 1
    if not dropped:
        return list(messages), 0
    rounded = -(-dropped // TURNS_AT_A_TIME) * TURNS_AT_A_TIME
    if rounded <= len(starts) - TURNS_AT_A_TIME:
        dropped = rounded
    system = [message for message in messages[: starts[dropped]] if isinstance(message, SystemMessage)]
    return [*system, *messages[starts[dropped] :]], dropped


def acceptable(messages: Sequence[BaseMessage], origin: str) -> list[BaseMessage]:
    """No empty messages, roles that alternate, and nothing that only another provider would understand."""
    sent: list[BaseMessage] = []
    for message in messages:
        if isinstance(message, AIMessage | ToolMessage):
            message = _portable(message, origin)
        if isinstance(message, SystemMessage | AIMessage) and not (message.text.strip() or _calls(message)):
            continue
        last = sent[-1] if sent else None
        if isinstance(message, HumanMessage) and isinstance(last, HumanMessage):
            sent[-1] = HumanMessage(f"{last.text}\n\n{message.text}")
            continue
        if isinstance(message, HumanMessage) and isinstance(last, ToolMessage):
            sent.append(AIMessage(NO_ANSWER))
        sent.append(message)
    return sent


def _portable(message: AIMessage | ToolMessage, origin: str) -> BaseMessage:
    if isinstance(message, ToolMessage):
        call_id = _portable_id(message.tool_call_id, origin)
        return message if call_id == message.tool_call_id else message.model_copy(update={"tool_call_id": call_id})
    if message.response_metadata.get("origin") == origin and not _has_unsigned_thinking(message):
        return message
    calls = [{**call, "id": _portable_id(call["id"] or "", origin)} for call in message.tool_calls]
    return AIMessage(message.text, tool_calls=calls)


def _has_unsigned_thinking(message: AIMessage) -> bool:
    """The stream broke off before the signature, and Anthropic would refuse the block for ever."""
    blocks = message.content if isinstance(message.content, list) else []
    return any(isinstance(b, dict) and b.get("type") == "thinking" and not b.get("signature") for b in blocks)


def _portable_id(call_id: str, origin: str) -> str:
    """Some models make ids such as `functions.add:0` and want them back, but the big providers are stricter."""
    if origin == "anthropic":
        return re.sub(r"[.:]", "_", call_id)
    return call_id[-40:] if origin.startswith("api.openai.com ") else call_id


def _calls(message: BaseMessage) -> bool:
    return isinstance(message, AIMessage) and bool(message.tool_calls)
