"""One tool result makes up most of a large request."""

from collections.abc import Iterator

from ..inspection import Inspection
from .finding import Finding
from .prompt_text import CHARACTERS_PER_TOKEN, prompt_text

TITLE = "Large result"

LARGE = 5000 * CHARACTERS_PER_TOKEN  # characters of a request
SHOWN = 200


def find(inspection: Inspection) -> Iterator[Finding]:
    steps = inspection.turn.steps.values()
    waiting = [(step, call) for step in steps for call in step.tool_calls if len(call.result) > LARGE / 2]
    for request, pieces in inspection.requests() if waiting else ():
        if not waiting or not any(call.ended <= request.at for _, call in waiting):
            continue
        prompt = prompt_text(request.url, pieces)
        size = len(prompt.tools) + len(prompt.messages)
        # Each result is judged by the first request that holds all of it.
        for step, call in [(step, call) for step, call in waiting if call.result in prompt.messages]:
            waiting.remove((step, call))
            if size >= LARGE and len(call.result) > size / 2:
                yield Finding(
                    step,
                    happened=f"The result of {call.name} makes up {len(call.result) / size:.0%} of a request "
                    f"of {round(size // CHARACTERS_PER_TOKEN, -2):,} or so tokens.",
                    mend="Have the tool return only what the model needs: fewer fields, one page, or a summary.",
                    evidence={"Characters": f"{len(call.result):,} of {size:,}", "It begins": call.result[:SHOWN]},
                    subject=call.name,
                )
