"""What the user decided in a turn before it was resumed or retried. Each new run gets that again, from the log."""

from collections.abc import Sequence
from typing import Any

from glassloop.log.decisions import Review
from glassloop.log.events import Continued, EarlierCall
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Standing


def standing_in(attempts: Sequence[Turn], hold_for: Sequence[EarlierCall]) -> Standing:
    """`attempts` are a turn and its retries, which go on from one checkpoint. The last is about to run."""
    turn = attempts[-1]
    kept = Continued(steps=(), edits=tuple(edit for attempt in attempts for edit in attempt.start.kept_edits))
    return Standing(
        edits=(kept, *(edit for attempt in attempts for edit in attempt.decisions.edits)),
        earlier_calls=tuple(hold_for),
        allowed=tuple(sorted(turn.decisions.allowed)),
        resumed=tuple(step.id for step in turn.steps.values() if step.status == "paused"),
        asks_again=() if turn.decisions.asked_by else _failed_after_an_answer(attempts[:-1]),
    )


def fixed_by_approval(attempts: Sequence[Turn]) -> dict[str, Any]:
    """The arguments of each call that was edited on its approval card, by its id.

    A graph keeps these beside the model's call and runs them, so a later edit of that call would have no effect.
    """
    return {
        review.call.id: review.decision["edited_action"]["args"]
        for turn in attempts
        for review in turn.decisions.reviews
        if review.call and review.decision["type"] == "edit" and keeps_approval(turn, review)
    }


def keeps_approval(turn: Turn, review: Review) -> bool:
    """Whether the graph's checkpoint holds this approval, and so would let the call run again.

    It does not if the step that asked also made the call, or did not finish.
    """
    asking = turn.steps.get(review.step)
    is_saved = not asking or (asking.status == "done" and all(call is not review.call for call in asking.tool_calls))
    return is_saved and review.decision["type"] in ("approve", "edit")


def _failed_after_an_answer(attempts: Sequence[Turn]) -> tuple[str, ...]:
    done = {step.id for attempt in attempts for step in attempt.steps.values() if step.status == "done"}
    return tuple(sorted({step for attempt in attempts for step in attempt.decisions.asked_by} - done))
