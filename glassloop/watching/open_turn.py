"""Opens the turn that a watched run belongs to: a new one, or the paused one that it resumes."""

from typing import Any

from glassloop.config.errors import Busy
from glassloop.config.keys import hide_keys
from glassloop.log import events as e
from glassloop.log.decisions import BREAKPOINT
from glassloop.log.delta import added, diff
from glassloop.log.program_call import ProgramCall
from glassloop.log.to_json import state_of
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Stop
from glassloop.runtime.run import Run
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Store

from .spool import Header
from .spooled_run import Bookmark, SpooledRun

AFRESH = "The graph's memory began afresh here: it had none of this conversation's earlier turns."
LONGEST_EMPTY_STATE = 10_000  # characters


def open_turn(runner: Runner, spooled: SpooledRun, header: Header, **about: str) -> Run | None:
    """None while another process is writing to the conversation."""
    store, conversation = runner.store, spooled.conversation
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
            resumed = e.TurnResumed(at=header.start.at, answers=_answers(turn.pause, header.answer))
            spooled.mark(Bookmark(conversation=conversation, turn=turn.number, place=len(turn.events)))
            store.append(conversation, turn.number, len(turn.events), resumed)
            turn.apply(resumed)
        else:
            seed = [*map(hide_keys, added(spooled.seed.delta))] if spooled.seed else state
            turn, state = _new_turn(turn, header, state, seed), seed
            spooled.drop_seed()
            spooled.mark(Bookmark(conversation=conversation, turn=turn.number, place=0))
            store.begin(conversation, turn.question, turn.number, turn.events, origin="watched", **about)
    except BaseException:
        release()
        raise
    return Run(store, conversation, turn, state, request, release)


def take_back(store: Store, bookmark: Bookmark) -> bool:
    """Removes what a collector that died had stored of a run. False if a later turn has followed it since."""
    conversation = bookmark.conversation
    if not (release := store.lock(conversation, wait=5)):
        return False
    try:
        if store.turn_count(conversation) > bookmark.turn + 1:
            return False
        sql = "DELETE FROM events WHERE conversation = ? AND turn = ? AND seq >= ?"
        store.write(conversation, (sql, (store.key(conversation), bookmark.turn, bookmark.place)))
        return True
    finally:
        release()


def _new_turn(last: Turn | None, header: Header, last_state: list[str], seed: list[str]) -> Turn:
    """`seed` is the state that the run began with. It is not `last_state` if, say, the program was started again."""
    start = e.TurnStarted.model_validate_json(hide_keys(header.start.model_dump_json()))
    if last and not last.answered and header.resumes and header.answer is None:  # it tries the last turn again
        start = start.model_copy(update={"question": last.question, "input": last.start.input, "retry": True})
    if afresh := _is_empty(seed) and not _is_empty(last_state):
        start = start.model_copy(update={"fresh_memory": True})
    events: list[e.Event] = [start, e.StateChanged(at=start.at, delta=diff(last_state, seed), seed=True)]
    if afresh and not ProgramCall(input=start.input).brings_history:
        events.append(e.Notice(at=start.at, text=AFRESH))
    return Turn(last.number + 1 if last else 0, events)


def _is_empty(lines: list[str]) -> bool:
    """A channel with a reducer begins as an empty list, or the like."""
    return sum(map(len, lines)) < LONGEST_EMPTY_STATE and not any(state_of(lines).values())


def _answers(pause: e.TurnPaused, answer: Any) -> dict[str, Any]:
    """`Command(resume=...)` takes one answer, or one for each interrupt's id."""
    waiting = [interrupt.id for interrupt in pause.interrupts] or [BREAKPOINT]
    by_id = isinstance(answer, dict) and answer and answer.keys() <= set(waiting)
    return answer if by_id else {waiting[0]: answer}
