"""One person's conversations. Every row is found by a key made from the owner, so no other's can be reached."""

import hashlib
import json
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.log.delta import patch
from glassloop.log.events import Event, RequestSent, StateChanged, parse_event
from glassloop.log.to_json import valid_text
from glassloop.log.turn import Turn
from glassloop.log.words import shorten

from .database import Database, Release, Statement, StoreError

LOCAL_OWNER = ""  # whoever uses a Glassloop that has no sign-in
UNLISTED = "\t"  # starts the id of a conversation that is in no list; nobody can type one
LAST = 2**31 - 1
LONGEST_ID = 1000


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    updated: float = 0
    parent: str = ""  # the conversation that this one was forked from
    parent_turn: int = 0


def new_id() -> str:
    return secrets.token_hex(6)


def checked_id(name: str) -> str:
    if not 0 < len(name) <= LONGEST_ID or "\0" in name or valid_text(name) != name or name.startswith(UNLISTED):
        raise UsageError(
            f"A conversation's name must be text of 1 to {LONGEST_ID} characters, with no tab first. Choose another."
        )
    return name


def folder_of(owner: str, shared: Path) -> Path:
    """Where one person's files go."""
    return shared / hashlib.sha256(owner.encode()).hexdigest()[:16] if owner != LOCAL_OWNER else shared


class Store:
    def __init__(self, database: Database, owner: str = LOCAL_OWNER) -> None:
        self.database, self.owner = database, owner

    def key(self, conversation: str) -> str:
        return hashlib.sha256(json.dumps([self.owner, conversation]).encode()).hexdigest()[:32]

    def newest(self, limit: int) -> list[Conversation]:
        sql = f"{_SELECT} WHERE owner = ? AND id NOT LIKE ? ORDER BY updated DESC LIMIT ?"
        return [Conversation(*row) for row in self.database.read(sql, self.owner, f"{UNLISTED}%", limit)]

    def find(self, conversation: str) -> Conversation | None:
        rows = self.database.read(f"{_SELECT} WHERE key = ?", self.key(conversation))
        return Conversation(*rows[0]) if rows else None

    def create(self, conversation: Conversation, turns: Sequence[Sequence[Event]]) -> None:
        """A whole conversation at once: a fork or an import."""
        rows = [row for number, events in enumerate(turns) for row in self._rows(conversation.id, number, 0, events)]
        self.database.write(self._touch(conversation), *rows)

    def rename(self, conversation: str, title: str) -> None:
        sql = "UPDATE conversations SET title = ? WHERE key = ?"
        self.database.write((sql, (_as_title(title), self.key(conversation))))

    def delete(self, conversation: str) -> None:
        key = (self.key(conversation),)
        self.database.write(
            ("DELETE FROM events WHERE conversation = ?", key),
            ("DELETE FROM commands WHERE conversation = ?", key),
            ("DELETE FROM conversations WHERE key = ?", key),
        )

    def begin(self, conversation: str, title: str, turn: int, events: Sequence[Event]) -> None:
        """A turn's first events. The conversation is made, with this title, if it is new."""
        self.database.write(self._touch(Conversation(conversation, title)), *self._rows(conversation, turn, 0, events))

    def append(self, conversation: str, turn: int, seq: int, *events: Event) -> None:
        self.database.write(*self._rows(conversation, turn, seq, events))

    def turn_count(self, conversation: str) -> int:
        [(last,)] = self.database.read("SELECT max(turn) FROM events WHERE conversation = ?", self.key(conversation))
        return 0 if last is None else int(last) + 1

    def turns(self, conversation: str, first: int = 0, last: int = LAST) -> list[Turn]:
        sql = "SELECT turn, body FROM events WHERE conversation = ? AND turn BETWEEN ? AND ? ORDER BY turn, seq"
        rows = self.database.read(sql, self.key(conversation), first, last)
        with _undamaged():
            return [Turn(turn, _parsed(body for _, body in group)) for turn, group in groupby(rows, lambda r: r[0])]

    def last_turn(self, conversation: str) -> Turn | None:
        turns = self.turns(conversation, first=self.turn_count(conversation) - 1)
        return turns[-1] if turns else None

    def events(self, conversation: str, turn: int, since: int) -> list[Event]:
        sql = "SELECT body FROM events WHERE conversation = ? AND turn = ? AND seq >= ? ORDER BY seq"
        return _parsed(body for (body,) in self.database.read(sql, self.key(conversation), turn, since))

    def before(self, conversation: str, turn: int = LAST) -> tuple[list[str], list[str]]:
        """The lines of the state, and the pieces of the last request, as they stood before the turn."""
        sql = """SELECT body FROM events WHERE conversation = ? AND turn < ?
                 AND kind IN ('state_changed', 'request_sent') ORDER BY turn, seq"""
        state: list[str] = []
        request: list[str] = []
        for event in _parsed(body for (body,) in self.database.read(sql, self.key(conversation), turn)):
            if isinstance(event, RequestSent):
                request = patch(request, event.delta)
            elif isinstance(event, StateChanged) and not event.inside:
                state = patch(state, event.delta)
        return state, request

    def lock(self, conversation: str, wait: float = 0) -> Release | None:
        return self.database.lock(self.key(conversation), wait)

    def post_command(self, conversation: str, turn: int, command: str) -> None:
        """For a turn that another process runs."""
        sql = "INSERT INTO commands VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self.database.write((sql, (self.key(conversation), f"{time.time_ns()}{new_id()}", turn, command)))

    def take_commands(self, conversation: str, turn: int) -> list[str]:
        key = self.key(conversation)
        sql = "SELECT id, turn, body FROM commands WHERE conversation = ? AND turn <= ? ORDER BY id"
        if rows := self.database.read(sql, key, turn):
            sql = "DELETE FROM commands WHERE conversation = ? AND id = ?"
            self.database.write(*((sql, (key, command)) for command, _, _ in rows))
        return [body for _, number, body in rows if number == turn]

    def _touch(self, c: Conversation) -> Statement:
        sql = """INSERT INTO conversations VALUES (?, ?, ?, ?, ?, ?, ?)
                 ON CONFLICT (key) DO UPDATE SET updated = excluded.updated"""
        title = _as_title(c.title)
        return sql, (self.key(c.id), self.owner, c.id, title, c.updated or time.time(), c.parent, c.parent_turn)

    def _rows(self, conversation: str, turn: int, first: int, events: Sequence[Event]) -> list[Statement]:
        key = self.key(conversation)
        return [(ADD_EVENT, (key, turn, seq, e.kind, e.model_dump_json())) for seq, e in enumerate(events, first)]


# The same event again changes nothing. Another in its place breaks NOT NULL, which stops a copy that lost its lock.
ADD_EVENT = """INSERT INTO events VALUES (?, ?, ?, ?, ?) ON CONFLICT (conversation, turn, seq)
               DO UPDATE SET body = CASE WHEN events.body = excluded.body THEN events.body END"""
_SELECT = "SELECT id, title, updated, parent, parent_turn FROM conversations"


def _as_title(text: str) -> str:
    return shorten(valid_text(text).replace("\0", " "), 80) or "Untitled"


def _parsed(bodies: Iterable[str]) -> list[Event]:
    with _undamaged():
        return [parse_event(body) for body in bodies]


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise StoreError(
            "This conversation's record is damaged, and was left as it is. "
            "Restore the database from a backup, or start a new conversation."
        ) from error
