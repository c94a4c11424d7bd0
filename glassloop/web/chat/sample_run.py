"""Plays one real run of the built-in model, at the speed that it had. `make recording` records it again."""

import time
from functools import cache
from pathlib import Path

from glassloop.log.events import Event, parse_event
from glassloop.log.turn import Turn
from glassloop.runtime.feed import Feed

FILE = Path(__file__).with_name("sample_run.jsonl")


def play(since: float) -> Feed:
    events = _events()
    played = 1

    def fetch(timeout: float) -> list[Event]:
        nonlocal played
        time.sleep(min(timeout, 0.03))
        due = [event for event in events[played:] if event.at - events[0].at <= time.time() - since]
        played += len(due)
        return due

    feed = Feed(Turn(0, events[:1]), fetch)
    feed.wait(0)
    return feed


@cache
def _events() -> list[Event]:
    return [parse_event(line) for line in FILE.read_bytes().splitlines()]
