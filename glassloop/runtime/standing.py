"""Decisions outlive the run in which they were made. Each new run of a turn gets them again, from the log."""

from collections.abc import Collection, Sequence
from typing import Any

from glassloop.log.events import Guard
from glassloop.log.parts import Step, ToolCall
from glassloop.log.turn import Turn
from glassloop.record.commands import Standing


def standing_in(attempts: Sequence[Turn]) -> Standing:
    """`attempts` are a turn and its retries, which go on from one checkpoint. The last is about to run."""
    turn = attempts[-1]
    guard = turn.start.guard
    return Standing(
        edits=tuple(edit for attempt in attempts for edit in attempt.decisions.edits),
        guard=guard.model_copy(update={"cleared": (*guard.cleared, *sorted(turn.decisions.allowed))}),
        resumed=tuple(step.id for step in turn.steps.values() if step.status == "paused"),
        asks_again=() if turn.decisions.asked_by else _failed_after_an_answer(attempts[:-1]),
    )


def guard_for_retry(failed: Turn) -> Guard:
    """A retry runs the unfinished steps again, and with them any calls that those steps had already made.

    Pressing Retry is enough to repeat a call that raised, unless it needed approval: one approval is good for one run.
    """
    asks_again = {review.call.id for review in failed.decisions.reviews if review.call} - set(approved_calls(failed))
    began = [call.id for call in failed.tool_calls.values() if call.started and call.status != "crashed"]
    earlier = failed.start.guard
    calls = [*earlier.calls, *approved_calls(failed), *(call for call in began if call not in asks_again)]
    steps = [*earlier.steps, *(step.id for step in calling_by_themselves(failed, set(calls)))]
    return Guard(tools=earlier.tools, calls=tuple(dict.fromkeys(calls)), steps=tuple(dict.fromkeys(steps)))


def fixed_by_approval(attempts: Sequence[Turn]) -> dict[str, Any]:
    """The arguments of each call that was edited on its approval card, by its id.

    A graph keeps these beside the model's call and runs them, so a later edit of that call would have no effect.
    """
    return {
        review.call.id: review.decision["edited_action"]["args"]
        for turn in attempts
        for review in turn.decisions.reviews
        if review.call and review.decision["type"] == "edit" and review.call.id in approved_calls(turn)
    }


def calling_by_themselves(turn: Turn, calls: Collection[str]) -> list[Step]:
    """The steps that made one of these calls although it was not in their input, where a guard would have seen it."""
    asked_in = {call.id: step for step in turn.steps.values() for reply in step.replies for call in reply.calls}
    in_input = {call.id for reply in turn.replies if reply.in_state for call in reply.calls}

    def own(call: ToolCall, step: Step) -> bool:
        asking = asked_in.get(call.id)
        return asking is step if asking else call.id not in in_input and not turn.start.retry

    return [s for s in turn.steps.values() if any(call.id in calls and own(call, s) for call in s.tool_calls)]


def approved_calls(turn: Turn) -> list[str]:
    """Those whose approval is in the graph's checkpoint, and so would let them run again.

    An approval is not kept if the step that asked for it also made the call, or did not finish.
    """
    calls = []
    for review in turn.decisions.reviews:
        asking = turn.steps.get(review.step)
        kept = not asking or (asking.status == "done" and all(call is not review.call for call in asking.tool_calls))
        if review.call and kept and review.decision["type"] in ("approve", "edit"):
            calls.append(review.call.id)
    return calls


def _failed_after_an_answer(attempts: Sequence[Turn]) -> tuple[str, ...]:
    done = {step.id for attempt in attempts for step in attempt.steps.values() if step.status == "done"}
    return tuple(sorted({step for attempt in attempts for step in attempt.decisions.asked_by} - done))
