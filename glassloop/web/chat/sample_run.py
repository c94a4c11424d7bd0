"""Plays one real run of the built-in model, at the speed that it had. `make recording` records it again."""

import json
import time
from functools import cache
from pathlib import Path

from glassloop.log.delta import patch
from glassloop.log.events import Event, RequestSent, parse_event
from glassloop.log.turn import Turn

FILE = Path(__file__).with_name("sample_run.jsonl")


class SampleRun:
    """It stands in for a `live.LastTurn`."""

    def __init__(self, since: float) -> None:
        first, *self._coming = _events()
        self._delay = since - first.at
        self.turn = Turn(0, [first])
        self.catch_up()

    def catch_up(self, wake: object = None) -> float | None:
        """Applies the events that are due, and gives the seconds until the next one."""
        while self._coming:
            if (wait := self._coming[0].at + self._delay - time.time()) > 0:
                return wait
            self.turn.apply(self._coming.pop(0))
        return None


def label() -> str:
    """It names the model that was recorded, which need not be today's default."""
    request = next(event for event in _events() if isinstance(event, RequestSent))
    model = json.loads("".join(patch([], request.delta)))["model"]
    return f"This is a recording of {model}, a built-in model. Nothing is running."


@cache
def _events() -> list[Event]:
    return [parse_event(line) for line in FILE.read_bytes().splitlines()]
