"""Chooses among one person's turns, by their summaries. The time that it takes follows the number of matches."""

from dataclasses import dataclass, replace
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.log.findings import KINDS

from . import search
from .conversations import Store
from .evaluations import case_conversation
from .muted_findings import muted_kinds
from .turn_labels import ANY, COUNTED, Label, label

TYPED_FIELDS = {"finding": (*KINDS, ANY), "mark": ("good", "bad", ANY)}  # as in `finding:cut_off`, with their values
COUNT_UP_TO = (300, 3_000, 30_000)  # each in turn, to tell which of several labels is the rarest


@dataclass(frozen=True)
class RunFilter:
    labels: tuple[Label, ...] = ()  # a turn must have them all
    words: str = ""  # its conversation must have them all, as in a search of the chats
    since: float = 0
    before: float = 0
    evaluation: str = ""  # the cases of this run of an evaluation, and not the runs
    copies_too: bool = False  # also the earlier turns that a fork copied

    def having(self, field: str, value: str) -> "RunFilter":
        return replace(self, labels=(*self.labels, label(field, value))) if value else self


@dataclass(frozen=True)
class Matches:
    """The end of a query over the matching rows of `turn_summaries`, which it calls `turns`."""

    sql: str  # FROM and WHERE
    values: list[Any]
    started: str = "turns.started"  # the column to order by, so that an index gives the order


def labels_among(typed: str) -> tuple[tuple[Label, ...], str]:
    """Splits what was typed into terms such as `finding:any`, and the other words."""
    labels, words = [], []
    for term in typed.split():
        field, _, value = term.lower().partition(":")
        if not (value and field in TYPED_FIELDS):
            words.append(term)
        elif value in TYPED_FIELDS[field]:
            labels.append(label(field, value))
        else:
            raise UsageError(f"There is no {field} {value!r}. Choose from {', '.join(TYPED_FIELDS[field])}.")
    return tuple(labels), " ".join(words)


def matches(store: Store, wanted: RunFilter) -> Matches:
    """It walks the index of the rarest label, or the conversations that were found, and checks the rest in each row."""
    labels = list(dict.fromkeys(wanted.labels))
    is_marked = any(each.field == "mark" for each in labels)  # a mark may be on a fork's copy of a turn
    if not (wanted.evaluation or wanted.copies_too or is_marked):
        labels.append(COUNTED)
    conditions: list[tuple[str, list[Any]]] = [*_conversations(store, wanted), *_not_muted(store, labels)]
    if wanted.evaluation or wanted.words.strip():
        # These conversations are the owner's. A turn with no labels has yet to be summarised.
        tables, started = "turn_summaries AS turns", "turns.started"
        conditions.append(("turns.labels IS NOT NULL", []))
    else:
        tables, started = "turn_labels AS found CROSS JOIN turn_summaries AS turns", "found.started"
        labels.remove(rarest := _rarest(store, labels, wanted))
        conditions.append(("found.owner = ? AND found.field = ? AND found.value = ?", [store.owner, *rarest]))
        conditions.append(("turns.number = found.summary", []))
    conditions.append((f"{started} >= ? AND {started} < ?", _period(wanted)))
    conditions += [("turns.labels LIKE ?", [f"%{each.short}%"]) for each in labels]
    where = " AND ".join(sql for sql, _ in conditions)
    return Matches(f"FROM {tables} WHERE {where}", [value for _, values in conditions for value in values], started)


def _period(wanted: RunFilter) -> list[float]:
    return [float(wanted.since), wanted.before or float("inf")]


def _rarest(store: Store, labels: list[Label], wanted: RunFilter) -> Label:
    """Counting stops early, so a common label costs no more than a rare one."""
    if len(candidates := [each for each in labels if each != COUNTED] or labels) == 1:
        return candidates[0]
    sql = """SELECT count(*) FROM (SELECT 1 FROM turn_labels WHERE owner = ? AND field = ? AND value = ?
             AND started >= ? AND started < ? LIMIT ?) AS counted"""
    for most in COUNT_UP_TO:
        rarest, fewest = candidates[-1], most
        for each in reversed(candidates):  # the last narrows the others, as a rule
            [(turns,)] = store.database.read(sql, store.owner, *each, *_period(wanted), fewest)
            if turns < fewest:
                rarest, fewest = each, turns
        if fewest < most:
            break
    return rarest


def _conversations(store: Store, wanted: RunFilter) -> list[tuple[str, list[Any]]]:
    conditions: list[tuple[str, list[Any]]] = []
    if wanted.evaluation:
        cases = "SELECT key FROM conversations WHERE owner = ? AND origin = 'case' AND id LIKE ?"
        conditions.append(
            (f"turns.conversation IN ({cases})", [store.owner, case_conversation(wanted.evaluation, "%")])
        )
    if wanted.words.strip():
        conditions.append(_with_the_words(store, wanted.words))
    return conditions


def _with_the_words(store: Store, words: str) -> tuple[str, list[Any]]:
    """As in `listing`, they are taken as the starts of words only if no conversation has them all whole."""
    dialect = store.database.dialect
    for form, found in ((dialect.word, dialect.matches), (dialect.prefix, dialect.rare_matches)):
        sql, query = f"SELECT key {found} AND owner = ?", search.query(words, "", form, dialect)
        if query and store.database.read(f"{sql} LIMIT 1", query, store.owner):
            return f"turns.conversation IN ({sql})", [query, store.owner]
    return "1 = 0", []


def _not_muted(store: Store, labels: list[Label]) -> list[tuple[str, list[Any]]]:
    """In a project that has muted some kinds, a turn must have a finding of another."""
    conditions: list[tuple[str, list[Any]]] = []
    for wanted in (each.value for each in labels if each.field == "finding"):
        for project, muted in muted_kinds(store).items():
            kinds = [kind for kind in KINDS if wanted in (kind, ANY) and kind not in muted]
            sql = " OR ".join(["turns.project != ?", *["turns.labels LIKE ?"] * len(kinds)])
            conditions.append((f"({sql})", [project, *(f"%{label('finding', kind).short}%" for kind in kinds)]))
    return conditions
