"""Adds to a turn of the built-in loop what a person did to its calls, so that any implementation can replay that."""

from collections.abc import Iterator, Mapping

from glassloop.log import events as e
from glassloop.log.repair_history import DECLINED
from glassloop.log.turn import Turn
from glassloop.record.tape import ToolResult

from .edits import EditedText, message_ids, progress_of
from .parts import RecordedDecision, RecordedToolCall, RecordedTurn


def apply_what_a_person_did(recorded: RecordedTurn) -> None:
    turn, calls = recorded.turn, {call.call: call for call in recorded.tool_calls}
    for place, event in enumerate(turn.events):
        call = calls.get(event.target if isinstance(event, e.Edited) else getattr(event, "call", ""))
        call = call if call and call.place < place else None
        match event:
            case e.Rejected() if call:
                call.rejected, call.runs = True, False
            case e.Edited(part="result") if call:
                call.typed, call.runs = True, False
            case e.Edited() if call and not call.approved_args:  # a replay of an edited approval
                call.approved_args, call.runs = event.value, False
            case e.Edited() if event.target in turn.tool_calls:
                recorded.edited_arguments[event.target] = event.value
            case e.Edited() if event.target in (ids := message_ids(turn, recorded.first_state)):
                progress = progress_of(turn.events[:place])
                recorded.edited_texts.append(EditedText(place, ids.index(event.target), event.value, progress))
    recorded.tool_calls += _overruled(turn, calls)
    for review in turn.decisions.reviews:
        about = review.call.id if review.call else ""
        recorded.decisions.append(
            RecordedDecision(place=review.place, call=about, request=review.request, answer=review.decision)
        )


def _overruled(turn: Turn, ran: Mapping[str, RecordedToolCall]) -> Iterator[RecordedToolCall]:
    """Results for the calls that did not run as the model wrote them.

    An implementation that asks for no approval gets these, where it would otherwise run the call after all.
    """
    for review in turn.decisions.reviews:
        if not (call := review.call):
            continue
        asked = RecordedToolCall(place=review.place, call=call.id, name=call.name, args=review.request.args)
        if review.decision["type"] in ("reject", "respond"):
            asked.outcome = ToolResult(call.message or {"content": DECLINED, "status": "error"})
            asked.rejected = call.rejected
            yield asked
        elif review.decision["type"] == "edit" and call.args != asked.args and (call.id in ran or turn.end):
            asked.place = ran[call.id].place if call.id in ran else len(turn.events)
            asked.outcome = ToolResult(call.message) if call.message else None  # it tells the model of the edit
            asked.approved_args = call.args
            yield asked
