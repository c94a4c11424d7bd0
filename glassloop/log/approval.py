"""Interrupts that ask for approval of tool calls, and the decisions that answer them.

Three shapes are in use: `HumanInTheLoopMiddleware` asks about all calls at once or about each by itself, and Agent
Inbox has a shape of its own. A decision is always in the middleware's form, and `answer_to` puts it in the graph's.
"""

from dataclasses import dataclass, field
from typing import Any

from glassloop.config.errors import UsageError

from .events import Interrupt

Decision = dict[str, Any]

INBOX_TYPES = {"approve": "accept", "edit": "edit", "reject": "ignore", "respond": "response"}
INBOX_FLAGS = {"approve": "allow_accept", "edit": "allow_edit", "reject": "allow_ignore", "respond": "allow_respond"}


@dataclass(frozen=True)
class ApprovalRequest:
    name: str
    args: Any
    allowed: tuple[str, ...]
    description: str = field(default="", compare=False)
    call: str = field(default="", compare=False)  # its id, if the request gives one
    only_repeat: bool = field(default=False, compare=False)  # approval is off, but it would repeat an earlier call


def request_for(call: str, name: str, args: Any, only_repeat: bool = False) -> ApprovalRequest:
    return ApprovalRequest(name, args, ("approve", "edit", "reject"), call=call, only_repeat=only_repeat)


def asking_about(requests: list[ApprovalRequest]) -> dict[str, Any]:
    """An interrupt's value, in the form that the middleware gives when it asks about all calls at once."""
    return {
        "action_requests": [
            {"name": each.name, "args": each.args, "id": each.call, "only_repeat": each.only_repeat}
            for each in requests
        ],
        "review_configs": [{"action_name": each.name, "allowed_decisions": list(each.allowed)} for each in requests],
    }


def approve() -> Decision:
    return {"type": "approve"}


def edit(request: ApprovalRequest, args: Any) -> Decision:
    return {"type": "edit", "edited_action": {"name": request.name, "args": args}}


def reject(reason: str) -> Decision:
    return {"type": "reject", **({"message": reason} if reason.strip() else {})}


def respond(text: str) -> Decision:
    """The tool does not run, and the text goes to the graph in place of its result."""
    return {"type": "respond", "message": text}


def turns_down(request: ApprovalRequest, decision: Decision) -> bool:
    """A response does too, unless the call is a question that could not have been approved."""
    return decision["type"] == "reject" or (decision["type"] == "respond" and "approve" in request.allowed)


def requests_in(interrupt: Interrupt) -> list[ApprovalRequest]:
    """Empty for any other kind of interrupt."""
    value = interrupt.value
    try:
        if _is_inbox(value):
            return [_inbox_request(each) for each in _listed(value)]
        if _is_per_call(value):
            allowed = _types_in(interrupt.response_schema) or ("approve", "edit", "reject")
            return [ApprovalRequest(str(value["name"]), value["args"], allowed, _about(value), value["tool_call_id"])]
        pairs = zip(value["action_requests"], value["review_configs"], strict=True)
        return [_batched_request(action, review) for action, review in pairs]
    except (KeyError, TypeError, ValueError, AttributeError):
        return []


def answer_to(interrupt: Interrupt, decisions: list[Decision]) -> Any:
    """What the graph expects back, given one decision for each request."""
    if _is_inbox(interrupt.value):
        return [_to_inbox(*pair) for pair in zip(requests_in(interrupt), decisions, strict=True)]
    return decisions[0] if _is_per_call(interrupt.value) else {"decisions": decisions}


def decisions_in(interrupt: Interrupt, answer: Any) -> list[Decision]:
    """The reverse of `answer_to`. Raises `UsageError` if the graph would not accept the answer."""
    if not (requests := requests_in(interrupt)):
        return []
    if _is_inbox(interrupt.value):
        form, decisions = '[{"type": ..., "args": ...}]', [_from_inbox(each) for each in _listed(answer)]
    elif _is_per_call(interrupt.value):
        form, decisions = '{"type": ...}', [answer]
    else:
        given = answer.get("decisions") if isinstance(answer, dict) else None
        form, decisions = '{"decisions": [...]}', given if isinstance(given, list) else []
    if len(decisions) != len(requests):
        raise UsageError(f"Answer with {form}, one for each of the {len(requests)} waiting calls.")
    for request, decision in zip(requests, decisions, strict=True):
        check(request, decision)
    return decisions


def check(request: ApprovalRequest, decision: Any) -> None:
    if not isinstance(decision, dict) or decision.get("type") not in request.allowed:
        raise UsageError(f"The decision on {request.name} needs a type: {', '.join(request.allowed)}.")
    if not isinstance(message := decision.get("message", ""), str):
        raise UsageError(f"The message about {request.name} must be text.")
    if decision["type"] == "respond" and not message.strip():
        raise UsageError("The response is empty. Type some text.")
    if decision["type"] == "edit":
        action = decision.get("edited_action")
        if not (isinstance(action, dict) and action.get("name") == request.name):
            raise UsageError(f"An edit needs an edited_action with the name {request.name} and its args.")
        if not isinstance(action.get("args"), dict):
            raise UsageError(f"The arguments of {request.name} must be a JSON object.")


def _batched_request(action: dict[str, Any], review: dict[str, Any]) -> ApprovalRequest:
    allowed, call = tuple(review["allowed_decisions"]), str(action.get("id", ""))
    return ApprovalRequest(
        str(action["name"]), action["args"], allowed, _about(action), call, action.get("only_repeat") is True
    )


def _about(request: dict[str, Any]) -> str:
    """The graph's own description. The middleware's default one only repeats the call."""
    text = str(request.get("description") or "")
    return "" if text.startswith("Tool execution requires approval\n") else text


def _is_per_call(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == "tool_approval"


def _types_in(schema: dict[str, Any] | None) -> tuple[str, ...]:
    """The decisions that a response schema allows."""
    choices = [schema, *schema.get("$defs", {}).values()] if schema else []
    named = {choice.get("properties", {}).get("type", {}).get("const") for choice in choices}
    return tuple(kind for kind in INBOX_TYPES if kind in named)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_inbox(value: Any) -> bool:
    return bool(value) and all(isinstance(each, dict) and "action_request" in each for each in _listed(value))


def _inbox_request(asked: dict[str, Any]) -> ApprovalRequest:
    action, config = asked["action_request"], asked.get("config")
    allowed = tuple(kind for kind, flag in INBOX_FLAGS.items() if not config or config.get(flag))
    return ApprovalRequest(str(action["action"]), action.get("args", {}), allowed, _about(asked))


def _to_inbox(request: ApprovalRequest, decision: Decision) -> dict[str, Any]:
    kind = decision["type"]
    if kind == "reject" and decision.get("message") and "respond" in request.allowed:
        kind = "respond"  # only a response can carry the reason
    if kind in ("approve", "edit"):
        args = decision["edited_action"]["args"] if kind == "edit" else request.args
        return {"type": INBOX_TYPES[kind], "args": {"action": request.name, "args": args}}
    return {"type": INBOX_TYPES[kind], "args": decision["message"] if kind == "respond" else None}


def _from_inbox(response: Any) -> Decision:
    match response:
        case {"type": "accept"}:
            return approve()
        case {"type": "ignore"}:
            return reject("")
        case {"type": "response", "args": text}:
            return respond(text)
        case {"type": "edit", "args": {"action": name, "args": args}}:
            return {"type": "edit", "edited_action": {"name": name, "args": args}}
    raise UsageError('Answer with [{"type": ..., "args": ...}], where the type is accept, edit, response or ignore.')
