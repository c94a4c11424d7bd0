"""A tool, or a request that changes something, ran again because its node resumed or was retried."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from .. import events as e
from ..inspection import Inspection
from ..outside_calls import HttpRequest
from ..to_json import to_json
from ..turn import Turn
from .finding import Finding

TITLE = "Ran again"

# PUT and DELETE are meant to be safe to repeat. Many services take a search or a sign-in as a POST.
UNSAFE_METHODS = ("POST", "PATCH")
ONLY_READS = re.compile(r"/_?(search|query|graphql|embed|embeddings|rerank|token|tokenize)/?$")


@dataclass(frozen=True)
class Act:
    """Something that a step did, and that may have changed the world."""

    step: str
    name: str
    arguments: str = ""  # of a tool
    body: str = ""  # of a request. It is no evidence, since a visitor may see that.


def find(inspection: Inspection) -> Iterator[Finding]:
    turn = inspection.turn
    attempts: dict[Act, set[int]] = {}
    for act, attempt in _acts(turn):
        attempts.setdefault(act, set()).add(attempt)
    for act, done_in in attempts.items():
        if len(done_in) < 2 or not (step := turn.steps.get(act.step)):
            continue
        if step.retries:
            cause, mend = "was retried", "Give it a node of its own with no retry policy, or an idempotency key."
        else:
            cause, mend = "resumed", "Move it after the interrupt, or into a node or a @task of its own."
        yield Finding(
            step,
            happened=f"{act.name} ran {len(done_in)} times, because {step.node} {cause} and ran again from the top.",
            mend=mend,
            evidence={"Given each time": act.arguments} if act.arguments else {},
            subject=act.name,
        )


def _acts(turn: Turn) -> Iterator[tuple[Act, int]]:
    """Each act that went through, with the number of its step's attempt."""
    attempt = Counter[str]()
    running: dict[tuple[str, str], e.ToolStarted] = {}
    # A tool that we heard is judged by its requests. Any other may have changed something that we cannot see.
    heard = {(call.start.step, call.start.tool) for call in turn.outside_calls.values()}
    for event in turn.events:
        match event:
            case e.StepStarted() | e.StepRetried():
                attempt[event.step] += 1
            case e.ToolStarted(inferred=False) if (event.step, event.call) not in heard:
                running[event.step, event.call] = event
            case e.ToolFinished(replayed=False) if start := running.pop((event.step, event.call), None):
                if event.message.get("status") != "error":
                    yield Act(start.step, f"The tool {start.name}", to_json(start.args)), attempt[start.step]
            case e.HttpSent() if _changed_something(turn.outside_calls.get(event.call)):
                body = event.body.text or event.body.sha256 or event.body.base64
                yield Act(event.step, f"{event.method} {event.url}", body=body), attempt[event.step]


def _changed_something(request: object) -> bool:
    if not isinstance(request, HttpRequest) or not request.end or request.error:
        return False
    sent = request.start
    only_reads = sent.within or ONLY_READS.search(urlsplit(sent.url).path)
    return sent.method in UNSAFE_METHODS and not (only_reads or sent.replayed or sent.body.unread)
