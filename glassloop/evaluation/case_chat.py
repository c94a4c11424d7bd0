"""Plays cases in a conversation: sends each one's message, and answers the pauses that it says to answer."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.config.keys import hide_keys
from glassloop.log import captions
from glassloop.log.events import Waiting
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Stop
from glassloop.runtime.engine import RunControls
from glassloop.runtime.follow_turn import Feed
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Conversation

from .case_turn import CaseTurn, memories_from_elsewhere
from .cases import Case

MOST_APPROVALS = 100  # in one case; a graph that asks for ever is left waiting
LOOK_FOR_WAITS = 0.5  # seconds
WAITS = "It waits for a person to approve or answer. Say what to do in a __resume column."
NEVER_PAUSED = "It never paused, so __resume had nothing to answer."


@dataclass(frozen=True)
class Played:
    """One case, once its turn has ended or paused."""

    conversation: str
    done: CaseTurn | None  # None if no turn ran
    problem: str = ""  # why it fails before any check
    warning: str = ""


class CaseChats:
    """The conversations of one run."""

    def __init__(self, runner: Runner, setup: AgentSetup) -> None:
        self.runner, self._setup = runner, setup
        self.on_wait: Callable[[Waiting, Turn], None] = lambda wait, turn: None
        self._running: set[str] = set()
        self._stopped = False
        self._starting = threading.Lock()

    def play(self, conversation: str, cases: Mapping[int, Case], controls: RunControls) -> Iterator[tuple[int, Played]]:
        """Each case by its number. The next one starts only when it is asked for."""
        turns: list[Turn] = []
        for number, case in cases.items():
            if self._stopped:
                return
            since, problem = 0 if case.question else time.time(), ""
            turn = None if case.question or not turns else turns[-1]
            try:
                if case.question:
                    turns.append(turn := self._ask(conversation, case, controls, is_first=not turns))
                if turn and case.resume and not turn.pause and (turn.answered or not case.question):
                    problem = NEVER_PAUSED
                elif turn:
                    turns[-1] = turn = self._resume(conversation, case, turn, controls)
            except ExplainedError as error:
                problem = str(error)
            if turn:
                done = CaseTurn(self.runner.store, conversation, turn, since)
                problem = problem or _fault_in(turn, case)
                yield number, Played(conversation, done, problem, memories_from_elsewhere(turns))
            else:
                yield number, Played(conversation, None, problem or NEVER_PAUSED)
        if turns and turns[-1].pause:  # or it could be answered later in the chat, on the real store
            self.runner.send(conversation, Stop())

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
            for conversation in self._running.copy():
                self.runner.send(conversation, Stop())

    def _ask(self, conversation: str, case: Case, controls: RunControls, is_first: bool) -> Turn:
        if is_first:
            self.runner.store.create(Conversation(conversation, hide_keys(case.question), origin="case"), [])
        setup = case.setup_from(self._setup)
        return self._follow(conversation, partial(self.runner.ask, conversation, case.question, setup, controls))

    def _resume(self, conversation: str, case: Case, turn: Turn, controls: RunControls) -> Turn:
        """A decision holds for each pause of the turn, unless the next row takes over. An answer is for one."""
        if not case.resume:
            return turn
        for _ in range(MOST_APPROVALS if case.resume.decision and not case.ends_paused else 1):
            if not turn.pause:
                break
            answers = {interrupt.id: case.resume.answer_to(interrupt) for interrupt in turn.pause.interrupts}
            resume = partial(self.runner.resume, conversation, answers, turn.setup.model, controls)
            turn = self._follow(conversation, resume)
        return turn

    def _follow(self, conversation: str, start: Callable[[], Feed]) -> Turn:
        with self._starting:
            if self._stopped:
                raise ExplainedError("The evaluation was stopped.")
            feed = start()
            self._running.add(conversation)
        for event in feed.events(gather=LOOK_FOR_WAITS):
            if isinstance(event, Waiting):
                self.on_wait(event, feed.turn)
        self._running.discard(conversation)
        return feed.turn


def _fault_in(turn: Turn, case: Case) -> str:
    if not turn.end:
        return "" if case.ends_paused else WAITS
    if not turn.answered:
        return captions.ending(turn.end) or f"The turn ended as {turn.end.outcome}."
    return "It never paused, though the next row resumes it." if case.ends_paused else ""
