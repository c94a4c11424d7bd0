"""The requests of LangChain's HumanInTheLoopMiddleware, and the decisions that answer them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from glassloop.config.errors import UsageError


@dataclass(frozen=True)
class ApprovalRequest:
    name: str
    args: Any
    allowed: tuple[str, ...]


def requests_in(interrupt: Any) -> list[ApprovalRequest]:
    """Empty for any other kind of interrupt."""
    try:
        pairs = zip(interrupt["action_requests"], interrupt["review_configs"], strict=True)
        return [
            ApprovalRequest(str(call["name"]), call["args"], tuple(rule["allowed_decisions"])) for call, rule in pairs
        ]
    except (KeyError, TypeError, ValueError):
        return []


def approve() -> dict[str, Any]:
    return {"type": "approve"}


def edit(request: ApprovalRequest, args: Any) -> dict[str, Any]:
    return {"type": "edit", "edited_action": {"name": request.name, "args": args}}


def reject(reason: str) -> dict[str, Any]:
    return {"type": "reject", **({"message": reason} if reason.strip() else {})}


def check_decisions(interrupt: Any, answer: Any, check_call: Callable[[str, dict[str, Any]], str]) -> None:
    if not (requests := requests_in(interrupt)):
        return
    decisions = answer.get("decisions") if isinstance(answer, dict) else None
    if not isinstance(decisions, list) or len(decisions) != len(requests):
        raise UsageError(f'Answer with {{"decisions": [...]}}, one for each of the {len(requests)} waiting calls.')
    for request, decision in zip(requests, decisions, strict=True):
        if not isinstance(decision, dict) or decision.get("type") not in request.allowed:
            raise UsageError(f"The decision on {request.name} needs a type: {', '.join(request.allowed)}.")
        if not isinstance(decision.get("message", ""), str):
            raise UsageError(f"The message about {request.name} must be text.")
        if decision["type"] == "edit":
            action = decision.get("edited_action")
            if not (isinstance(action, dict) and action.get("name") == request.name):
                raise UsageError(f"An edit needs an edited_action with the name {request.name} and its args.")
            if not isinstance(action.get("args"), dict):
                raise UsageError(f"The arguments of {request.name} must be a JSON object.")
            if fault := check_call(request.name, action["args"]):
                raise UsageError(fault)
