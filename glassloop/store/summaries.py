"""Keeps a summary of each turn, so that a table, a map or a total of many turns never reads their events.

Storing a turn only marks its summary as stale, which costs a run nothing. Whoever is about to read summaries calls
`summarise` first. So the turns of an earlier release, an import and a move all get theirs in the same way.
"""

import json
import logging
import struct
import time
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from typing import Any

from glassloop.log.findings import KINDS, findings_in
from glassloop.log.inspection import Inspection
from glassloop.log.question import message_and_inputs
from glassloop.log.summary import Summary, summary_of
from glassloop.log.to_json import as_text
from glassloop.log.turn import Turn

from .attachments import NewAttachments
from .change_listener import UNKNOWN
from .conversations import UNLISTED, Store
from .database import Statement, StoreError
from .marks import marks_of
from .titles import title_for
from .turn_labels import ANY, COUNTED, Label, edge_value, label, storable

# Every summary is made again once this changes. Raise the number after a change to what a summary or a kind says.
RULES = f"1 {' '.join(KINDS)}"
BATCH = 50  # turns in one transaction
MOST_METADATA = 50  # entries of a turn that it can be found by
LOCK = f"{UNLISTED}summaries"

_STALE = """SELECT number, stale, id, turn, origin, conversations.project, parent_turn
            FROM turn_summaries JOIN conversations ON key = conversation
            WHERE turn_summaries.owner = ? AND stale > 0 ORDER BY number DESC LIMIT ?"""
# A turn that has gone on meanwhile stays stale, and one that was deleted meanwhile gets no labels.
_SETTLE = "UPDATE turn_summaries SET stale = 0 WHERE number = ? AND stale = ?"
_ADD_LABEL = """INSERT INTO turn_labels SELECT owner, ?, ?, started, number FROM turn_summaries WHERE number = ?
                ON CONFLICT DO NOTHING"""


@dataclass(frozen=True)
class StaleTurn:
    number: int  # of its summary's row
    stale: int  # how often it has changed since it was summarised
    conversation: str
    turn: int
    origin: str
    project: str
    first_own_turn: int  # of its conversation; a fork copied those before


def summarise(store: Store, seconds: float = float("inf")) -> int:
    """Brings summaries up to date for about this long, the newest first. Gives how many are still stale."""
    deadline = time.monotonic() + seconds
    _follow_the_rules(store)
    while batch := _stale(store):
        if release := store.lock(LOCK, wait=0.1):  # or another process is at it
            try:
                batch = _stale(store)
                # Oldest first, as the state before a turn is then folded from that before the last.
                store.write(UNKNOWN, *(each for stale in reversed(batch) for each in _statements(store, stale)))
            finally:
                release()
        if time.monotonic() > deadline:
            return stale_count(store)
    return 0


def stale_count(store: Store) -> int:
    [(count,)] = store.database.read("SELECT count(*) FROM turn_summaries WHERE owner = ? AND stale > 0", store.owner)
    return int(count)


def _stale(store: Store) -> list[StaleTurn]:
    return [StaleTurn(*row) for row in store.database.read(_STALE, store.owner, BATCH)]


def _follow_the_rules(store: Store) -> None:
    if not store.database.read("SELECT 1 FROM summary_rules WHERE rules = ?", RULES):
        store.database.write(
            ("UPDATE turn_summaries SET stale = 1 WHERE stale = 0", ()),
            ("INSERT INTO summary_rules VALUES (?) ON CONFLICT DO NOTHING", (RULES,)),
        )


def _statements(store: Store, stale: StaleTurn) -> list[Statement]:
    """A turn that cannot be read is left out of every table, and must not hold up the rest."""
    statements: list[Statement] = []
    try:
        for turn in store.turns(stale.conversation, stale.turn, stale.turn):
            statements += _saving(store, stale, turn)
    except StoreError as problem:
        if not isinstance(problem.__cause__, ValueError):  # the database is at fault, and not this turn's record
            raise
    except Exception:
        logging.getLogger(__name__).exception("A turn could not be summarised")
    return [*statements, (_SETTLE, (stale.number, stale.stale))]


