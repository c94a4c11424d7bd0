"""Folds what the user decided in a turn: approvals, answers and edits, and what waits for a decision now."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from glassloop.config.errors import UsageError

from . import events as e
from .approval import ApprovalRequest, Decision, decisions_in, requests_in, turns_down
from .turn_parts import Reply, Step, ToolCall

FORK = "fork"  # the id of the pause that a fork goes on from
BREAKPOINT = "breakpoint"  # the id of a pause that the graph was compiled with


class TurnSoFar(Protocol):
    """What the fold of decisions reads of the `Turn` that holds it."""

    number: int
    events: list[e.Event]
    pause: e.TurnPaused | None
    steps: dict[str, Step]
    replies: list[Reply]
    tool_calls: dict[str, ToolCall]

    @property
    def running(self) -> bool: ...


@dataclass(frozen=True)
class AnsweredQuestion:
    """The answer to an interrupt that asked a question."""

    node: str
    question: Any
    answer: Any
    after: int  # how many of the turn's replies came before it


@dataclass(frozen=True)
class Review:
    """The decision on a call that needed approval."""

    place: int  # among the turn's events
    step: str  # the step that asked
    request: ApprovalRequest
    decision: Decision
    call: ToolCall | None  # None if the graph asked about something that no model called


@dataclass
class Decisions:
    pause_id: str = ""  # names what waits for the user now; no two waits share a name
    answers: list[AnsweredQuestion] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    so_far: dict[tuple[str, int], Any] = field(default_factory=dict)  # for this pause, by interrupt and request
    edits: list[e.Continued] = field(default_factory=list)  # without those that were refused
    repeats: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by held step: the calls that it asks about
    asked_by: set[str] = field(default_factory=set)  # the steps that were given an answer or a decision
    allowed: set[str] = field(default_factory=set)  # the repeats that the user let run
    earlier: dict[str, tuple[e.EarlierCall, ...]] = field(default_factory=dict)  # by held step: what it would repeat
    never_released: set[str] = field(default_factory=set)  # steps that were held, and so far have not run

    def apply(self, turn: TurnSoFar, event: e.Event) -> None:
        """Called before the turn applies the event."""
        match event:
            case e.TurnPaused():
                self.pause_id = _name(turn)
            case e.Held(briefly=False):
                # Steps that are held side by side go on together, but no click from before may let a guarded call run.
                self.pause_id = self.pause_id if self.pause_id and not event.calls else _name(turn)
                self.repeats[event.step], self.earlier[event.step] = event.calls, event.earlier
                self.never_released.add(event.step)
            case e.Continued():
                self.pause_id = "" if turn.running and event.steps else _name(turn)
                self.edits += [event] if event.edits else []
                self.never_released -= set(event.steps)
                self.allowed.update(call for step in event.steps for call in self.repeats.get(step, ()))
            case e.EditRefused():
                self.pause_id = _name(turn)
                self.edits = self.edits[:-1] if event.withdrawn else self.edits
            case e.Decided():
                self.so_far[event.interrupt, event.place] = event.answer
            case e.TurnResumed():
                for interrupt in turn.pause.interrupts if turn.pause else ():
                    if interrupt.id in event.answers:
                        self._take_answer(turn, interrupt, event.answers[interrupt.id])
                self.pause_id, self.allowed = "", set() if FORK in event.answers else self.allowed
                self.so_far = {key: made for key, made in self.so_far.items() if key[0] not in event.answers}
            case e.Rejected() if event.call in turn.tool_calls:
                turn.tool_calls[event.call].rejected = True
            case e.TurnEnded():
                self.pause_id = ""

    def guarded(self, held: list[Step]) -> list[str]:
        """The calls that these held steps would repeat."""
        return list(dict.fromkeys(call for step in held for call in self.repeats.get(step.id, ())))

    def _take_answer(self, turn: TurnSoFar, interrupt: e.Interrupt, answer: Any) -> None:
        self.asked_by |= {interrupt.step} - {""}
        if not (requests := requests_in(interrupt)):
            if interrupt.id not in (FORK, BREAKPOINT):
                self.answers.append(AnsweredQuestion(interrupt.node, interrupt.value, answer, len(turn.replies)))
            return
        with suppress(UsageError):  # earlier versions passed some shapes of answer on unchecked
            for request, decision in zip(requests, decisions_in(interrupt, answer), strict=True):
                place = len(turn.events) - 1
                call = call_of(turn, request, [review.call for review in self.reviews if review.place == place])
                self.reviews.append(Review(place, interrupt.step, request, decision, call))
                if call and decision["type"] == "edit":
                    call.args, call.edited = decision["edited_action"]["args"], True
                elif call and turns_down(request, decision):
                    call.rejected = True
                if step := turn.steps.get(interrupt.step):
                    step.decided.append((decision["type"], request.name))


def call_of(turn: TurnSoFar, request: ApprovalRequest, taken: list[ToolCall | None]) -> ToolCall | None:
    """Most requests give no id, so the call is found by its name and arguments. Identical calls go in order."""
    waiting = (
        call for call in turn.tool_calls.values() if call.status in ("asked", "running", "paused") and not call.rejected
    )
    alike = (call for call in waiting if (call.name, call.args) == (request.name, request.args))
    return turn.tool_calls.get(request.call) or next((c for c in alike if all(c is not t for t in taken)), None)


def check_channels(names: Iterable[str], known: Sequence[str]) -> None:
    """LangGraph would drop an update to a misspelt channel without a word."""
    if unknown := [name for name in names if name not in known]:
        cure = f"It has: {', '.join(known)}." if known else "It has none that can be edited."
        raise UsageError(f"The state has no channel {unknown[0]!r}. {cure}")


def _name(turn: TurnSoFar) -> str:
    return f"{turn.number + 1}.{len(turn.events)}"
