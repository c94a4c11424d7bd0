"""Shapes a history for one request. The state itself is never changed."""

import hashlib
import re
from collections.abc import Sequence, Set

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately

from .workarounds import DROP_REASONING, SHORT_IDS, Workaround, used_for

TURNS_AT_A_TIME = 4  # turns are dropped in groups, since servers cache the start of a prompt while it stays the same
NO_ANSWER = "(No answer was given.)"


def size_of(messages: Sequence[BaseMessage]) -> int:
    """An estimate in tokens. LangChain's four characters to a token hold for English; other scripts take more."""
    texts = (text for message in messages if not (text := message.text).isascii())
    return count_tokens_approximately(messages) + sum(len(t.encode(errors="replace")) - len(t) for t in texts) // 3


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


def acceptable(
    messages: Sequence[BaseMessage], origin: str, workarounds: Set[Workaround] = frozenset()
) -> list[BaseMessage]:
    """No empty messages, roles that alternate, and nothing that only another provider would understand."""
    sent: list[BaseMessage] = []
    first_with_reasoning = len(messages) if DROP_REASONING in workarounds else _last_refusal(messages, origin)
    for place, message in enumerate(messages):
        if isinstance(message, AIMessage) and (place < first_with_reasoning or not _can_go_back(message, origin)):
            message = _without_reasoning(message)
        message = _with_valid_ids(message, origin, SHORT_IDS in workarounds)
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


def _last_refusal(messages: Sequence[BaseMessage], origin: str) -> int:
    """The place of the last reply that came only once the reasoning before it was left out."""
    places = reversed(range(len(messages)))
    return next((place for place in places if DROP_REASONING in used_for(messages[place], origin)), 0)


def _can_go_back(message: AIMessage, origin: str) -> bool:
    """Whether the message can be sent as it came, with its reasoning and signatures."""
    if message.response_metadata.get("origin") != origin:
        return False
    # If the stream broke off before a thinking block's signature, Anthropic would refuse that block for ever.
    blocks = message.content if origin == "anthropic" and isinstance(message.content, list) else []
    return not any(isinstance(b, dict) and b.get("type") == "thinking" and not b.get("signature") for b in blocks)


def _without_reasoning(message: AIMessage) -> AIMessage:
    only_text = isinstance(message.content, str) and not message.additional_kwargs and not message.name
    if only_text and "output_version" not in message.response_metadata and not message.invalid_tool_calls:
        return message
    return AIMessage(message.text, tool_calls=message.tool_calls)


def _with_valid_ids(message: BaseMessage, origin: str, short: bool) -> BaseMessage:
    if isinstance(message, ToolMessage):
        call_id = _valid_id(message.tool_call_id, origin, short)
        return message if call_id == message.tool_call_id else message.model_copy(update={"tool_call_id": call_id})
    if isinstance(message, AIMessage) and message.tool_calls:
        calls = [{**call, "id": _valid_id(call["id"] or "", origin, short)} for call in message.tool_calls]
        return message if calls == message.tool_calls else message.model_copy(update={"tool_calls": calls})
    return message


def _valid_id(call_id: str, origin: str, short: bool) -> str:
    """Some models make ids such as `functions.add:0` and want them back, but the big providers are stricter."""
    if short and not re.fullmatch(r"[a-zA-Z0-9]{9}", call_id):
        return hashlib.sha256(call_id.encode()).hexdigest()[:9]
    if origin == "anthropic":
        return re.sub(r"[.:]", "_", call_id)
    return call_id[-40:] if origin.startswith("api.openai.com ") else call_id


def _calls(message: BaseMessage) -> bool:
    return isinstance(message, AIMessage) and bool(message.tool_calls)
