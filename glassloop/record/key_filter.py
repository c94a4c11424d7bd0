"""Hides a run's keys in each event, before the event leaves the recorder."""

from collections.abc import Callable

from glassloop.config.keys import RunKeys
from glassloop.log import events as e


class KeyFilter:
    def __init__(self, record: Callable[[e.Event], None], keys: RunKeys) -> None:
        self._record, self._keys = record, keys

    def __call__(self, event: e.Event) -> None:
        self._record(self._without_keys(event))

    def _without_keys(self, event: e.Event) -> e.Event:
        if isinstance(event, e.Token):  # too short to show a key's name, and the runner joins a key's pieces
            return event
        text = event.model_dump_json()
        clean = self._keys.hide(text)
        return event if clean == text else e.parse_event(clean)
