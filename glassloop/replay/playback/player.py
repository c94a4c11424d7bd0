"""Does what a person did in a recorded turn: asks its question, answers its pauses, makes its edits and its stop."""

import threading
from contextlib import suppress
from dataclasses import replace
from typing import Any

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.log import approval
from glassloop.log import events as e
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Pace, Stop
from glassloop.replay.recorded_turn import StepPaths, progress_of
from glassloop.runtime.engine import RunControls
from glassloop.runtime.follow_turn import Feed
from glassloop.runtime.runner import Runner
from glassloop.user_graphs.broken_history import repaired_history

from .answers import RecordedAnswers
from .edits_to_make import EditsToMake
from .tape import ReplayTape


class Player:
    """Starts a turn on a tape. The conversation must have the same history as the recorded one.

    The user's breakpoints apply once the turn's progress is `paced_from`, and never if that is None. Until then, and
    while an edit or a stop is still to come, the player holds each step and releases it by itself. It stops the turn
    before the step whose path is `stop_before`. A call that has no recorded decision gets `new_decision`, if any.
    """

    def __init__(
        self,
        runner: Runner,
        conversation: str,
        tape: ReplayTape,
        setup: AgentSetup,
        controls: RunControls,
        allowed_repeats: e.AllowedRepeats = (),
        *,
        paced_from: int | None = None,
        stop_before: str | None = None,
        new_decision: approval.Decision | None = None,
    ) -> None:
        self.runner, self.conversation, self.tape = runner, conversation, tape
        self._model, self._paced_from = setup.model, paced_from or 0
        self._controls = replace(controls, tape=tape, pace=Pace() if paced_from is None else controls.pace)
        self._stop_before, self._new_decision = stop_before, new_decision
        self._program_calls = iter(tape.recorded.program_calls)
        self._answers = RecordedAnswers(tape)
        self._edits = EditsToMake(tape.recorded, lambda turn: runner.store.before(conversation, turn.number)[0])
        self._ran_before_stop = _paths_before_stop(tape)
        self.stepping = self._has_more_to_do() or bool(self._paced_from and self._controls.pace != Pace())
        self._released = ""  # the last hold that it answered
        self.caught_up = threading.Event()  # the tape has nothing more for it, or the turn waits for the user
        recorded = tape.recorded.turn
        self.feed: Feed = runner.ask(
            conversation,
            recorded.question,
            setup,
            self._for_next_run(),
            recorded.start.retry,
            allowed_repeats=allowed_repeats,
            attachments=recorded.start.attachments,
            kept_edits=tape.recorded.edits_of_calls(),
            repaired=repaired_history(runner.store, conversation) if recorded.start.closes_calls else None,
        )

    def play(self) -> Turn:
        """Gives the turn once it has ended, or waits for an answer that only a person can give."""
        with suppress(ExplainedError):  # someone else answered, stopped or deleted it meanwhile
            while pause := self._attend().pause:
                if answers := self._answers_to(pause):
                    self.feed = self.runner.resume(self.conversation, answers, self._model, self._for_next_run())
                    continue
                now = self.runner.follow(self.conversation)
                if self.tape.strict and now and now.turn.pause == pause:
                    self.runner.send(self.conversation, Stop())
                    self.feed = self.runner.follow(self.conversation) or self.feed
                break
        self.caught_up.set()
        return self.feed.turn

    def _has_more_to_do(self) -> bool:
        return bool(self._edits or self._stop_before) or self._ran_before_stop is not None

    def _answers_to(self, pause: e.TurnPaused) -> dict[str, Any] | None:
        recorded, decision = self._answers.to(pause), self._new_decision
        asked = [(interrupt, approval.requests_in(interrupt)) for interrupt in pause.interrupts]
        if recorded is not None or not (decision and all(requests for _, requests in asked)):
            return recorded
        self.tape.gone_live = True
        return {each.id: approval.answer_to(each, [decision] * len(requests)) for each, requests in asked}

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

    def _for_next_run(self) -> RunControls:
        pace = Pace(speed="step") if self.stepping else self._controls.pace
        return replace(self._controls, pace=pace, program_call=next(self._program_calls, None))

    def _release(self, turn: Turn) -> bool:
        """Lets the held steps run, or stops the turn. False if this hold is for the user to answer."""
        paths, pace = StepPaths(turn.events), self._controls.pace
        held, ran = {paths[step.id] for step in turn.held}, self._ran_before_stop
        if self._stop_before in paths.values() or (ran is not None and not held <= ran):
            self.runner.send(self.conversation, Stop())
            return True
        go = self._edits.take_due(turn, held)
        if not self._has_more_to_do() and progress_of(turn.events) >= self._paced_from:
            self.stepping = False
            self.runner.send(self.conversation, pace)
        at_breakpoint = pace.speed == "step" or any(step.node in pace.breakpoints for step in turn.held)
        stays = bool(turn.decisions.guarded(turn.held)) or (at_breakpoint and not self.stepping)
        if go.edits or not stays:
            self.runner.send(self.conversation, go.model_copy(update={"stay": stays}))
        return not stays


def _paths_before_stop(tape: ReplayTape) -> set[str] | None:
    """The paths of the steps that had run when the recorded turn was stopped. None if today's is not to be stopped."""
    recorded, end = tape.recorded, tape.recorded.turn.end
    if not (tape.strict and recorded.rules.follows_steps and end and end.outcome in ("stopped", "interrupted")):
        return None
    steps = recorded.turn.steps.values()
    ran = [step.id for step in steps if step.status == "done" or step.children or step.outside_calls]
    return {recorded.paths.get(step, "") for step in (*ran, *(question.step for question in recorded.questions))}
