"""How a watched program called its graph, so that a replay or a fork can call it in the same way."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import Field

from glassloop.config.frozen import Frozen

from . import events as e
from .delta import patch
from .to_json import State, lines_of, state_of
from .turn import Turn

THE_QUESTION = "question"  # as `TurnStarted.input`: the question is the input's JSON, which may be large


class ProgramCall(Frozen):
    """One call: it starts a turn, or resumes one."""

    input: str = ""  # as in `TurnStarted`, and so is the next
    fresh_memory: bool = False
    # What the program had put in the state since its last call, as with `update_state`, or before it was watched.
    channels: State = Field(default_factory=dict)
    labels: e.RunLabelled | None = None

    @property
    def given(self) -> Any:
        """The input, in the form of `record.kept_values`."""
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            return json.loads(self.input)["$value"]
        return None

    @property
    def brings_history(self) -> bool:
        """Whether the program keeps the chat's earlier messages itself, and passes them in."""
        messages = self.given.get("messages") if isinstance(self.given, dict) else self.given
        return isinstance(messages, list) and len(messages) > 1

    @property
    def resumes(self) -> bool:
        match self.given:
            case {"$command": {"resume": answer}}:
                return answer is not None
        return bool(self.input) and self.given is None

    def applied_to(self, state: list[str]) -> list[str]:
        state = [] if self.fresh_memory else state
        return list(lines_of(state_of(state) | self.channels)) if self.channels else state


def stored_input(kept_input: str, question: str) -> str:
    return THE_QUESTION if kept_input == _kept(question) else kept_input


def program_calls(turn: Turn, state: Sequence[str]) -> Iterator[ProgramCall]:
    """One for each run of the turn, which began after `state`. It yields none if no program ran the turn."""
    start = turn.start
    if not start.input:
        return
    given = _kept(start.question) if start.input == THE_QUESTION else start.input
    for number, events in enumerate(_runs(turn)):
        before = found = [] if start.fresh_memory and not number else state
        has_begun = False
        for event in events:
            if isinstance(event, e.StateChanged) and not event.inside:
                state = patch(state, event.delta)
                if event.seed or (number and not has_begun):
                    found = state
            has_begun |= isinstance(event, e.StepStarted)
        old, labels = state_of(before), next((each for each in events if isinstance(each, e.RunLabelled)), None)
        changed = {name: value for name, value in state_of(found).items() if _differs(name, value, old)}
        fresh = start.fresh_memory and not number
        yield ProgramCall(input=given, fresh_memory=fresh, channels=changed, labels=labels)


def _kept(plain_json: str) -> str:
    return f'{{"$value":{plain_json}}}'


def _differs(name: str, value: Any, state: State) -> bool:
    """A channel with a reducer begins as an empty list, or the like."""
    return value != state[name] if name in state else bool(value)


def _runs(turn: Turn) -> list[list[e.Event]]:
    runs: list[list[e.Event]] = []
    for event in turn.events:
        if isinstance(event, e.TurnStarted | e.TurnResumed):
            runs.append([])
        runs[-1].append(event)
    return runs
