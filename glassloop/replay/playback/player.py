"""Does what a person did in a recorded turn: answers its pauses, and makes the edits that were typed into it."""

import threading
from contextlib import suppress
from dataclasses import replace
from typing import Any

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.log import events as e
from glassloop.log.turn import Turn
from glassloop.record.commands import Go, Pace, Stop
from glassloop.replay.recording import message_ids, progress_of
from glassloop.runtime.engine import RunControls
from glassloop.runtime.feed import Feed
from glassloop.runtime.runner import Runner
from glassloop.user_graphs.broken_history import repaired_history

from .tape import Tape


class Player:
    """Starts a turn on a tape. The conversation must have the same history as the recorded one.

    The user's breakpoints apply once the turn's progress is `paced_from`, and never if that is None. Until then, and
    while a recorded edit is still to be made, the player holds each step and releases it by itself.
    """

    def __init__(
        self,
        runner: Runner,
        conversation: str,
        tape: Tape,
        setup: AgentSetup,
        controls: RunControls,
        allowed_repeats: e.AllowedRepeats = (),
        paced_from: int | None = None,
    ) -> None:
        self.runner, self.conversation, self.tape = runner, conversation, tape
        self._model, self._paced_from = setup.model, paced_from or 0
        self._controls = replace(controls, tape=tape, pace=Pace() if paced_from is None else controls.pace)
        self._edits = list(tape.recording.edits)
        self.stepping = self._must_step()
        self._released = ""  # the last hold that it answered
        self.caught_up = threading.Event()  # the tape has nothing more for it, or the turn waits for the user
        recorded = tape.recording.turn
        self.feed: Feed = runner.ask(
            conversation,
            recorded.question,
            setup,
            self._paced(),
            recorded.start.retry,
            allowed_repeats=allowed_repeats,
            attachments=recorded.start.attachments,
            repaired=repaired_history(runner.store, conversation) if recorded.start.closes_calls else None,
        )

    def play(self) -> Turn:
        """Gives the turn once it has ended, or waits for an answer that only a person can give."""
        with suppress(ExplainedError):  # someone else answered, stopped or deleted it meanwhile
            while pause := self._attend().pause:
                if answers := self._answers_to(pause):
                    self.feed = self.runner.resume(self.conversation, answers, self._model, self._paced())
                    continue
                now = self.runner.follow(self.conversation)
                if self.tape.strict and now and now.turn.pause == pause:
                    self.runner.send(self.conversation, Stop())
                    self.feed = self.runner.follow(self.conversation) or self.feed
                break
        self.caught_up.set()
        return self.feed.turn

    def _must_step(self) -> bool:
        return bool(self._edits or (self._paced_from and self._controls.pace != Pace()))

    def _answers_to(self, pause: e.TurnPaused) -> dict[str, Any] | None:
        return self.tape.answers_to(pause)

    def _attend(self) -> Turn:
        while (turn := self.feed.turn).running:
            went_live = any(isinstance(event, e.RequestSent) and not event.replayed for event in self.feed.wait(0.1))
            if turn.running and turn.pause_id not in ("", self._released):
                self._released = turn.pause_id
                if not (self.stepping and self._release(turn)):
                    self.caught_up.set()
            elif went_live and not self._edits:
                self.caught_up.set()
        return turn

    def _paced(self) -> RunControls:
        return replace(self._controls, pace=Pace(speed="step")) if self.stepping else self._controls

    def _release(self, turn: Turn) -> bool:
        """False if this hold is for the user to answer."""
        progress, pace = progress_of(turn.events), self._controls.pace
        due = [edit for edit in self._edits if edit.progress <= progress]
        self._edits = [edit for edit in self._edits if edit not in due]
        if not self._edits and progress >= self._paced_from:
            self.stepping = False
            self.runner.send(self.conversation, pace)
        at_breakpoint = pace.speed == "step" or any(step.node in pace.breakpoints for step in turn.held)
        stays = turn.decisions.guarded(turn.held) or (at_breakpoint and not self.stepping)
        ids = message_ids(turn, self.runner.store.before(self.conversation, turn.number)[0]) if due else []
        edits = {ids[edit.message]: edit.text for edit in due if edit.message < len(ids)}
        if edits or not stays:
            self.runner.send(self.conversation, Go(pause=turn.pause_id, edits=edits, stay=bool(stays)))
        return not stays
