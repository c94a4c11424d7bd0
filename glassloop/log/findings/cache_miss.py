"""A long prompt changed near its start from the node's last request, as with a clock in the system prompt.

A provider's cache holds only the start of a prompt, up to the first change. All that follows is paid for in full.
"""

from collections.abc import Iterator
from os.path import commonprefix

from ..cost import tokens_among
from ..inspection import Inspection
from ..turn_parts import Reply, Step
from .finding import Finding
from .prompt_text import BETWEEN_MESSAGES, CHARACTERS_PER_TOKEN, PromptText, prompt_text

TITLE = "Cache miss"

LONG = 1024 * CHARACTERS_PER_TOKEN  # OpenAI and Anthropic cache no less than 1,024 tokens
LONGEST_CHANGE = 1000  # characters, as are the next two
SAME_AGAIN = 100  # A change is over once this many characters match again.
CONTEXT = 40


def find(inspection: Inspection) -> Iterator[Finding]:
    turn = inspection.turn
    last: dict[str, list[str]] = {}  # by node: the pieces of its last request
    for request, pieces in inspection.requests():
        reply = turn.model_calls.get(request.call)
        if not reply or reply.embedding or not (step := turn.steps.get(reply.step)):
            continue
        # A node's first request in this turn is set against the last request of the turn before.
        earlier, last[step.node] = last.get(step.node, inspection.request_before), pieces
        has_only_grown = set(earlier) <= set(pieces)
        if has_only_grown or sum(map(len, pieces)) < LONG or _came_from_the_cache(reply):
            continue
        if finding := _compare(step, reply, prompt_text(request.url, earlier), prompt_text(request.url, pieces)):
            yield finding


def _compare(step: Step, reply: Reply, old: PromptText, new: PromptText) -> Finding | None:
    was, now = old.tools + old.messages, new.tools + new.messages
    start = len(commonprefix([was, now]))  # noqa: RUF071 (these are no paths)
    is_near_the_start = start - len(new.tools) <= len(new.messages) / 4
    if old.model != new.model or not is_near_the_start or not (ends := _ends_of_change(was, now, start)):
        return None
    was_end, now_end = ends
    unchanged = len(commonprefix([was[was_end:], now[now_end:]]))  # noqa: RUF071
    # A change across messages is a history that was trimmed or summarised, on purpose.
    if unchanged < LONG or BETWEEN_MESSAGES in was[start:was_end] + now[start:now_end]:
        return None
    counted = reply.tokens[0]
    tokens = counted * unchanged // len(now) if counted >= 1024 else unchanged // CHARACTERS_PER_TOKEN
    return Finding(
        step,
        happened=f"The prompt of {step.node} changed near its start, so a provider's cache could not supply "
        f"the {round(tokens, -2):,} or so tokens after it that stayed the same.",
        mend="Move what changes, such as the time, to the end of the prompt, or make it change less often.",
        evidence={"The request before": _around(was, start, was_end), "This request": _around(now, start, now_end)},
    )


def _ends_of_change(was: str, now: str, start: int) -> tuple[int, int] | None:
    """The end, in each text, of the shortest change after which they match again."""
    found = []
    for was_end in range(start, min(start + LONGEST_CHANGE, len(was) - SAME_AGAIN)):
        now_end = now.find(was[was_end : was_end + SAME_AGAIN], start, start + LONGEST_CHANGE + SAME_AGAIN)
        if now_end >= 0:
            found.append((was_end, now_end))
    return min(found, key=sum, default=None)


def _came_from_the_cache(reply: Reply) -> bool:
    """A node that takes turns between two prompts may have both in the cache."""
    return tokens_among(reply.original or {}, "input", "cache_read") > reply.tokens[0] / 2


def _around(text: str, start: int, end: int) -> str:
    return f"…{text[max(0, start - CONTEXT) : end + CONTEXT]}…".replace(BETWEEN_MESSAGES, "\n")
