"""Brings a database from format 1 to format 2. The caller holds one transaction around all of it."""

import json
from contextlib import suppress

from . import search
from .attachments import NewAttachments
from .conversations import UNLISTED, outcome_after
from .database import Read, Statement
from .event_rows import packed
from .schema import CONVERSATION_COLUMNS_SINCE_2, TABLES_SINCE_2, Dialect


def migrate(run: Read, dialect: Dialect) -> None:
    for column in CONVERSATION_COLUMNS_SINCE_2:
        run(f"ALTER TABLE conversations ADD COLUMN {column}")
    run("DROP INDEX conversations_by_owner")
    run("UPDATE conversations SET created = updated")
    run("UPDATE conversations SET origin = 'side' WHERE id LIKE ?", f"{UNLISTED}%")
    for sql in (*TABLES_SINCE_2, *dialect.search_tables):
        run(sql)
    for key, title in run("SELECT key, title FROM conversations ORDER BY updated"):
        for sql, parameters in _changes_to(run, key, title):
            run(sql, *parameters)


def _changes_to(read: Read, key: str, title: str) -> list[Statement]:
    new, words, outcome = NewAttachments(), search.words_of(title), ""
    changes: list[Statement] = []
    for turn, seq, event in read("SELECT turn, seq, body FROM events WHERE conversation = ? ORDER BY turn, seq", key):
        if (body := packed(event, new)) != event:
            sql = "UPDATE events SET body = ? WHERE conversation = ? AND turn = ? AND seq = ?"
            changes.append((sql, (body, key, turn, seq)))
        with suppress(ValueError, LookupError, TypeError):  # a damaged event must not lock the user out of the rest
            fields = json.loads(event)
            outcome = outcome_after(fields["kind"], fields.get("outcome", "")) or outcome
            words += search.words_in([event])
    return [
        *new.statements(read, key),
        *changes,
        *search.add_words(read, key, words),
        ("UPDATE conversations SET outcome = ? WHERE key = ?", (outcome, key)),
    ]
