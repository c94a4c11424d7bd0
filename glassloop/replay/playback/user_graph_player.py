"""Does what a person did to a user's graph while it ran: the edits at its steps, and the stop."""

import json
from collections.abc import Sequence
from typing import Any

from glassloop.log import events as e
from glassloop.log.delta import added
from glassloop.log.to_json import is_message
from glassloop.log.turn import Turn
from glassloop.record.commands import Go, Stop
from glassloop.replay.recording import Spots

from .player import Player


class UserGraphPlayer(Player):
    """Holds every step of a turn that was edited or stopped. A built-in graph is left to `Player`."""

    def _must_step(self) -> bool:
        recorded = self.tape.recording.turn
        if not recorded.setup.graph:
            return super()._must_step()
        self._due = list(recorded.decisions.edits)
        self._stops = self.tape.strict and bool(recorded.end and recorded.end.outcome in ("stopped", "interrupted"))
        return bool(self._due) or self._stops

    def _release(self, turn: Turn) -> bool:
        recording = self.tape.recording
        if not turn.setup.graph:
            return super()._release(turn)
        spots = Spots(turn.events)
        held = {spots[step.id] for step in turn.held}
        if self._stops_at(held):
            self.runner.send(self.conversation, Stop())
            return True
        due = [each for each in self._due if held & {recording.spots.get(step) for step in each.steps}]
        self._due = [each for each in self._due if each not in due]
        edits = [edit for each in due for edit in each.edits]
        update = {edit.target: edit.value for edit in edits if edit.part == "channel"}
        changes = {target: edit.value for edit in edits if (target := self._target_now(edit, turn))}
        self.runner.send(self.conversation, Go(pause=turn.pause_id, edits=changes, update=update))
        return True

    def _stops_at(self, held: set[str]) -> bool:
        return self._stops and not held <= self._spots_that_ran()

    def _spots_that_ran(self) -> set[str]:
        recording = self.tape.recording
        ran = (step.id for step in recording.turn.steps.values() if step.status == "done" or step.children)
        asked = (question.step for question in recording.questions)
        return {recording.spots.get(step, "") for step in (*ran, *asked)}

    def _target_now(self, edit: e.Edit, turn: Turn) -> str:
        """Ids may differ from run to run, so a call or a message is also known by its position."""
        recording = self.tape.recording
        if edit.part == "text":
            history = self.runner.store.before(self.conversation, turn.number)[0]
            then = _message_ids(recording.turn, recording.first_state)
            return counterpart(edit.target, then, _message_ids(turn, history))
        call = counterpart(edit.target, list(recording.turn.tool_calls), list(turn.tool_calls))
        if edit.part == "result" and call:
            return str((turn.tool_calls[call].message or {}).get("id") or "")
        return call if edit.part == "arguments" else ""


def _message_ids(turn: Turn, history: Sequence[str]) -> list[str]:
    lines = [
        *history,
        *(line for each in turn.events if isinstance(each, e.StateChanged) for line in added(each.delta)),
    ]
    items: list[Any] = [line[1] for line in map(json.loads, lines) if isinstance(line, list)]
    return list(dict.fromkeys(str(item.get("id")) for item in items if is_message(item)))


def counterpart(target: str, then: list[str], now: list[str]) -> str:
    return target if target in now else dict(zip(then, now, strict=False)).get(target, "")
