"""Reads a turn of a built-in graph, at the model and tool boundaries, so that any implementation can replay it."""

from collections.abc import Iterator, Mapping, Sequence

from glassloop.log import events as e
from glassloop.log.delta import patch
from glassloop.log.history import DECLINED
from glassloop.log.parts import Reply
from glassloop.log.to_json import Message, messages_of, state_of
from glassloop.log.turn import Turn

from .parts import Body, Decision, Edit, Exchange, Recording, Result, with_arguments


def read(turn: Turn, state: Sequence[str], request: Body) -> Recording:
    exchanges: dict[str, Exchange] = {}
    results: dict[str, Result] = {}
    edits: list[Edit] = []
    for place, event in enumerate(turn.events):
        exchange = exchanges.get(getattr(event, "call", ""))
        match event:
            case e.ModelStarted():
                exchanges[event.call] = Exchange(place, event.hidden, event.step)
            case e.Trimmed() if exchange and not exchange.attempts:
                exchange.trimmed = True
            case e.RequestSent():
                request = patch(request, event.delta)
                if exchange:
                    exchange.attempts.append(request)
                    exchange.url, exchange.only_messages = event.url, not event.url
                    exchange.exact = not (exchange.trimmed or exchange.rebuilt)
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
                    each.reply = each.reply and with_arguments(each.reply, event.target, event.value)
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


def _without_repeats(exchanges: list[Exchange]) -> list[Exchange]:
    """Retry middleware makes each attempt a model call of its own. They count as one."""
    last = {tuple(exchange.attempts[0]): exchange for exchange in exchanges}
    return [exchange for exchange in exchanges if exchange.reply or last[tuple(exchange.attempts[0])] is exchange]
