"""Whether turns sent the model the same requests. It is worked out from their logs alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from glassloop.log.turn import Turn
from glassloop.log.words import count, ending

from .difference import Difference, difference_of
from .recording import Exchange, Recording
from .tape import Matches, same_bytes

FINISHED = ("answered", "limit")


@dataclass(frozen=True)
class Side:
    title: str
    conversation: str
    recording: Recording

    @property
    def turn(self) -> Turn:
        return self.recording.turn

    @property
    def finished(self) -> bool:
        return self.turn.end is not None and self.turn.end.outcome in FINISHED


@dataclass(frozen=True)
class Verdict:
    kind: Literal["same", "different", "undecided"]
    text: str
    difference: Difference | None = None
    titles: tuple[str, str] = ("", "")  # of the two sides that differ


def verdict_on(sides: Sequence[Side]) -> Verdict:
    """Holds each side against the first."""
    first, *others = sides
    verdicts = [against(first, other) for other in others]
    return min(verdicts, key=lambda verdict: ["different", "undecided", "same"].index(verdict.kind))


def against(first: Side, other: Side, matches: Matches = same_bytes) -> Verdict:
    expected, sent, titles = first.recording.exchanges, other.recording.exchanges, (first.title, other.title)
    missing, extra = _unmatched(expected, sent, matches)
    if missing and extra:
        difference = difference_of(missing[0].body, extra[0].body)
        text = f"Request {sent.index(extra[0]) + 1} differs in {difference.where}."
        return Verdict("different", text, difference, titles)
    if (missing and other.finished) or (extra and first.finished):
        text = f"{first.title} made {count(len(expected), 'request')}, and {other.title} made {len(sent)}."
        return Verdict("different", text, titles=titles)
    if other.turn.end and other.turn.end.outcome == "diverged":
        return Verdict("different", f"{other.title} went another way. {other.turn.end.message}", titles=titles)
    if unfinished := next((side for side in (first, other) if not side.finished), None):
        end = unfinished.turn.end
        why = f"did not finish. {ending(end)}" if end else "has not finished yet."
        return Verdict("undecided", f"{unfinished.title} {why}")
    if not sent:
        return Verdict("same", "No side called the model.")
    how = "as rebuilt from the messages" if any(exchange.rebuilt for exchange in sent) else "byte for byte"
    return Verdict("same", f"The same {count(len(sent), 'request')}, {how}.")


def _unmatched(
    expected: list[Exchange], sent: list[Exchange], matches: Matches
) -> tuple[list[Exchange], list[Exchange]]:
    """Parallel steps send theirs in any order."""
    missing, extra = list(expected), []
    for exchange in sent:
        body = exchange.body
        if twin := next((candidate for candidate in missing if matches(candidate, body)), None):
            missing.remove(twin)
        else:
            extra.append(exchange)
    return missing, extra
