"""A step in a few words, the same in the terminal and on the page."""

from typing import Any

from .events import MemoryUsed, Noted, TurnEnded
from .outside_calls import Retrieval
from .to_json import to_json
from .turn import Turn
from .turn_parts import Reply, Step, ToolCall, ToolRun

STUCK_FROM = 3  # times in a row
DECIDED = {"approve": "approved", "edit": "edited", "reject": "rejected", "respond": "answered"}


def doing(step: Step) -> str:
    replies = [child for child in step.children if isinstance(child, Reply)]
    calls = [child for child in step.children if isinstance(child, ToolCall)]
    asked = [call.name for reply in replies if not reply.hidden for call in reply.calls]
    if step.status == "held":
        return "held before it runs"
    if step.status in ("paused", "failed", "stopped"):
        return {"paused": "waits for you", "failed": "failed", "stopped": "did not finish"}[step.status]
    if step.cached:
        return "from the cache"
    if step.decided and not asked:
        return ", ".join(f"you {DECIDED[decision]} {tool}" for decision, tool in step.decided)
    if asked:
        return f"asks for {', '.join(asked)}"
    if calls:
        return f"runs {len(calls)} calls in parallel" if len(calls) > 1 else ""
    retrievals = [call for call in step.outside_calls if isinstance(call, Retrieval)]
    if retrievals and all(reply.embedding or reply.within for reply in replies):
        found = sum(len(retrieval.documents) for retrieval in retrievals)
        return "retrieves documents" if step.open else f"retrieves {count(found, 'document')}"
    if replies:
        reply = next((reply for reply in reversed(replies) if not reply.embedding), replies[-1])
        if reply.embedding:
            return "gets embeddings"
        if reply.structured and reply.text:
            return "gets structured output"
        if reply.hidden:
            return "consults the model"
        return "answers" if reply.text else "gives an empty reply" if reply.ended else "asks the model"
    if isinstance(step.writes, dict) and (channels := [name for name in step.writes if not name.startswith("_")]):
        return f"writes {', '.join(channels)}"
    return "" if step.open else "changes nothing"


def marks(step: Step) -> list[str]:
    """What went wrong in the step, and was handled there."""
    found = [f"Attempt {number} failed: {reason}" for number, reason in enumerate(step.retries, 1)]
    retries = [retry for reply in step.replies for retry in reply.retries]
    found += [f"Attempt {number} failed: {retry.reason}" for number, retry in enumerate(retries, 1)]
    for reply in step.replies:
        found += [f"Repaired: {repair}" for repair in reply.repaired.repairs] if reply.repaired else []
        found += [trimmed(reply.trimmed)] if reply.trimmed else []
    for call in step.tool_calls:
        found += [f"{call.name}, attempt {number} failed: {r.reason}" for number, r in enumerate(call.retries, 1)]
        found += [f"{call.name}: the result was cut from {call.cut_from:,} characters"] if call.cut_from else []
        if call.times_in_a_row >= STUCK_FROM:
            found.append(f"{call.name}: the same call gave the same result {call.times_in_a_row} times in a row")
        found += [ran_again(call)] if call.earlier_runs else []
    return found


def ran_again(call: ToolCall) -> str:
    times = len(call.earlier_runs) + 1
    return f"{call.name} ran {times} times. A node starts again from its first line when it is resumed or retried."


def earlier_run(call: ToolCall, number: int, run: ToolRun) -> str:
    other_arguments = "" if run.args == call.args else f" with {arguments(run.args)}"
    ended = (
        "paused to ask"
        if run.status == "paused"
        else run.result
        if run.status == "success"
        else f"failed: {run.result}"
    )
    return f"Run {number}{other_arguments} ({duration(run.seconds)}): {ended}"


def no_token_count(turn: Turn) -> str:
    """Why tokens are missing, if any are."""
    if not (uncounted := sum(reply.streamed_without_usage for reply in turn.replies)):
        return ""
    cure = " With ChatOpenAI, stream_usage=True asks for it." if turn.setup.graph else ""
    return f"No tokens are counted for {count(uncounted, 'model call')}: the server sent no usage in its stream.{cure}"


def listed_steps(turn: Turn) -> list[Step]:
    """In the order in which they started."""
    return [step for step in turn.steps.values() if is_listed(step, turn)]


def is_listed(step: Step, turn: Turn) -> bool:
    """An entrypoint only holds its tasks, so it is listed only if it did something itself."""
    did_something = step.replies or step.tool_calls or step.notes or step.memories or step.outside_calls
    return bool(step.node not in turn.trail.shape.entrypoints or did_something or step.status in ("failed", "paused"))


def memory(use: MemoryUsed) -> str:
    place = "/".join([*use.namespace, use.key] if use.key else use.namespace) or "all"
    if use.action == "get":
        return f"reads the memory {place}" + ("" if use.found else ": there is none")
    if use.action in ("put", "delete"):
        return f"{'writes' if use.action == 'put' else 'deletes'} the memory {place}"
    if use.action == "list":
        return f"lists {count(len(use.found), 'namespace')} of memories"
    query = f" for {to_json(use.query['query'])}" if "query" in use.query else ""
    return f"searches the memories in {place}{query}: {len(use.found):,} found"


def note(noted: Noted) -> str:
    return f"{noted.name}: {noted.data if isinstance(noted.data, str) else arguments(noted.data)}"


def ending(end: TurnEnded) -> str:
    defaults = {"stopped": "Stopped.", "declined": "Not answered, so nothing that was waiting ran."}
    return end.message or defaults.get(end.outcome, "")


def trimmed(turns: int) -> str:
    return f"The oldest {count(turns, 'turn')} did not fit the model's context, and went unsent."


def arguments(args: Any) -> str:
    if not isinstance(args, dict):
        return to_json(args)
    return ", ".join(f"{name}={to_json(value)}" for name, value in args.items())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds * 1000))} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def shorten(text: str, length: int) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else line[: length - 1] + "…"
