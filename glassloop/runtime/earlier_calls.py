"""The one list of tool calls that a chat shares with its versions, its forks and what was taken back.

It is read from their logs, so nothing that starts a turn has to keep it up to date. A turn could repeat two kinds of
call on it: those of its own earlier attempts, and those that are not in its history, of which its model knows nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from glassloop.log.approval import requests_in
from glassloop.log.decisions import Review
from glassloop.log.events import AskBefore, CallOutcome, EarlierCall, TurnPaused
from glassloop.log.to_json import to_json
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step, ToolCall
from glassloop.store.conversations import Conversation, Store

from .earlier_decisions import keeps_approval


@dataclass(frozen=True)
class PastCall:
    call: ToolCall
    outcome: CallOutcome
    at: float  # the same in each copy of its turn
    review: Review | None
    approval_is_kept: bool  # in the graph's checkpoint, which would let the call run again
    own_step: Step | None  # the step that made the call by itself, with no model asking

    @property
    def content(self) -> tuple[str, str, str]:
        """What a replay of it has in common with it."""
        return self.call.id, self.call.name, to_json(self.call.args)

    @property
    def identity(self) -> tuple[str, float]:
        return self.call.id, self.at


def earlier_calls(store: Store, conversation: str, attempts: Sequence[Turn]) -> list[EarlierCall]:
    """`attempts` are a turn and its retries. The last is the one that runs now."""
    now, family = attempts[-1], store.family(conversation)
    shared = min((each.parent_turn for each in family if each.parent), default=0)  # earlier turns are in every history
    history: list[PastCall] = []
    own = [past for turn in attempts for past in _calls_in(turn)]
    found: dict[tuple[str, float], tuple[str, PastCall]] = {}  # with the chat that made it: a copy comes after that
    for member in family if family[1:] else ():
        turns = store.turns_with_calls(member.id, shared)
        if member.id == conversation:
            history = [past for turn in turns if turn.number < attempts[0].number for past in _calls_in(turn)]
            calls = [*history, *own]
        else:
            calls = [past for turn in turns for past in _calls_in(turn) if not _follows_a_tape(member, past)]
        for past in calls:
            found.setdefault(past.identity, (member.id, past))
    retried = [past for turn in attempts[:-1] for past in _calls_in(turn)]
    if any(turn.start.closes_calls for turn in attempts):  # the open calls may be those of any earlier turn
        before = (turn for turn in store.turns_with_calls(conversation, 0) if turn.number < attempts[0].number)
        retried += [past for turn in before for past in _calls_in(turn) if not past.call.message]

    # A replay stands for the call that it replays, and counts by itself only if that one has been deleted.
    real = {past.content for _, past in found.values() if not past.call.replayed}
    elsewhere = [past for chat, past in found.values() if chat != conversation]
    elsewhere = [past for past in elsewhere if not (past.call.replayed and past.content in real)]
    unseen = _not_in(history, elsewhere)
    reviewed = {past.call.name for past in (*retried, *elsewhere) if past.review}
    return [
        *(_of_an_attempt(past, now, past.call.name in reviewed) for past in retried),
        *(_from_elsewhere(past, now, past.call.name in reviewed, history) for past in unseen),
    ]


def _follows_a_tape(member: Conversation, past: PastCall) -> bool:
    """A later side of a comparison starts the first side's calls too, and only waits for their results."""
    return member.origin == "side" and bool(member.parent) and (past.call.replayed or not past.call.message)


def _not_in(history: list[PastCall], calls: list[PastCall]) -> list[PastCall]:
    copied = {past.identity for past in history}
    replayed = {past.content for past in history if past.call.replayed}
    return [past for past in calls if past.identity not in copied and past.content not in replayed]


