"""The verdict on a replay. Unlike a comparison, it also decides on a turn that failed or was stopped."""

from dataclasses import replace

from glassloop.log.events import Notice
from glassloop.replay.matching import Matcher
from glassloop.replay.recorded_turn import StepPaths

from .first_difference import against
from .node_changes import NodeChanges
from .unchecked import changed_tools, unchecked_in
from .verdict import Side, Verdict


def verdict_on_replay(recorded: Side, today: Side, matcher: Matcher, strict: bool) -> Verdict:
    """With `strict`, a note is a difference, and so is a changed tool that did not run."""
    verdict = against(recorded, today, matcher)
    if verdict.kind == "undecided":
        verdict = _on_unfinished(verdict, recorded, today, matcher)
    gaps = (event.text for event in recorded.turn.events if isinstance(event, Notice) and event.incomplete)
    notes = (*verdict.notes, *gaps)
    verdict = replace(verdict, notes=notes, unchecked=tuple(unchecked_in(recorded.recorded, today.turn)))
    if not strict or verdict.kind == "different":
        return verdict
    if verdict.notes:
        return replace(
            verdict,
            kind="different",
            text=f"{verdict.notes[0]} --strict allows no such change.",
            notes=verdict.notes[1:],
        )
    if changed := changed_tools([verdict]):
        text = f"The source of the tool {changed[0]} has changed, and it did not run. Give --run-tools {changed[0]}."
        return replace(verdict, kind="different", text=text)
    return verdict


def _on_unfinished(verdict: Verdict, recorded: Side, today: Side, matcher: Matcher) -> Verdict:
    was, now = recorded.turn.end, today.turn.end
    if not was:
        if now and now.outcome == "failed":
            return replace(verdict, kind="different", text=f"Today's code did not finish. {now.message}")
        return replace(verdict, kind="same", text="The same, as far as the recording goes: it had not finished.")
    if not now:
        return replace(verdict, kind="different", text="Today's code refuses the recorded answer to its question.")
    if recorded.recorded.rules.follows_steps and was.outcome == "failed":
        rename, node = NodeChanges(recorded.turn, today.turn).name_today, recorded.node_of(was.step)
        message = was.message.replace(f"The node {node} ", f"The node {rename(node)} ")
        if now.outcome == "failed" and matcher.value(message, now.message) is not None:
            return replace(verdict, kind="same", text=f"The same, and it fails as it did. {now.message}")
        if now.outcome != "failed" and _gets_past(StepPaths(recorded.turn.events, rename).get(was.step), today):
            return replace(verdict, kind="different", text=f"Today's code no longer fails this way: {was.message}")
    ran_out = now.outcome in ("stopped", "declined") or now.outcome == was.outcome == "limit"
    if recorded.turn.answered or not (today.finished or ran_out):
        return replace(verdict, kind="different", text=f"Today's code did not finish. {now.message}".strip())
    return replace(verdict, kind="same", text=f"The same, as far as the recording goes: it ended as {was.outcome}.")


def _gets_past(failed_path: str | None, today: Side) -> bool:
    steps, end = today.turn.steps.values(), today.turn.end
    same = (step for step in steps if today.recorded.paths[step.id] == failed_path)
    return any(step.status == "done" or (end and end.step == step.id) for step in same)
