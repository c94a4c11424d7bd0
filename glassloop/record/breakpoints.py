"""Holds steps before they run: at a breakpoint, in slow motion, or to ask before a tool runs a second time.

It also makes the user's edits. A graph that goes on from a checkpoint has the old values again, so every edit of the
turn is checked for before every step.
"""

import threading
from collections.abc import Callable
from typing import Any

from glassloop.log import events as e

from . import edits
from .commands import Command, Pace, Release, Standing, Stop
from .run_context import RunContext

SLOW_MOTION = 1.2  # seconds before each step

CheckCall = Callable[[str, dict[str, Any]], str]  # why a tool would refuse these arguments, if it would


class Breakpoints:
    def __init__(self, run_context: RunContext, pace: Pace, check_call: CheckCall, on_edit: Callable[[], None]) -> None:
        self.run_context, self.pace, self._check_call, self._on_edit = run_context, pace, check_call, on_edit
        self.state: Any = None  # the graph's latest; it shares its messages with the steps' inputs
        self.guard = e.Guard()
        self._edits: list[e.Edit] = []
        self._cleared: set[str] = set()  # guarded calls that may run
        self._held: dict[str, Any] = {}  # each held step's input
        self._changed = threading.Condition()

    def uphold(self, standing: Standing) -> None:
        """Takes the decisions that were made before this run began."""
        self._edits = [edit for decision in standing.edits for edit in decision.edits]
        self.guard, self._cleared = standing.guard, set(standing.guard.cleared)

    @property
    def are_set(self) -> bool:
        """If not, `pass_through` would do nothing, and an async step need not leave its event loop to call it."""
        return bool(self._edits or self.guard.tools or self.guard.calls or self.pace != Pace())

    def pass_through(self, step: str, node: str, given: Any) -> None:
        if self._edits:
            with self._changed:
                self._make(self._edits, [given])
        repeats = self._repeats_in(given)
        if repeats or self.pace.speed == "step" or node in self.pace.breakpoints:
            self._held[step] = given
            self.run_context.emit(e.Held(step=step, calls=repeats))
            with self._changed:
                self._changed.wait_for(lambda: step not in self._held or self.run_context.halted.is_set())
            self._cleared.update(repeats)
        elif self.pace.speed == "slow":
            self.run_context.emit(e.Held(step=step, briefly=True))
            self.run_context.sleep(SLOW_MOTION)
        else:
            return
        self.run_context.emit(e.Released(step=step))

    def obey(self, command: Command) -> None:
        match command:
            case Stop():
                self.run_context.halted.set()
            case Pace():
                self.pace = command
            case Release():
                self._release(command)
        with self._changed:
            self._changed.notify_all()

    def _repeats_in(self, given: Any) -> tuple[str, ...]:
        guard = self.guard
        calls = edits.open_calls(given) if guard.tools or guard.calls else []
        guarded = (str(call["id"]) for call in calls if call["name"] in guard.tools or call["id"] in guard.calls)
        return tuple(call for call in guarded if call not in self._cleared)

    def _release(self, command: Release) -> None:
        wanted, inputs = list(command.decision.edits), list(self._held.values())
        parts = list(edits.parts_in([inputs, self.state])) if wanted else []
        if reason := next(filter(None, (self._refusal(edit, parts) for edit in wanted)), ""):
            self.run_context.record(e.EditRefused(reason=reason, withdrawn=True))
            return
        self._make(wanted, inputs)
        self._edits += wanted
        self.pace = Pace() if command.to_the_end else self.pace
        for step in command.decision.steps:
            self._held.pop(step, None)

    def _refusal(self, edit: e.Edit, parts: list[edits.Part]) -> str:
        if not (found := edits.targets_of(edit, parts)):
            return "That call or message is not in this step's input, so it cannot be edited here."
        if isinstance(call := found[0], dict):
            return self._check_call(call["name"], edit.value)
        return "" if str(edit.value).strip() else "A message cannot be empty. Type some text."

    def _make(self, wanted: list[e.Edit], inputs: list[Any]) -> None:
        parts = list(edits.parts_in([inputs, self.state])) if wanted else []
        made = [edit for edit in wanted if edits.make(edit, parts)]
        for edit in made:
            self.run_context.record(e.Edited(target=edit.target, value=edit.value, part=edit.part))
        if made:
            self._on_edit()
