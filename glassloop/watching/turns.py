"""Opens the turn that a watched run belongs to: a new one, or the paused one that it resumes."""

from typing import Any

from glassloop.config.errors import Busy
from glassloop.log import events as e
from glassloop.log.decisions import BREAKPOINT
from glassloop.log.delta import diff
from glassloop.log.turn import Turn
from glassloop.record.commands import Stop
from glassloop.runtime.run import Run
from glassloop.runtime.runner import Runner

from .spool import Header


def open_turn(runner: Runner, conversation: str, header: Header, **about: str) -> Run | None:
    """None while another process is writing to the conversation."""
    store, start = runner.store, header.start
    last = runner.follow(conversation) if header.thread else None  # which ends a turn that a dead process left open
    if last and last.turn.pause and not header.resumes:
        try:
            runner.send(conversation, Stop(turn=last.turn.number))
        except Busy:
            return None
    if not (release := store.lock(conversation)):
        return None
    try:
        turn, (state, request) = store.last_turn(conversation), store.before(conversation)
        if turn and turn.pause and header.resumes:
            resumed = e.TurnResumed(at=start.at, answers=_answers(turn.pause, header.answer))
            store.append(conversation, turn.number, len(turn.events), resumed)
            turn.apply(resumed)
        else:
            events: list[e.Event] = [start, e.StateChanged(at=start.at, delta=diff(state, state), seed=True)]
            turn = Turn(turn.number + 1 if turn else 0, events)
            store.begin(conversation, start.question, turn.number, events, origin="watched", **about)
    except BaseException:
        release()
        raise
    return Run(store, conversation, turn, state, request, release)


def _answers(pause: e.TurnPaused, answer: Any) -> dict[str, Any]:
    """`Command(resume=...)` takes one answer, or one for each interrupt's id."""
    waiting = [interrupt.id for interrupt in pause.interrupts] or [BREAKPOINT]
    by_id = isinstance(answer, dict) and answer and answer.keys() <= set(waiting)
    return answer if by_id else {waiting[0]: answer}
