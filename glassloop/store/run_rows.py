"""The turns that a filter finds, a page at a time."""

from dataclasses import dataclass, field

from .conversations import Store
from .marks import Mark, Verdict
from .muted_findings import muted_kinds
from .run_filter import RunFilter, matches

# What each column of the table is sorted by, apart from the time.
SORTED_BY = {
    "question": "lower(turns.question)",
    "outcome": "turns.outcome",
    "findings": "length(turns.findings)",
    "duration": "turns.seconds",
    "tokens": "turns.tokens",
    "cost": "coalesce(turns.dollars, -1)",
    "thread": "turns.thread",
    "user": "turns.user_id",
}

_ROWS = """SELECT number, findings, id, turns.turn, turns.project, started, question, turns.outcome, seconds, tokens,
                  dollars, thread, user_id, failed_node, error, verdict, coalesce(note, '')
           FROM turn_summaries AS turns JOIN conversations ON key = turns.conversation
           LEFT JOIN marks ON marks.conversation = turns.conversation AND marks.turn = turns.turn
           WHERE turns.owner = ? AND number IN ({marks})"""


@dataclass(frozen=True)
class RunRow:
    conversation: str
    turn: int
    project: str
    started: float
    question: str
    outcome: str
    seconds: float
    tokens: int
    dollars: float | None  # None if no call had a known price
    thread: str
    user: str
    failed_node: str
    error: str
    verdict: Verdict | None
    note: str
    findings: list[str] = field(default_factory=list)  # their kinds

    @property
    def mark(self) -> Mark | None:
        return Mark(turn=self.turn, verdict=self.verdict, note=self.note) if self.verdict else None


def rows(
    store: Store, wanted: RunFilter, limit: int, offset: int = 0, sort: str = "time", ascending: bool = False
) -> list[RunRow]:
    found, direction = matches(store, wanted), "ASC" if ascending else "DESC"
    order = (
        f"{SORTED_BY[sort]} {direction}, {found.started} DESC" if sort in SORTED_BY else f"{found.started} {direction}"
    )
    sql = f"SELECT turns.number {found.sql} ORDER BY {order}, turns.number {direction} LIMIT ? OFFSET ?"
    numbers = [number for (number,) in store.database.read(sql, *found.values, limit, offset)]
    if not numbers:
        return []
    muted, by_number = muted_kinds(store), {}
    sql = _ROWS.format(marks=", ".join("?" * len(numbers)))
    for number, kinds, *fields in store.database.read(sql, store.owner, *numbers):
        row = by_number[number] = RunRow(*fields)
        row.findings.extend(kind for kind in kinds.split() if kind not in muted.get(row.project, ()))
    return [by_number[number] for number in numbers if number in by_number]  # one may have been deleted meanwhile


def count(store: Store, wanted: RunFilter) -> int:
    found = matches(store, wanted)
    return int(store.database.read(f"SELECT count(*) {found.sql}", *found.values)[0][0])