def _from_elsewhere(past: PastCall, now: Turn, reviewed: bool, history: list[PastCall]) -> EarlierCall:
    """A model rewords its calls, so any call to the tool counts, until the user has let one run in this history."""
    since = [own.call for own in history if own.at > past.at and own.call.name == past.call.name]
    since = [call for call in since if call.started and not call.replayed]
    ask: AskBefore = "same arguments" if since else "any call"
    if any(call.args == past.call.args for call in since):
        ask = "nothing"
    elif now.setup.graph and reviewed:  # the graph asks about new calls by itself
        ask = "same call" if past.approval_is_kept and not since else "nothing"
    elif past.outcome == "not run":
        ask = "nothing"
    node = past.own_step.node if past.own_step and ask == "any call" else ""
    return _listed(past, ask, reviewed, node)


def _of_an_attempt(past: PastCall, now: Turn, reviewed: bool) -> EarlierCall:
    """A built-in graph shows its model what the attempt did. A user's graph runs the unfinished steps again."""
    ask: AskBefore = "nothing"
    if not now.setup.graph:
        ask = "same arguments" if past.call.message else "any call"
    elif past.approval_is_kept:
        ask = "same call"
    elif now.start.closes_calls and not (reviewed or past.call.message):
        ask = "any call"
    elif past.call.started and past.call.status != "crashed" and not reviewed:  # Retry is meant for a call that raised
        ask = "same call"
    step = past.own_step.id if past.own_step and ask != "nothing" else ""
    return _listed(past, ask, reviewed, step).model_copy(update={"in_last_attempt": True})


def _listed(past: PastCall, ask: AskBefore, reviewed: bool, step: str) -> EarlierCall:
    call = past.call
    return EarlierCall(
        id=call.id,
        name=call.name,
        args=call.args,
        outcome=past.outcome,
        ask_before=ask,
        needed_approval=reviewed,
        step=step,
    )


def _calls_in(turn: Turn) -> Iterator[PastCall]:
    """Those that ran or may have, and those that the user was asked about. They are told apart by `id()`."""
    asked_in = {id(call): reply for reply in turn.replies for call in reply.calls}
    steps = list(turn.steps.values())  # the turn may be running
    made_in = {id(call): step for step in steps for call in step.tool_calls}
    calls = {id(call): call for reply in turn.replies for call in reply.calls}
    calls |= {id(call): call for step in steps for call in step.tool_calls}
    reviews = {id(review.call): review for review in turn.decisions.reviews}
    waited = _left_waiting(turn)
    for key, call in calls.items():
        reply, step, review = asked_in.get(key), made_in.get(key), reviews.get(key)
        if outcome := _outcome_of(call, turn, bool(review), call.name in waited):
            by_itself = step and (reply.step == step.id if reply else not turn.start.retry)
            at = call.started or (reply.ended if reply else 0)
            kept = bool(review and keeps_approval(turn, review))
            yield PastCall(call, outcome, at, review, kept, step if by_itself else None)


def _outcome_of(call: ToolCall, turn: Turn, was_decided: bool, waited: bool) -> CallOutcome | None:
    if call.rejected:
        return "rejected"
    if call.started:
        return "ran" if call.status == "success" else "failed" if call.status in ("error", "crashed") else "unknown"
    if call.message:  # a node or the user answered it
        return None
    if was_decided:
        return "not run"
    if waited:
        return "unanswered"
    # A user's node may run a call without our seeing it start.
    last_reply = max(reply.ended for reply in turn.replies)
    unheard = turn.setup.graph and any(_began_after(last_reply, step, turn) for step in list(turn.steps.values()))
    return "unknown" if unheard else None


def _began_after(moment: float, step: Step, turn: Turn) -> bool:
    return step.started >= moment and not step.replies and step.id not in turn.decisions.never_released


def _left_waiting(turn: Turn) -> set[str]:
    """The tools that the turn's last pause asked about, if it got no answer."""
    if not (turn.pause or (turn.end and turn.end.outcome == "declined")):
        return set()
    pauses = [event for event in turn.events if isinstance(event, TurnPaused)]
    return {request.name for pause in pauses[-1:] for each in pause.interrupts for request in requests_in(each)}
