"""A person's verdict on an answer: good or bad, with a note."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from glassloop.config.frozen import Frozen
from glassloop.config.keys import hide_keys
from glassloop.log.to_json import valid_text

from . import search
from .conversations import OUTDATE_SUMMARY, Store
from .database import Statement

LONGEST_NOTE = 2000
Verdict = Literal["good", "bad"]

_SAVE = """INSERT INTO marks SELECT key, ?, ?, ? FROM conversations WHERE key = ?
           ON CONFLICT (conversation, turn) DO UPDATE SET verdict = excluded.verdict, note = excluded.note"""


class Mark(Frozen):
    turn: int = Field(ge=0)
    verdict: Verdict
    note: str = Field(default="", max_length=LONGEST_NOTE)


def marks_of(store: Store, conversation: str) -> dict[int, Mark]:
    sql = "SELECT turn, verdict, note FROM marks WHERE conversation = ? ORDER BY turn"
    rows = store.database.read(sql, store.key(conversation))
    return {turn: Mark(turn=turn, verdict=verdict, note=note[:LONGEST_NOTE]) for turn, verdict, note in rows}


def save_marks(store: Store, conversation: str, marks: Sequence[Mark]) -> None:
    key = store.key(conversation)
    statements: list[Statement] = []
    for mark in marks:
        note = hide_keys(valid_text(mark.note)).replace("\0", " ").strip()
        statements += [(_SAVE, (mark.turn, mark.verdict, note, key)), (OUTDATE_SUMMARY, (mark.turn, key))]
    words = search.words_of(hide_keys(" ".join(mark.note for mark in marks)))
    if words:
        statements += search.add_words(store.database.read, key, words)
    if statements:
        store.write(conversation, *statements)


def remove_mark(store: Store, conversation: str, turn: int) -> None:
    key = store.key(conversation)
    remove = "DELETE FROM marks WHERE conversation = ? AND turn = ?"
    store.write(conversation, (remove, (key, turn)), (OUTDATE_SUMMARY, (turn, key)))