def _saving(store: Store, stale: StaleTurn, turn: Turn) -> list[Statement]:
    summary, attachments = summary_of(turn), NewAttachments()
    findings = findings_in(Inspection(turn, *store.before(stale.conversation, stale.turn)))
    kinds = sorted({finding.kind for finding in findings})
    mark = marks_of(store, stale.conversation).get(stale.turn)
    labels = [*_labels(stale, turn, summary)]
    labels += [label("finding", kind) for kind in (*kinds, ANY) if findings]
    labels += [label("mark", mark.verdict), label("mark", ANY)] if mark else []
    values: dict[str, Any] = {
        "started": turn.start.at,
        "outcome": summary.outcome,
        "seconds": summary.seconds,
        "tokens": min(sum(turn.tokens), 2**31 - 1),
        "dollars": summary.cost.dollars if summary.cost.priced else None,
        "project": stale.project,
        "path": attachments.add(_path(stale.project, turn, summary, attachments)),
        "figures": _figures(summary),
        "labels": " ".join(each.short for each in dict.fromkeys(labels)),
        "question": title_for(message_and_inputs(turn.question)[0]),
        "findings": " ".join(kinds),
        "thread": next((each.value for each in labels if each.field == "thread"), ""),
        "user_id": next((each.value for each in labels if each.field == "user"), ""),
        "failed_node": storable(summary.failure.node) if summary.failure else "",
        "error": storable(summary.failure.error) if summary.failure else "",
        "failure": storable(summary.failure.kind) if summary.failure else "",
    }
    update = f"UPDATE turn_summaries SET {', '.join(f'{name} = ?' for name in values)} WHERE number = ?"
    return [
        *attachments.statements(store.database.read, store.key(stale.conversation)),
        (update, (*values.values(), stale.number)),
        ("DELETE FROM turn_labels WHERE summary = ?", (stale.number,)),
        *((_ADD_LABEL, (*each, stale.number)) for each in dict.fromkeys(labels)),
    ]


def _labels(stale: StaleTurn, turn: Turn, summary: Summary) -> Iterator[Label]:
    if stale.origin != "case" and stale.turn >= stale.first_own_turn:
        yield COUNTED
    given = {
        "project": [stale.project],
        "graph": [summary.graph],
        "outcome": [summary.outcome],
        "origin": [stale.origin],
        "failure": [summary.failure.kind] if summary.failure else [],
        "node": list(summary.nodes),
        "edge": [edge_value(*edge) for edge in summary.edges],
        "tool": [call.name for step in turn.steps.values() for call in step.tool_calls],
        "thread": [run.thread for run in turn.labels],
        "user": [run.user for run in turn.labels],
        "tag": [tag for run in turn.labels for tag in run.tags],
        "metadata": _metadata(turn)[:MOST_METADATA],
    }
    yield from (label(field, value) for field, values in given.items() for value in values if value)


def _metadata(turn: Turn) -> list[str]:
    entries = {name: value for run in turn.labels for name, value in (run.metadata | run.configurable).items()}
    return [f"{name}={as_text(value)}" for name, value in entries.items() if not isinstance(value, dict | list)]


def _path(project: str, turn: Turn, summary: Summary, attachments: NewAttachments) -> bytes:
    """The nodes and edges that the turn reached. Most turns share theirs with many, so it is stored once, by hash."""
    shape = attachments.add(turn.trail.shape.model_dump_json().encode())
    path = {"project": project, "graph": summary.graph, "shape": shape}
    return json.dumps(path | {"nodes": sorted(summary.nodes), "edges": sorted(summary.edges)}).encode()


def _figures(summary: Summary) -> bytes:
    """Each node's totals and then each edge's count, in the order of the path, as 32-bit floats."""
    figures = [figure for node in sorted(summary.nodes) for figure in astuple(summary.nodes[node])]
    figures += [summary.edges[edge] for edge in sorted(summary.edges)]
    return struct.pack(f"<{len(figures)}f", *figures)
