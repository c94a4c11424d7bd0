"""Whether a new tool call would repeat an earlier one, and what to tell the user about that earlier call."""

from collections.abc import Iterable
from typing import Any

from .events import EarlierCall

MOST_SHOWN = 3

WHAT_HAPPENED = {
    "ran": "{Call} already ran {where}. Any side effect would be repeated.",
    "failed": "{Call} was made {where}, and failed. It may still have taken effect.",
    "unknown": "{Call} gave no result {where}, so it may have taken effect.",
    "rejected": "You rejected {call} {where}, so it did not run.",
    "unanswered": "{Call} waited for your approval {where}, and did not run.",
    "not run": "You approved {call} {where}, and the turn ended before it ran.",
}


def is_repeat(earlier: EarlierCall, call_id: str, name: str, args: Any) -> bool:
    counts = {
        "any call": True,
        "same arguments": args == earlier.args,
        "same call": call_id == earlier.id,
        "nothing": False,
    }
    return name == earlier.name and counts[earlier.ask_before]


def most_relevant(earlier: Iterable[EarlierCall], name: str, args: Any) -> list[EarlierCall]:
    """A few of the earlier calls to this tool: first those with these arguments, then those that ran."""

    def rank(call: EarlierCall) -> tuple[bool, int]:
        return call.args != args, list(WHAT_HAPPENED).index(call.outcome)

    distinct: list[EarlierCall] = []
    for call in sorted((call for call in earlier if call.name == name), key=rank):
        if len(distinct) == MOST_SHOWN:
            break
        if not any((call.args, call.outcome) == (other.args, other.outcome) for other in distinct):
            distinct.append(call)
    return distinct


def may_have_run(earlier: Iterable[EarlierCall]) -> bool:
    return any(call.outcome in ("ran", "failed", "unknown") for call in earlier)


def what_happened(earlier: EarlierCall, args: Any) -> str:
    """A sentence for the user, who is being asked about a call with these arguments."""
    call = "this call" if earlier.args == args else f"a call to {earlier.name}"
    where = "in an earlier attempt" if earlier.in_last_attempt else "in another version or fork of this chat"
    return WHAT_HAPPENED[earlier.outcome].format(call=call, Call=call[0].upper() + call[1:], where=where)
