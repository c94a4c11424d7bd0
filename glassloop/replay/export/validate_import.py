"""Tries imported turns in every way that they will be read, so that no page or later turn breaks on them."""

import json
from collections.abc import Sequence
from itertools import pairwise

from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log.delta import Delta, added, patch
from glassloop.log.repair_history import settle
from glassloop.log.states import States
from glassloop.log.to_json import Message, is_message, messages_of, state_of
from glassloop.log.turn import Turn
from glassloop.replay.recorded_turn import read_turn

from .markdown import blocks_of

LINES_PER_MB = 6_000_000  # copied to rebuild every state and request; at 50 MB, enough for 4,000 turns with a tool call
LAST_MOMENT = 10**11  # seconds; a date cannot be written much later


class InvalidTurn(Exception):
    """Its text completes "the turn cannot be used:"."""


def over_the_limit(limits: Limits) -> UsageError:
    allowed = f"than the limit of {limits.max_import_mb} MB allows"
    return UsageError(f"Unpacked, the conversation is larger {allowed}. Raise --max-import-mb.")


class ImportCheck:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._states = States([])
        self._request: list[str] = []
        self._copied = 0

    def fold(self, number: int, events: Sequence[e.Event]) -> Turn:
        start = _check_order(events)
        state, request = self._states.top, self._request
        self._states = States(state)
        try:
            for event in events:
                self._check(event, ours=not start.setup.graph)
            turn = Turn(number, events)
            read_turn(turn, state, request)
            list(blocks_of(turn, formatted=str))  # reads every part, as the page will
            settle([], turn)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise InvalidTurn("a message, state or answer in it is malformed") from error
        return turn

    def _check(self, event: e.Event, ours: bool) -> None:
        """A user's graph may keep anything under `messages`. A built-in one will be given them back."""
        if not 0 <= event.at < LAST_MOMENT:
            raise InvalidTurn("an event has an impossible time")
        match event:
            case e.StateChanged():
                self._check_delta(self._states.base_of(event), event.delta)
                self._states.read(event)
                for line in added(event.delta):
                    _check_line(line, ours)
            case e.RequestSent():
                self._check_delta(self._request, event.delta)
                self._request = patch(self._request, event.delta)
            case e.ModelReplied() | e.ToolFinished():
                _check_message(event.message)

    def _check_delta(self, old: list[str], delta: Delta) -> None:
        # Each old line is used once at most. Otherwise a few small events could double a state past any memory.
        ends = [end for part in sorted(part for part in delta if isinstance(part, tuple)) for end in part]
        if any(left > right for left, right in pairwise([0, *ends, len(old)])):
            raise InvalidTurn("a delta refers to lines that are not there, or to some twice")
        self._copied += len(delta) + sum(ends[1::2]) - sum(ends[::2])
        if self._copied > LINES_PER_MB * self._limits.max_import_mb:
            raise over_the_limit(self._limits)


def _check_order(events: Sequence[e.Event]) -> e.TurnStarted:
    if not events or not isinstance(events[0], e.TurnStarted):
        raise InvalidTurn("it does not begin with its question")
    if any(isinstance(event, (e.TurnStarted, e.TurnEnded, *e.FLEETING)) for event in events[1:-1]):
        raise InvalidTurn("its events are out of order")
    steps: set[str] = set()
    parents: set[str] = set()
    for event in events:
        if isinstance(event, e.StepStarted) and event.step not in steps:
            parents.add(event.parent)
            if event.step in parents:
                raise InvalidTurn("a step begins after one that is inside it")
            steps.add(event.step)
    return events[0]


def _check_line(line: str, ours: bool) -> None:
    match json.loads(line):
        case [str(), _] | [str(), str(), _] | dict():
            for message in messages_of(state_of([line])) if ours else ():
                _check_message(message)
        case _:
            raise ValueError(line)


def _check_message(message: Message) -> None:
    from langchain_core.messages import messages_from_dict  # slow to import, and a replay starts its worker first

    if not is_message(message):
        raise ValueError(message)
    messages_from_dict([{"type": message["type"], "data": message}])
    if not all({"id", "name", "args"} <= call.keys() for call in message.get("tool_calls", [])):
        raise ValueError(message)
