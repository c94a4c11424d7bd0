"""Hides a run's keys in each event, before the event leaves the recorder."""

import re
from collections.abc import Callable

from glassloop.config.keys import RunKeys
from glassloop.log import events as e

# A token is too short to show a key's name, and the runner joins a key's pieces. A reply is searched before it is
# compressed. The others hold only ids and the names of nodes.
NOT_SEARCHED = {e.Token, e.ReplyReceived, e.StepStarted, e.ModelStarted, e.GraphFinished}
LONGEST_KEY = 20_000  # characters
LINE_OF_A_DICT = re.compile(
    r'(\["(?:[^"\\]|\\.)*+","([\w-]++)",")((?:[^"\\]++|\\.)*+)"\]'
)  # the item's name, and its text


class KeyFilter:
    def __init__(self, record: Callable[[e.Event], None], keys: RunKeys) -> None:
        self._record, self._keys = record, keys

    def __call__(self, event: e.Event) -> None:
        self._record(self._without_keys(event))

    def _without_keys(self, event: e.Event) -> e.Event:
        if type(event) in NOT_SEARCHED:
            return event
        if type(event) is e.StateChanged:
            return self._state_without_keys(event)
        text = event.model_dump_json()
        clean = self._keys.hide(text)
        return event if clean == text else e.parse_event(clean)

    def _state_without_keys(self, event: e.StateChanged) -> e.StateChanged:
        """Line by line, since in the event's JSON their fields would be only text."""
        known = self._keys.found
        delta = [self._line_without_keys(part) if isinstance(part, str) else part for part in event.delta]
        if self._keys.found != known:  # a line may have a key that only a later line names
            delta = [self._keys.hide_known(part) if isinstance(part, str) else part for part in delta]
        return event.model_copy(update={"delta": tuple(delta)})

    def _line_without_keys(self, line: str) -> str:
        if line.endswith('"]') and len(line) < LONGEST_KEY and (item := LINE_OF_A_DICT.fullmatch(line)):
            line = f'{item[1]}{self._keys.hide_field(item[2], item[3])}"]'
        return self._keys.hide(line)
