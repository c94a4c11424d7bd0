"""LangChain's PIIMiddleware, and a hook for what it does not redact: replies, calls and results of earlier turns."""

import re
from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, AgentState, PIIMiddleware, before_agent
from langchain.agents.middleware.pii import PIIMatch, detect_credit_card
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime

from . import Chosen

# LangChain's own patterns miss 15-digit cards, and take quadratic time on a long run of dotted words.
PRIVATE = re.compile(
    r"(?P<email>(?<![\w.%+-])[\w.%+-]+@[\w-]+(\.[\w-]+)+)"
    r"|(?P<credit_card>(?<!\d)(\d{4}([\s-]?\d{4}){3}|3\d{3}[\s-]?\d{6}[\s-]?\d{5})(?!\d))"
)


def is_private(match: re.Match[str]) -> bool:
    # A card must pass its checksum, which a leading zero leaves unchanged.
    return bool(match["email"] or detect_credit_card(re.sub(r"\D", "", match[0]).zfill(16)))


def detect(text: str) -> list[PIIMatch]:
    matches = filter(is_private, PRIVATE.finditer(text))
    return [PIIMatch(type=str(m.lastgroup), value=m[0], start=m.start(), end=m.end()) for m in matches]


def redact(value: Any) -> Any:
    match value:
        case str():
            return PRIVATE.sub(lambda m: f"[REDACTED_{m.lastgroup}]".upper() if is_private(m) else m[0], value)
        case int() if detect(str(value)):
            return redact(str(value))
        case list():
            return [redact(item) for item in value]
        case {"base64": _}:  # an image
            return value
        case dict():
            return {redact(key): redact(item) for key, item in value.items()}
    return value


@before_agent
def redact_history(state: AgentState[Any], runtime: Runtime) -> dict[str, Any] | None:
    changed = []
    for message in state["messages"]:
        if message.type == "human":  # PIIMiddleware covers all of these
            continue
        clean = message.model_copy(update=redact(message.model_dump(include={"content", "additional_kwargs"})))
        if clean.type == "ai":
            clean.tool_calls = [{**call, "args": redact(call["args"])} for call in clean.tool_calls]
        if clean != message:
            changed.append(clean)
    if not changed:
        return None
    dispatch_custom_event("redacted", f"Earlier messages changed: {len(changed)}")
    return {"messages": changed}


def create(chosen: Chosen, model: BaseChatModel, tools: Sequence[BaseTool]) -> list[AgentMiddleware[Any, Any]]:
    return [redact_history, PIIMiddleware("pii", detector=detect, apply_to_tool_results=True)]
