"""Whether today's request, tool call or output is the recorded one. The tape and the verdict both ask here."""

import json
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from glassloop.log import wire
from glassloop.log.outside_calls import Start
from glassloop.log.turn import Turn
from glassloop.replay.outside_calls import is_ignored
from glassloop.replay.recorded_turn import RecordedRequest, RecordedTurn

from .clock import RunPeriod
from .difference import Difference, difference_in, difference_of, part_of_request
from .hidden_keys import without_hidden_keys
from .ids import GeneratedIds
from .ignoring import Ignored, Ignoring

STREAMING = ("stream", "stream_options")  # a reply is handed back in whichever way it is asked for
LOADED_BEFORE = 600  # seconds. A graph that was loaded this long before it ran may have read the clock then.


class Matcher:
    """Takes requests byte for byte. A method that finds a match gives what it had to ignore, and otherwise None."""

    def request(self, recorded: RecordedRequest, url: str, body: str) -> list[Ignored] | None:
        return [] if recorded.was_sent_as(url, body) else None

    def value(self, recorded: Any, today: Any) -> list[Ignored] | None:
        old, new = self._without_ignored(recorded, today, ignored := list[Ignored]())
        return ignored if old == new else None

    def ignores(self, start: Start) -> bool:
        """Whether the user said that requests to this address may differ."""
        return False

    def difference_of_requests(self, recorded: RecordedRequest, today: RecordedRequest) -> Difference:
        return difference_of(recorded.body, today.body)

    def difference_of_values(self, recorded: Any, today: Any) -> Difference:
        return difference_in(*self._without_ignored(recorded, today, []))

    def _without_ignored(self, recorded: Any, today: Any, ignored: list[Ignored]) -> tuple[Any, Any]:
        return recorded, today


class JsonMatcher(Matcher):
    """Takes requests by what they say, however their JSON is written and whether or not they stream."""

    def __init__(self, ignoring: Ignoring | None) -> None:
        self._ignoring = ignoring

    def request(self, recorded: RecordedRequest, url: str, body: str) -> list[Ignored] | None:
        if recorded.was_sent_as(url, body):
            return []
        found = (self.value(*_comparable(recorded, "".join(attempt), url, body)) for attempt in recorded.attempts)
        ignored = next((each for each in found if each is not None), None)
        return None if recorded.exact and not ignored else ignored

    def ignores(self, start: Start) -> bool:
        return self._ignoring is not None and is_ignored(start, self._ignoring.patterns)

    def difference_of_requests(self, recorded: RecordedRequest, today: RecordedRequest) -> Difference:
        bodies = _comparable(recorded, recorded.body, today.url, today.body)
        if bodies[0] == bodies[1]:
            return super().difference_of_requests(recorded, today)
        return difference_in(*self._without_ignored(*bodies, []), name=part_of_request)

    def _without_ignored(self, recorded: Any, today: Any, ignored: list[Ignored]) -> tuple[Any, Any]:
        recorded, today = without_hidden_keys(recorded, today)
        return self._ignoring.without(recorded, today, ignored) if self._ignoring else (recorded, today)


def lenient_matcher(
    recorded: Sequence[RecordedTurn],
    since: float,
    until: Callable[[], float] = time.time,
    patterns: Sequence[re.Pattern[str]] = (),
    source: Callable[[], str] = str,
) -> Matcher:
    """Ignores the clock and generated ids. Today's code may have read the clock from `since` to `until()`."""
    then = RunPeriod(recorded[0].turn.start.at, recorded[-1].turn.events[-1].at)
    return JsonMatcher(Ignoring(then, lambda: RunPeriod(since, until()), GeneratedIds(recorded, source), patterns))


def usual_matcher(first: RecordedTurn, other: Turn | None = None) -> Matcher:
    """For a comparison of two sides. With no `other`, that side is running now."""
    if first.rules.has_boundaries:
        return Matcher()
    if not other:
        return lenient_matcher([first], time.time() - LOADED_BEFORE)
    return lenient_matcher([first], other.start.at - LOADED_BEFORE, lambda: other.events[-1].at)


def _comparable(past: RecordedRequest, attempt: str, url: str, body: str) -> tuple[dict[str, Any], dict[str, Any]]:
    if wire.is_in_a_cloud(url) and not wire.is_in_a_cloud(past.url):  # files of format 2 lack the deployment
        url = wire.providers_path(url)
    recorded, today = dict(_read(past.url, attempt)), dict(_read(url, body))
    field = next((name for name in ("input", "contents") if name in today), "messages")
    if past.only_messages:
        recorded, today = {field: recorded.get(field)}, {field: today.get(field)}
    if past.trimmed and _is_trimmed(recorded.get(field), today.get(field)):
        today[field] = recorded[field]
    return recorded, today


@lru_cache(maxsize=64)  # parallel requests are each held against all the others
def _read(url: str, body: str) -> dict[str, Any]:
    request: dict[str, Any] = {"body": body}
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(body, object_hook=_with_plain_text), dict):
            request = {name: value for name, value in parsed.items() if name not in STREAMING}
    if model := wire.model_in(url):
        request["model"] = model
    return request


def _with_plain_text(part: dict[str, Any]) -> dict[str, Any]:
    """A client may keep a streamed reply as one block of text, and a whole one as a string."""
    match part.get("content"):
        case [{"type": "text", "text": str(text), **more}] if not more:
            return part | {"content": text}
    return part


def _is_trimmed(kept: Any, messages: Any) -> bool:
    """A stand-in does not know the model's context, so it sends the oldest turns too."""
    if not (isinstance(kept, list) and messages):
        return False
    system = int(messages[0].get("role") in ("system", "developer"))
    head, tail = kept[:system], kept[system:]
    if not tail or head != messages[:system] or len(kept) > len(messages):
        return False
    oldest, *rest = messages[-len(tail) :]
    # Questions that got no answer are sent as one message, and a cut can fall between them.
    return rest == tail[1:] and isinstance(tail[0], dict) and _text_of(oldest).endswith(_text_of(tail[0]))


def _text_of(message: dict[str, Any]) -> str:
    parts = message.get("parts")  # Gemini's
    return "".join(str(part.get("text")) for part in parts) if isinstance(parts, list) else str(message.get("content"))
