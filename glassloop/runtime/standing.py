"""Decisions outlive the run in which they were made. Each new run of a turn gets them again, from the log."""

from collections.abc import Sequence

from glassloop.log.events import Guard
from glassloop.log.turn import Turn
from glassloop.record.commands import Standing


def standing_in(attempts: Sequence[Turn]) -> Standing:
    """`attempts` are a turn and its retries, which go on from one checkpoint. The last is about to run."""
    turn = attempts[-1]
    guard = turn.start.guard
    return Standing(
        edits=tuple(edit for attempt in attempts for edit in attempt.decisions.edits),
        guard=guard.model_copy(update={"cleared": (*guard.cleared, *sorted(turn.decisions.allowed))}),
        asks_again=turn.start.retry and not turn.steps,
    )


def guard_for_retry(failed: Turn) -> Guard:
    """A retry runs the unfinished steps again, and with them any calls that those steps had already made.

    Pressing Retry is enough to repeat a call that raised, unless it needed approval: one approval is good for one run.
    """
    calls = [call.id for call in failed.tool_calls.values() if call.started and call.status != "crashed"]
    for review in failed.decisions.reviews:
        asking = failed.steps.get(review.step)
        if review.call and asking and asking.status != "done":  # that step will ask again by itself
            calls = [call for call in calls if call != review.call.id]
        elif review.call and review.decision["type"] in ("approve", "edit"):
            calls.append(review.call.id)
    earlier = failed.start.guard
    return Guard(tools=earlier.tools, calls=tuple(dict.fromkeys([*earlier.calls, *calls])))
