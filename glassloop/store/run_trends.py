"""How the turns that a filter finds have gone: over time, and grouped by failure and by finding."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import chain

from .conversations import Store
from .muted_findings import muted_kinds
from .run_filter import RunFilter, matches
from .turn_labels import ANY

MINUTE, HOUR, DAY = 60, 3600, 86_400
WIDTHS = (1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 12 * HOUR, DAY, 7 * DAY, 30 * DAY)  # of a period
MOST_PERIODS = 40


@dataclass(frozen=True)
class Period:
    start: float
    runs: int
    failures: int
    p50: float | None  # seconds, of the turns that have ended
    p95: float | None
    tokens: int
    dollars: float | None  # None if no call had a known price


@dataclass(frozen=True)
class PeriodSums:
    """What the database adds up for one period. A row for each turn would take twice as long to fetch."""

    runs: int
    failures: int
    tokens: int
    dollars: float | None
    microseconds: list[int]  # of each turn that has ended


@dataclass(frozen=True)
class Trend:
    whole: Period
    periods: list[Period]
    width: float  # of each period, in seconds


@dataclass(frozen=True)
class FailureGroup:
    kind: str  # the value of its `failure` label
    node: str
    example: str  # one of its errors
    runs: int


def trend(store: Store, wanted: RunFilter, utc_offset: float = 0) -> Trend:
    """Periods begin on the hour or at midnight, in the zone that is `utc_offset` seconds ahead of UTC."""
    found, read, dialect = matches(store, wanted), store.database.read, store.database.dialect
    in_order = f"SELECT {found.started} {found.sql} ORDER BY {found.started}"
    ends = [*read(f"{in_order} LIMIT 1", *found.values), *read(f"{in_order} DESC LIMIT 1", *found.values)]
    if not ends:
        return Trend(_period(0, []), [], 1)
    first, last = ends[0][0], ends[-1][0]
    least = (last - first) / MOST_PERIODS
    width = next((width for width in WIDTHS if width >= least), math.ceil(least / DAY) * DAY)
    start = first - (first + utc_offset) % width

    time = dialect.floor.format("CASE WHEN turns.outcome NOT IN ('running', 'waiting') THEN turns.seconds * 1e6 END")
    sql = f"""SELECT {dialect.floor.format(f"({found.started} - ?) / ?")}, count(*),
                     count(*) FILTER (WHERE turns.outcome = 'failed'), sum(turns.tokens), sum(turns.dollars),
                     {dialect.joined_text.format(time)} {found.sql} GROUP BY 1"""
    sums = {
        place: [PeriodSums(runs, failures, tokens, dollars, sorted(map(int, (times or "").split())))]
        for place, runs, failures, tokens, dollars, times in read(sql, start, width, *found.values)
    }
    places = range(int((last - start) / width) + 1)
    periods = [_period(start + place * width, sums.get(place, [])) for place in places]
    return Trend(_period(first, [each for place in places for each in sums.get(place, [])]), periods, width)


def failure_groups(store: Store, wanted: RunFilter) -> list[FailureGroup]:
    """The largest first."""
    found = matches(store, wanted.having("outcome", "failed"))
    sql = f"""SELECT turns.failure, min(turns.failed_node), min(turns.error), count(*) {found.sql}
              GROUP BY turns.failure ORDER BY count(*) DESC, turns.failure"""
    return [FailureGroup(*row) for row in store.database.read(sql, *found.values)]


def finding_counts(store: Store, wanted: RunFilter) -> Counter[str]:
    """How many turns have each kind, apart from those of a project that has muted it."""
    found, muted = matches(store, wanted.having("finding", ANY)), muted_kinds(store)
    sql = f"SELECT turns.project, turns.findings, count(*) {found.sql} GROUP BY turns.project, turns.findings"
    counts = Counter[str]()
    for project, kinds, turns in store.database.read(sql, *found.values):
        counts.update({kind: turns for kind in kinds.split() if kind not in muted.get(project, ())})
    return counts


def _period(start: float, parts: list[PeriodSums]) -> Period:
    times = sorted(chain.from_iterable(part.microseconds for part in parts))
    p50, p95 = (times[math.ceil(share * len(times)) - 1] / 1e6 if times else None for share in (0.5, 0.95))
    runs, failures = sum(part.runs for part in parts), sum(part.failures for part in parts)
    costs = [part.dollars for part in parts if part.dollars is not None]
    return Period(start, runs, failures, p50, p95, sum(part.tokens for part in parts), sum(costs) if costs else None)
