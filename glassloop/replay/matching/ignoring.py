"""What is no difference between a recording and today's run: the clock, generated ids, and what the user names."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from glassloop.config.errors import UsageError

from . import clock
from .clock import Period

ID = (
    r"(?<![A-Za-z\d])(?:[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"  # a UUID
    r"|0x[\da-f]{6,16}"  # an object's address
    r"|(?=\d*[a-f])[\da-f]{8,}|(?=\d*[A-F])[\dA-F]{8,}"  # a part of a UUID, or a hash
    r"|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{20,})(?![A-Za-z\d])"  # a ULID, or a random token
)
DIGITS = r"(?<![A-Za-z\d.])\d{8,}(?![A-Za-z\d])"  # by chance, a short id may have no letter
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
    """`then` and `now` are when the two runs took place. `recorded` gives all the text of the recording."""

    def __init__(
        self,
        then: Period,
        now: Callable[[], Period],
        recorded: Callable[[], str],
        patterns: Sequence[re.Pattern[str]] = (),
    ) -> None:
        self._then, self._now, self._recorded, self.patterns = then, now, recorded, patterns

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
            # An id that the recording has was not made up just now: the code picked another order, or another user.
            is_new = _both_random(was[0], today[0]) and today[0] not in self._recorded_text
            return "a generated id" if is_new else ""
        if kind == today.lastgroup and kind in NAMES:
            return NAMES[kind] if clock.both_read_the_clock(kind, was[0], self._then, today[0], self._now()) else ""
        return ""

    @cached_property
    def _recorded_text(self) -> str:
        return self._recorded()


def _both_random(first: str, second: str) -> bool:
    """Two random ids have one form, and differ in many places. A code that someone corrected differs in few."""
    if first.startswith("0x") and second.startswith("0x"):
        return True
    same_form = len(first) == len(second) and first.isalnum() == second.isalnum()
    return same_form and sum(a != b for a, b in zip(first, second, strict=True)) > 3
