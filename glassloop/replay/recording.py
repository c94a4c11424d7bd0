"""What a turn got from outside its graph: the model's replies, the tools' results, and a person's say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from glassloop.log import events as e
from glassloop.log.approval import ApprovalRequest
from glassloop.log.delta import patch
from glassloop.log.history import DECLINED
from glassloop.log.parts import Reply
from glassloop.log.to_json import Message, messages_of, state_of
from glassloop.log.turn import Turn

Body = Sequence[str]  # a request in pieces, most of which it shares with its neighbours


@dataclass(eq=False)
class Exchange:
    """One model call. Here and below, `place` is where it begins among the turn's events."""

    place: int
    hidden: bool
    attempts: list[Body] = field(default_factory=list)
    reply: Reply | None = None
    trimmed: bool = False  # already at the first attempt
    rebuilt: bool = False

    @property
    def body(self) -> str:
        return "".join(self.attempts[0])


@dataclass(eq=False)
class Result:
    place: int
    call: str
    name: str
    args: Any
    message: Message | None = None
    rejected: bool = False
    approved_args: Any = None  # what ran in place of `args`, by an edit on the approval card
    typed: bool = False  # by the user, in a fork

    def marks_for(self, call: str) -> list[e.Event]:
        """What the user did to the recorded call, to show on the call that is given this result."""
        marks: list[e.Event] = [e.Rejected(call=call)] if self.rejected else []
        if self.approved_args is not None:
            marks.append(e.Edited(target=call, value=self.approved_args, part="arguments"))
        if self.typed and self.message:
            marks.append(e.Edited(target=call, value=self.message["content"], part="result"))
        return marks


@dataclass(eq=False)
class Decision:
    place: int
    request: ApprovalRequest
    answer: dict[str, Any]
    call: str = ""


@dataclass(eq=False)
class Edit:
    """A message's new text, typed while the turn was held."""

    place: int
    message: int  # its position in `message_ids`, since ids differ from run to run
    text: str
    progress: int


@dataclass(frozen=True)
class Recording:
    turn: Turn
    exchanges: list[Exchange]
    results: list[Result]
    decisions: list[Decision]
    edits: list[Edit]

    def before(self, place: int) -> "Recording":
        def early(parts: list[Any]) -> list[Any]:
            return [part for part in parts if part.place < place]

        exchanges, results, decisions = early(self.exchanges), early(self.results), early(self.decisions)
        for decision in decisions:  # a call that has yet to run keeps the arguments that it was approved with
            if decision.answer["type"] == "edit" and all(result.call != decision.call for result in results):
                args = decision.answer["edited_action"]["args"]
                exchanges = [
                    replace(x, reply=x.reply and _with_arguments(x.reply, decision.call, args)) for x in exchanges
                ]
        return Recording(self.turn, exchanges, results, decisions, early(self.edits))


def recording_of(turn: Turn, state: Sequence[str], request: Body) -> Recording:
    """`state` and `request` are as they stood before the turn, which stores only how its own differ."""
    exchanges: dict[str, Exchange] = {}
    results: dict[str, Result] = {}
    edits: list[Edit] = []
    for place, event in enumerate(turn.events):
        exchange = exchanges.get(getattr(event, "call", ""))
        match event:
            case e.ModelStarted():
                exchanges[event.call] = Exchange(place, event.hidden)
            case e.Trimmed() if exchange and not exchange.attempts:
                exchange.trimmed = True
            case e.RequestSent():
                request = patch(request, event.delta)
                if exchange:
                    exchange.attempts.append(request)
                    exchange.rebuilt = not event.url
            case e.ModelReplied() if exchange:
                exchange.reply = Reply(original=event.message, repaired=turn.model_calls[event.call].repaired)
            case e.ToolStarted() if event.call not in results:
                # Where middleware wrote the result, only the state has it.
                results[event.call] = Result(
                    place, event.call, event.name, event.args, turn.tool_calls[event.call].message
                )
            case e.ToolFinished() if event.call in results:
                results[event.call].message = event.message
            case e.Rejected() if event.call in results:
                results[event.call].rejected = True
            case e.Edited(part="result") if event.target in results:
                results[event.target].typed = True
            case e.Edited() if event.target in results and not results[event.target].approved_args:
                results[event.target].approved_args = event.value  # a replay of an edited approval
            case e.Edited() if event.target in turn.tool_calls:
                for each in exchanges.values():
                    each.reply = each.reply and _with_arguments(each.reply, event.target, event.value)
            case e.Edited() if event.target in (ids := message_ids(turn, state)):
                edits.append(Edit(place, ids.index(event.target), event.value, progress_of(turn.events[:place])))
    sent = [exchange for exchange in exchanges.values() if exchange.attempts]
    decisions = [Decision(r.place, r.request, r.decision, r.call.id if r.call else "") for r in turn.decisions.reviews]
    return Recording(turn, _without_repeats(sent), [*results.values(), *_overruled(turn, results)], decisions, edits)


def _overruled(turn: Turn, ran: Mapping[str, Result]) -> Iterator[Result]:
    """Results for the calls that did not run as the model wrote them.

    An implementation that asks for no approval gets these, where it would otherwise run the call after all.
    """
    for review in turn.decisions.reviews:
        call, decision, request = review.call, review.decision, review.request
        if call and decision["type"] in ("reject", "respond"):
            message = call.message or {"content": DECLINED, "status": "error"}
            yield Result(review.place, call.id, call.name, request.args, message, rejected=call.rejected)
        elif call and decision["type"] == "edit" and call.args != request.args:
            place = ran[call.id].place if call.id in ran else len(turn.events)
            if call.id in ran or turn.end:  # the state's message tells the model of the edit
                yield Result(place, call.id, call.name, request.args, call.message, approved_args=call.args)


def message_ids(turn: Turn, state: Sequence[str]) -> list[str]:
    """Of the history that the turn began with, and then of its replies and their results."""
    seed = next((event.delta for event in turn.events if isinstance(event, e.StateChanged)), ())
    messages: list[Message | None] = [*messages_of(state_of(patch(state, seed)))]
    for reply in turn.replies:
        if reply.message and not reply.hidden:
            messages += [reply.message, *(call.message for call in reply.calls)]
    return [str((message or {}).get("id")) for message in messages]


def progress_of(events: Sequence[e.Event]) -> int:
    """How far a turn has come, in a measure that is the same for every implementation."""
    replies = sum(isinstance(event, e.ModelReplied) for event in events)
    return replies + len({event.call for event in events if isinstance(event, e.ToolStarted)})


def _with_arguments(reply: Reply, call_id: str, args: Any) -> Reply:
    """Edited arguments come back as if the model had written them."""
    assert reply.original
    calls = [call | {"args": args} if call["id"] == call_id else call for call in reply.original.get("tool_calls", [])]
    return replace(reply, original=reply.original | {"tool_calls": calls})


def _without_repeats(exchanges: list[Exchange]) -> list[Exchange]:
    """Retry middleware makes each attempt a model call of its own. They count as one."""
    last = {tuple(exchange.attempts[0]): exchange for exchange in exchanges}
    return [exchange for exchange in exchanges if exchange.reply or last[tuple(exchange.attempts[0])] is exchange]
