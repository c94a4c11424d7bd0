"""The edits that a person made while the recorded turn was held, each to be made again at the same point."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from glassloop.log import events as e
from glassloop.log.delta import added
from glassloop.log.to_json import is_message
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Go
from glassloop.replay.recorded_turn import RecordedTurn, message_ids, progress_of


class EditsToMake:
    def __init__(self, recorded: RecordedTurn, state_before: Callable[[Turn], Sequence[str]]) -> None:
        self._recorded, self._state_before = recorded, state_before
        self._texts, self._at_steps = list(recorded.edited_texts), list(recorded.edits_at_steps)

    def __bool__(self) -> bool:
        return bool(self._texts or self._at_steps)

    def take_due(self, turn: Turn, held: set[str]) -> Go:
        """The command that makes the edits that are due, now that the steps with these paths are held."""
        progress, paths = progress_of(turn.events), self._recorded.paths
        texts = [edit for edit in self._texts if edit.progress <= progress]
        at_steps = [each for each in self._at_steps if held & {paths.get(step) for step in each.steps}]
        self._texts = [edit for edit in self._texts if edit not in texts]
        self._at_steps = [each for each in self._at_steps if each not in at_steps]

        ids = message_ids(turn, self._state_before(turn)) if texts else []
        changes: dict[str, Any] = {ids[edit.message]: edit.text for edit in texts if edit.message < len(ids)}
        edits = [edit for each in at_steps for edit in each.edits]
        changes |= {target: edit.value for edit in edits if (target := self._target_now(edit, turn))}
        update = {edit.target: edit.value for edit in edits if edit.part == "channel"}
        return Go(pause=turn.pause_id, edits=changes, update=update)

    def _target_now(self, edit: e.Edit, turn: Turn) -> str:
        recorded = self._recorded
        if edit.part == "text":
            then = _ids_in_state(recorded.turn, recorded.first_state)
            return counterpart(edit.target, then, _ids_in_state(turn, self._state_before(turn)))
        call = counterpart(edit.target, list(recorded.turn.tool_calls), list(turn.tool_calls))
        if edit.part == "result" and call:
            return str((turn.tool_calls[call].message or {}).get("id") or "")
        return call if edit.part == "arguments" else ""


def counterpart(target: str, then: list[str], now: list[str]) -> str:
    """Today's id for a call or a message. Ids may differ from run to run, so it is also known by its position."""
    return target if target in now else dict(zip(then, now, strict=False)).get(target, "")


def _ids_in_state(turn: Turn, state_before: Sequence[str]) -> list[str]:
    changes = (event for event in turn.events if isinstance(event, e.StateChanged))
    lines = [*state_before, *(line for change in changes for line in added(change.delta))]
    items: list[Any] = [line[1] for line in map(json.loads, lines) if isinstance(line, list)]
    return list(dict.fromkeys(str(item.get("id")) for item in items if is_message(item)))
