"""What is no difference between a recording and today's run: the clock, generated ids, and what the user names."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from glassloop.config.errors import UsageError

from . import clock
from .clock import RunPeriod
from .ids import DIGITS, ID, GeneratedIds

CHANGING = re.compile(
    f"(?P<id>{ID})|(?P<date>{clock.DATE})|(?P<time>{clock.TIME})|(?P<epoch>{clock.EPOCH})|(?P<digits>{DIGITS})"
)
IN_A_SCRIPT = re.compile(r"\b__main__\.(\w+)")  # a class of a script, which a replay imports by its file's name
NAMES = {"date": "today's date", "time": "a timestamp", "epoch": "a timestamp"}


@dataclass(frozen=True)
class Ignored:
    what: str
    recorded: str
    today: str


def patterns_of(given: Iterable[str]) -> list[re.Pattern[str]]:
    try:
        return [re.compile(text) for text in given]
    except re.error as error:
        raise UsageError(f"--ignore {error.pattern!r} is not a regular expression: {error.msg}.") from error


class Ignoring:
    """`then` and `now` are when the two runs took place."""

    def __init__(
        self,
        then: RunPeriod,
        now: Callable[[], RunPeriod],
        ids: GeneratedIds,
        patterns: Sequence[re.Pattern[str]] = (),
    ) -> None:
        self._then, self._now, self._ids, self.patterns = then, now, ids, patterns

    def without(self, old: Any, new: Any, ignored: list[Ignored]) -> tuple[Any, Any]:
        """Both JSON values, made to agree wherever they differ only in what is ignored. That is added to the list."""
        if old == new:
            return old, new
        if isinstance(old, list) and isinstance(new, list):
            pairs = [self.without(*pair, ignored) for pair in zip(old, new, strict=False)]
            return [a for a, _ in pairs] + old[len(pairs) :], [b for _, b in pairs] + new[len(pairs) :]
        if isinstance(old, dict) and isinstance(new, dict):
            return self._in_objects(dict(old), dict(new), ignored)
        if isinstance(old, str) and isinstance(new, str):
            return self._in_text(old, new, ignored)
        if isinstance(old, int | float) and isinstance(new, int | float):
            return (old, old) if len(set(self._in_text(str(old), str(new), ignored))) == 1 else (old, new)
        return old, new

    def _in_objects(self, old: dict[str, Any], new: dict[str, Any], ignored: list[Ignored]) -> tuple[Any, Any]:
        for gone, come in zip([k for k in old if k not in new], [k for k in new if k not in old], strict=False):
            found: list[Ignored] = []
            if len(set(self._in_text(gone, come, found))) == 1:  # an id or a date as a key
                new[gone] = new.pop(come)
                ignored += found
        for key in list(old | new):
            if old.get(key) != new.get(key) and (pattern := next((p for p in self.patterns if p.fullmatch(key)), None)):
                ignored.append(Ignored(f"the field {pattern.pattern}", str(old.pop(key, "")), str(new.pop(key, ""))))
            elif key in old and key in new:
                old[key], new[key] = self.without(old[key], new[key], ignored)
        return old, new

    def _in_text(self, old: str, new: str, ignored: list[Ignored]) -> tuple[str, str]:
        for pattern in self.patterns:
            matches = [" ".join(match[0] for match in pattern.finditer(text)) for text in (old, new)]
            if old != new and matches[0] != matches[1]:
                ignored.append(Ignored(f"what matches {pattern.pattern}", *matches))
                old, new = pattern.sub("", old), pattern.sub("", new)
        for name in set(IN_A_SCRIPT.findall(old)):
            new = re.sub(rf"\b(?:\w+\.)+{name}\b", f"__main__.{name}", new)
        recorded = CHANGING.finditer(old)

        def as_recorded(today: re.Match[str]) -> str:
            if (was := next(recorded, None)) and was[0] != today[0] and (what := self._why(was, today)):
                ignored.append(Ignored(what, was[0], today[0]))
                return was[0]
            return today[0]

        return old, new if old == new else CHANGING.sub(as_recorded, new)

    def _why(self, was: re.Match[str], today: re.Match[str]) -> str:
        kind = was.lastgroup or ""
        if "id" in (kind, today.lastgroup):
            return "a generated id" if self._ids.are_both(was[0], today[0]) else ""
        if kind != today.lastgroup or kind not in NAMES:
            return ""
        readings = kind, was[0], self._then, today[0], self._now()
        if clock.both_read_the_clock(*readings):
            return NAMES[kind]
        return "a time counted from now" if clock.both_count_from_the_clock(*readings) else ""
