"""The gate that a tool call passes before it runs. It asks two questions, whatever started the turn.

1. Does this person want to approve calls to this tool?
2. Would the call repeat one that was made in this chat, its versions or its forks?

A built-in graph meets the gate at the tool boundary, and pauses there. A user's graph has no such boundary, so it gets
the answer to the second question beforehand, and the breakpoints hold the step that would make the call.
"""

import hashlib
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

from glassloop.config.agents import APPROVAL
from glassloop.log import approval
from glassloop.log.events import EarlierCall, Interrupt, TurnPaused
from glassloop.log.repeats import is_repeat, most_relevant
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply, ToolCall
from glassloop.record.tape import Tape


class ToolFacts(Protocol):
    def has_side_effects(self, name: str) -> bool: ...

    def can_run(self, name: str, args: Any) -> bool: ...


@dataclass(frozen=True)
class Clearance:
    """What is to become of a call. If no field is set, only a recording may answer it."""

    may_run: bool = False
    decision: approval.Decision | None = None  # the user's
    question: Interrupt | None = None  # what to ask the user first


class Gate:
    def __init__(
        self,
        turn: Turn,
        earlier_calls: Callable[[], Sequence[EarlierCall]],
        needs_approval: Callable[[], Collection[str]],
        tape: Tape | None,
    ) -> None:
        """`turn` is the fold that the run keeps up to date. The functions are asked anew for each reply's calls."""
        self._turn, self._earlier_calls, self._needs_approval, self._tape = turn, earlier_calls, needs_approval, tape
        self.has_asked = False
        self._clearances: dict[int, Clearance] = {}  # by the `id()` of the turn's call
        self._deciding = threading.Lock()  # the calls of a reply arrive at once

    def guarded_calls(self) -> list[EarlierCall]:
        """The earlier calls that this turn must not repeat unasked."""
        all_allowed = self._turn.start.allowed_repeats == "all"
        guarded = (call for call in self._earlier_calls() if call.ask_before != "nothing")
        return [call for call in guarded if call.needed_approval or not all_allowed]

    def verdict_on(self, call_id: str, tools: ToolFacts) -> Clearance | None:
        """None if no reply of this turn has that call."""
        for reply in reversed(self._turn.replies):
            if call := next((call for call in reply.calls if call.id == call_id), None):
                with self._deciding:
                    if id(call) not in self._clearances:
                        self._clearances |= self._clearances_on(reply, tools)
                    return self._clearances[id(call)]
        return None

    def explained(self, pause: TurnPaused) -> TurnPaused:
        """The pause, with what happened to earlier calls of the tools that it asks about. Any graph may have asked."""
        earlier_calls, interrupts = cache(self._earlier_calls), []
        for interrupt in pause.interrupts:
            earlier: list[EarlierCall] = []
            for request in approval.requests_in(interrupt):
                earlier += [c for c in most_relevant(earlier_calls(), request.name, request.args) if c not in earlier]
            interrupts.append(interrupt.model_copy(update={"earlier": tuple(earlier)}))
        return pause.model_copy(update={"interrupts": tuple(interrupts)})

    def _clearances_on(self, reply: Reply, tools: ToolFacts) -> dict[int, Clearance]:
        """If one call must wait, they all do: a graph that resumes runs the whole of the step that paused."""
        decided = {id(review.call): review.decision for review in self._turn.decisions.reviews}
        chosen, guarded = self._needs_approval(), cache(self.guarded_calls)
        verdicts, requests = {}, []
        for call in reply.calls:
            if decision := decided.get(id(call)):
                verdicts[id(call)] = Clearance(decision["type"] in ("approve", "edit"), decision)
            elif call.status != "asked" or not tools.can_run(call.name, call.args):
                verdicts[id(call)] = Clearance()
            elif self._setup_asks_about(call.name, tools):  # also on a tape, whose player gives the recorded decision
                requests.append(approval.request_for(call.id, call.name, call.args))
            elif call.name not in chosen and not self._is_repeat(call, tools, guarded):
                verdicts[id(call)] = Clearance(may_run=True)
            elif self._tape and self._tape.has_result(call.name, call.args):
                verdicts[id(call)] = Clearance()
            else:
                requests.append(
                    approval.request_for(call.id, call.name, call.args, only_repeat=call.name not in chosen)
                )
        if not requests:
            return verdicts
        self.has_asked = True
        name = hashlib.sha256(f"{self._turn.start.at} {len(self._turn.events)}".encode()).hexdigest()[:32]
        waits = Clearance(question=Interrupt(id=name, value=approval.asking_about(requests)))
        return {id(call): waits for call in reply.calls}

    def _setup_asks_about(self, name: str, tools: ToolFacts) -> bool:
        setup = self._turn.setup
        named = tools.has_side_effects(name) if setup.needs_approval is None else name in setup.needs_approval
        return APPROVAL in setup.middleware and named

    def _is_repeat(self, call: ToolCall, tools: ToolFacts, guarded: Callable[[], list[EarlierCall]]) -> bool:
        if not (tools.has_side_effects(call.name) or call.name in (self._turn.setup.needs_approval or ())):
            return False
        allowed = self._turn.start.allowed_repeats
        is_allowed = allowed != "all" and call.id in allowed
        repeated = (earlier for earlier in guarded() if is_repeat(earlier, call.id, call.name, call.args))
        return any(earlier.needed_approval or not is_allowed for earlier in repeated)
