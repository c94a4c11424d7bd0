"""The same call, with the same arguments and the same result, three times in a turn."""

import json
from collections import Counter
from collections.abc import Iterator

from ..events import StepFinished
from ..inspection import Inspection
from ..turn_parts import Step, ToolCall
from .finding import Finding

TITLE = "Repeated call"

TIMES = 3


def find(inspection: Inspection) -> Iterator[Finding]:
    times = Counter[tuple[str, str, str]]()
    third: dict[tuple[str, str, str], tuple[Step, ToolCall]] = {}
    turn = inspection.turn
    paused = {event.step for event in turn.events if isinstance(event, StepFinished) and event.status == "paused"}
    for step in turn.steps.values():
        if step.retries or step.id in paused:  # the calls of a step that began again are for `ran_again`
            continue
        for call in (call for call in step.tool_calls if call.message and not call.rejected):
            same = call.name, json.dumps(call.args, sort_keys=True), call.result
            times[same] += 1
            if times[same] == TIMES:
                third[same] = step, call
    for same, (step, call) in third.items():
        yield Finding(
            step,
            happened=f"{call.name} was called {times[same]:,} times with the same arguments, and gave the same result.",
            mend="Make the result say what to do next, or end the loop when a call repeats.",
            evidence={"Arguments": call.args, "Result": call.result},
            subject=call.name,
        )
