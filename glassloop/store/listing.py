"""Lists and searches one person's conversations, in a time that does not grow with how many there are."""

from dataclasses import dataclass
from typing import Any

from glassloop.log.to_json import to_json

from . import search
from .conversations import COLUMNS, LAST, Conversation, Origin, Store
from .run_filter import RunFilter, labels_among, matches

OUTCOMES = ("answered", "failed", "stopped", "interrupted", "limit", "declined", "diverged", "waiting", "running")

# The versions of one chat are one entry in a list: the one that was used last.
LATEST_VERSION = """(version_of = '' OR NOT EXISTS (SELECT 1 FROM conversations AS other
    WHERE other.owner = conversations.owner AND other.updated > conversations.updated
    AND other.version_of = conversations.version_of))"""


@dataclass(frozen=True)
class Filter:
    text: str = ""  # words that must all be there; `tool:`, `node:` or `error:` before one says where
    # The text may also have `finding:KIND` and `mark:good`, which need the summaries to be up to date.
    origins: tuple[Origin, ...] = ("chat", "watched")
    project: str = ""
    outcome: str = ""  # of the last turn
    since: float = 0
    before: float = 0
    graphs: tuple[str, ...] = ()  # the project's own. An old or imported chat has no project, and is known by these.


def listed(store: Store, wanted: Filter, limit: int) -> list[Conversation]:
    """The newest first."""
    return of_each_origin(store, wanted, limit)[:limit]


def of_each_origin(store: Store, wanted: Filter, limit: int) -> list[Conversation]:
    """The newest first, and up to `limit` of each origin."""
    _, words = labels_among(wanted.text)
    found = _searched(store, wanted, words, limit) if words else _newest(store, wanted, limit)
    return sorted(found, key=lambda conversation: conversation.updated, reverse=True)


def every(store: Store, wanted: Filter) -> list[Conversation]:
    return listed(store, wanted, LAST)


def projects(store: Store) -> list[str]:
    """Of the watched runs. Each is one look-up in the index, where DISTINCT would read every run."""
    sql = "SELECT min(project) FROM conversations WHERE owner = ? AND origin = 'watched' AND project > ?"
    names = [""]
    while name := store.database.read(sql, store.owner, names[-1])[0][0]:
        names.append(name)
    return names[1:]


def _newest(store: Store, wanted: Filter, limit: int) -> list[Conversation]:
    where, values = _conditions(store, wanted)
    sql = f"""SELECT {COLUMNS} FROM conversations WHERE origin = ? AND {where} AND {LATEST_VERSION}
              ORDER BY updated DESC LIMIT ?"""
    # One query for each origin, as each can then read its index in order and stop at the limit.
    return [Conversation(*row) for origin in wanted.origins for row in store.database.read(sql, origin, *values, limit)]


def _searched(store: Store, wanted: Filter, words: str, limit: int) -> list[Conversation]:
    dialect, (where, values) = store.database.dialect, _conditions(store, wanted)
    # Only if no conversation has all the words whole are they taken as the starts of words.
    for form, tables in ((dialect.word, dialect.matches), (dialect.prefix, dialect.rare_matches)):
        sql = f"SELECT {COLUMNS} {tables} AND origin = ? AND {where} ORDER BY {dialect.newest_match_first} LIMIT ?"
        found = [
            conversation
            for origin in wanted.origins
            if (query := search.query(words, origin, form, dialect))
            for conversation in _one_for_each_chat(store, sql, [query, origin, *values], limit)
        ]
        if found:
            return found
    return []


def _one_for_each_chat(store: Store, sql: str, values: list[Any], limit: int) -> list[Conversation]:
    """Of the versions that match, the first stands for its chat. The query's last value is its limit."""
    most_rows = limit
    while True:
        rows = store.database.read(sql, *values, most_rows)
        chats: dict[str, Conversation] = {}
        for row in rows:
            conversation = Conversation(*row)
            chats.setdefault(conversation.chat, conversation)
        if len(chats) >= limit or len(rows) < most_rows:
            return list(chats.values())[:limit]
        most_rows *= 4


def _conditions(store: Store, wanted: Filter) -> tuple[str, list[Any]]:
    possible = {
        "project = ?": "" if wanted.graphs else wanted.project,
        "outcome = ?": wanted.outcome,
        "updated >= ?": wanted.since,
        "updated < ?": wanted.before,
    }
    conditions = {"owner = ?": store.owner} | {condition: value for condition, value in possible.items() if value}
    where, values = " AND ".join(conditions), list(conditions.values())
    if wanted.graphs:
        began_with = " OR ".join(["body LIKE ?"] * len(wanted.graphs))
        where += f""" AND (project = ? OR (project = '' AND EXISTS (
            SELECT 1 FROM events WHERE events.conversation = key AND turn = 0 AND seq = 0 AND ({began_with}))))"""
        values += [wanted.project, *(f'%"graph":{to_json(name)}%' for name in wanted.graphs)]
    for label in labels_among(wanted.text)[0]:  # each may be on another of the conversation's turns
        turns = matches(store, RunFilter((label,), copies_too=True))
        where, values = f"{where} AND key IN (SELECT turns.conversation {turns.sql})", values + turns.values
    return where, values
