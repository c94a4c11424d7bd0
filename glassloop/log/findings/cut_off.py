"""A reply ended at its token limit, and was used anyway."""

import re
from collections.abc import Iterator

from ..inspection import Inspection
from ..to_json import to_json
from ..turn_parts import Reply, Step
from .finding import Finding

TITLE = "Cut-off reply"

# Each provider's way to say it. Text inside the reply cannot match, since its quotes are escaped.
AT_THE_LIMIT = re.compile(
    r'"(finish_?reason|stop_?reason|done_reason|reason)": ?"(length|max_tokens|max_output_tokens)"', re.IGNORECASE
)
SHOWN = 200  # characters


def find(inspection: Inspection) -> Iterator[Finding]:
    turn = inspection.turn
    for step in turn.steps.values():
        for reply in step.replies:
            # A limit of a token or two, for a label or a yes, is reached on purpose.
            is_a_label = len(reply.text.split()) == 1 and len(reply.text) < 12 and not reply.calls
            if not is_a_label and (reason := _reason(reply)) and _was_used(reply, step):
                yield Finding(
                    step,
                    happened=f"The model's reply ended at its token limit, and {step.node} used it anyway.",
                    mend="Raise the model's limit on output tokens, or check the finish reason before you use a reply.",
                    evidence={"The provider said": reason, "The reply ends": reply.text[-SHOWN:] or "(no text)"},
                )


def _reason(reply: Reply) -> str:
    """A client that is not LangChain's leaves the reason only in the HTTP reply."""
    metadata = to_json((reply.original or {}).get("response_metadata"))
    has_a_reason = "reason" in metadata.lower()
    found = AT_THE_LIMIT.search(metadata if has_a_reason or not reply.received else reply.received[-1].text)
    return f"{found[1]}: {found[2]}" if found else ""


def _was_used(reply: Reply, step: Step) -> bool:
    """A step that asked the model again has dealt with it, unless the reply reached the state all the same."""
    if reply.in_state or step.status != "done":
        return reply.in_state
    return reply is step.replies[-1] and bool(reply.text.strip()) and _last_words(reply) in to_json(step.writes)


def _last_words(reply: Reply) -> str:
    return to_json(reply.text.strip()[-40:]).strip('"')
