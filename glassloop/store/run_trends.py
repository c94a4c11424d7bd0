"""How the turns that a filter finds have gone: over time, and grouped by failure and by finding."""

import math
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

from .conversations import Store
from .database import Row
from .labels import ANY
from .muted import muted_kinds
from .run_filter import RunFilter, matches

MINUTE, HOUR, DAY = 60, 3600, 86_400
WIDTHS = (1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 12 * HOUR, DAY, 7 * DAY, 30 * DAY)  # of a period
MOST_PERIODS = 40
UNFINISHED = ("running", "waiting")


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
    found = matches(store, wanted)
    columns = f"{found.started}, turns.outcome, turns.seconds, turns.dollars, turns.tokens"
    rows = store.database.read(f"SELECT {columns} {found.sql} ORDER BY {found.started}", *found.values)
    if not rows:
        return Trend(_period(0, []), [], 1)
    first, last = rows[0][0], rows[-1][0]
    least = (last - first) / MOST_PERIODS
    width = next((width for width in WIDTHS if width >= least), math.ceil(least / DAY) * DAY)
    start, periods, done = first - (first + utc_offset) % width, [], 0
    while done < len(rows):
        end = bisect_left(rows, start + width, done, key=lambda row: row[0])
        periods.append(_period(start, rows[done:end]))
        start, done = start + width, end
    return Trend(_period(first, rows), periods, width)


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


def _period(start: float, rows: list[Row]) -> Period:
    times = sorted([seconds for _, outcome, seconds, _, _ in rows if outcome not in UNFINISHED])
    costs = [row[3] for row in rows if row[3] is not None]
    failures = [row[1] for row in rows].count("failed")
    p50, p95 = (times[math.ceil(share * len(times)) - 1] if times else None for share in (0.5, 0.95))
    return Period(start, len(rows), failures, p50, p95, sum([row[4] for row in rows]), sum(costs) if costs else None)
