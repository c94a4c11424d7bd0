"""Makes a new database's tables, or brings an older one up to date. The caller holds one transaction around it."""

import json
from contextlib import suppress

from . import search
from .attachments import NewAttachments
from .conversations import UNLISTED, outcome_after
from .database import Read, Statement
from .event_rows import packed
from .schema import CONVERSATION_COLUMNS_SINCE_2, TABLES_SINCE_1, TABLES_SINCE_2, TABLES_SINCE_3, Dialect


def create_tables(run: Read, dialect: Dialect) -> None:
    for sql in (*TABLES_SINCE_1, *TABLES_SINCE_2, *dialect.search_tables, *TABLES_SINCE_3, *dialect.summary_tables):
        run(sql)


def migrate(run: Read, dialect: Dialect, version: int) -> None:
    """`version` is the format that the database has now."""
    for upgrade in (_from_1_to_2, _from_2_to_3)[version - 1 :]:
        upgrade(run, dialect)


def _from_2_to_3(run: Read, dialect: Dialect) -> None:
    """Events stay as they are: format 3 only adds kinds of event, and fields that have defaults."""
    for sql in (*TABLES_SINCE_3, *dialect.summary_tables):
        run(sql)
    # Each turn's summary starts stale, and is made when it is first needed.
    run(
        """INSERT INTO turn_summaries (conversation, turn, owner)
           SELECT key, turn, owner FROM conversations JOIN events ON conversation = key
           WHERE seq = 0 AND origin != 'side' ORDER BY created, turn"""
    )
    for key, *about in run("SELECT key, project, command FROM conversations WHERE origin = 'watched' ORDER BY updated"):
        for sql, parameters in search.add_words(run, key, search.words_of(" ".join(about))):
            run(sql, *parameters)


def _from_1_to_2(run: Read, dialect: Dialect) -> None:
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
