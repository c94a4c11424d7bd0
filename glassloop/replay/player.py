"""Does what a person did in a recorded turn: answers its pauses, and makes the edits that were typed into it."""

import threading
from contextlib import suppress
from dataclasses import replace

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.log import events as e
from glassloop.log.turn import Turn
from glassloop.record.commands import Go, Pace, Stop
from glassloop.runtime.engine import RunControls
from glassloop.runtime.feed import Feed
from glassloop.runtime.runner import Runner

from .recording import message_ids, progress_of
from .tape import Tape


class Player:
    """Starts a turn on a tape. The conversation must have the same history as the recorded one."""

    def __init__(
        self,
        runner: Runner,
        conversation: str,
        tape: Tape,
        setup: AgentSetup,
        controls: RunControls,
        question: str | None = None,
    ) -> None:
        self.runner, self.conversation, self.tape = runner, conversation, tape
        self._model, self._controls = setup.model, replace(controls, tape=tape, pace=Pace())
        self._edits = list(tape.recording.edits)
        self._stepping = bool(self._edits)  # to be held where each edit was made
        self.caught_up = threading.Event()  # the tape has nothing more for it
        recorded = tape.recording.turn
        question = recorded.question if question is None else question
        retry = recorded.start.retry and question == recorded.question
        self.feed: Feed = runner.ask(conversation, question, setup, self._paced(), retry)

    def play(self) -> Turn:
        """Gives the turn once it has ended, or waits for an answer that only a person can give."""
        with suppress(ExplainedError):  # someone else answered, stopped or deleted it meanwhile
            while pause := self._attend().pause:
                if answers := self.tape.answers_to(pause):
                    self.feed = self.runner.resume(self.conversation, answers, self._model, self._paced())
                    continue
                now = self.runner.follow(self.conversation)
                if self.tape.strict and now and now.turn.pause == pause:
                    self.runner.send(self.conversation, Stop())
                    self.feed = self.runner.follow(self.conversation) or self.feed
                break
        self.caught_up.set()
        return self.feed.turn

    def _attend(self) -> Turn:
        while self.feed.turn.running:
            for event in self.feed.wait(0.1):
                match event:
                    case e.Held() if self._stepping:
                        self._release()
                    case e.EditRefused() if self._stepping:
                        self.runner.send(self.conversation, Go())
                    case e.RequestSent(replayed=False) if not self._edits:
                        self._stepping = False  # from here on, a breakpoint is the user's own
                        self.caught_up.set()
        return self.feed.turn

    def _paced(self) -> RunControls:
        return replace(self._controls, pace=Pace(speed="step")) if self._edits else self._controls

    def _release(self) -> None:
        due = [edit for edit in self._edits if edit.progress <= progress_of(self.feed.turn.events)]
        self._edits = [edit for edit in self._edits if edit not in due]
        edits = {}
        if due:
            turn = self.feed.turn
            ids = message_ids(turn, self.runner.store.before(self.conversation, turn.number)[0])
            edits = {ids[edit.message]: edit.text for edit in due if edit.message < len(ids)}
            self.runner.send(self.conversation, self._paced().pace)
        self.runner.send(self.conversation, Go(edits=edits))
