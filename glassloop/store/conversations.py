"""One person's conversations. Every row is found by a key made from the owner, so no other's can be reached."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field, fields, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from glassloop.config.errors import UsageError
from glassloop.log.events import Event, RunLabelled, parse_event
from glassloop.log.to_json import valid_text
from glassloop.log.turn import Turn

from . import attachments, search
from .attachments import NewAttachments
from .change_listener import UNKNOWN
from .database import Database, Statement, StoreError, Unlock
from .event_rows import ADD_EVENT, packed, unpacked
from .latest_state import fold
from .titles import as_title, title_for

Origin = Literal["chat", "watched", "case", "side"]  # the last two, of an evaluation or a comparison, are in no list

LOCAL_OWNER = ""  # whoever uses a Glassloop that has no sign-in
UNLISTED = "\t"  # starts an id that nobody can type, such as that of a comparison's side
CHAT_SETTINGS = "chat:"  # with a key, it names the preference that holds one chat's own settings
LAST = 2**31 - 1
LONGEST_ID = 1000


class DamagedRecord(StoreError):
    """Stored events that cannot be read."""


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    updated: float = 0
    parent: str = ""  # the conversation that this one was forked from
    parent_turn: int = 0
    origin: Origin = "chat"
    project: str = ""  # of a watched run
    command: str = ""  # the command that started a watched run
    version_of: str = ""  # the first version's id, if editing a message or regenerating has made several
    outcome: str = field(default="", compare=False)  # of the last turn, or running, or waiting; the store sets it
    labels: str = field(default="", compare=False)  # its latest `RunLabelled` as JSON; the store sets it

    @property
    def chat(self) -> str:
        """The id that all its versions share."""
        return self.version_of or self.id

    @property
    def latest_run(self) -> RunLabelled:
        return RunLabelled.model_validate_json(self.labels or "{}")


COLUMNS = ", ".join(column.name for column in fields(Conversation))

# Takes a turn's number and the conversation's key. `summaries` then makes that turn's summary again.
OUTDATE_SUMMARY = """INSERT INTO turn_summaries (conversation, turn, owner)
    SELECT key, ?, owner FROM conversations WHERE key = ? AND origin != 'side'
    ON CONFLICT (conversation, turn) DO UPDATE SET stale = turn_summaries.stale + 1"""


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


def outcome_after(kind: str, ending: str) -> str:
    """A conversation's outcome after an event of this kind, or nothing if that does not change it."""
    return {"turn_started": "running", "turn_resumed": "running", "turn_paused": "waiting", "turn_ended": ending}.get(
        kind, ""
    )


class Store:
    def __init__(self, database: Database, owner: str = LOCAL_OWNER, for_visitor: bool = False) -> None:
        self.database, self.owner = database, owner
        self.for_visitor = for_visitor  # of a shared server, who is not shown what its graphs sent to other services

    def key(self, conversation: str) -> str:
        return hashlib.sha256(json.dumps([self.owner, conversation]).encode()).hexdigest()[:32]

    def newest(self, limit: int) -> list[Conversation]:
        """Of the chats. `listing` has filters and search."""
        return self._select("owner = ? AND origin = 'chat' ORDER BY updated DESC LIMIT ?", self.owner, limit)

    def find(self, conversation: str) -> Conversation | None:
        return next(iter(self._select("key = ?", self.key(conversation))), None)

    def versions(self, conversation: Conversation) -> list[Conversation]:
        """All the versions of this chat, in the order in which they were made."""
        if not conversation.version_of:
            return [conversation]
        return self._select("owner = ? AND version_of = ? ORDER BY created", self.owner, conversation.version_of)

    def forks_of(self, conversation: str) -> list[Conversation]:
        return self._select("owner = ? AND parent = ? ORDER BY created", self.owner, conversation)

    def family(self, conversation: str) -> list[Conversation]:
        """All that are linked to this one as versions or forks, itself included. A parent comes before its forks."""
        root, passed = conversation, {conversation}
        while (found := self.find(root)) and found.parent and found.parent not in passed:
            passed.add(root := found.parent)  # which may have been deleted, and still links its forks
        family = {root: found} if found else {}
        waiting = [root]
        while waiting:
            forks = {fork.id: fork for fork in self.forks_of(waiting.pop()) if fork.id not in family}
            family |= forks
            waiting += forks
        return list(family.values())

    def create(self, conversation: Conversation, turns: Sequence[Sequence[Event]]) -> None:
        """A whole conversation at once, such as a fork or an import. With no turns, it only says what will follow."""
        events = [(turn, seq, event) for turn, listed in enumerate(turns) for seq, event in enumerate(listed)]
        first = [self._touch(conversation)]
        if original := conversation.version_of:
            first.append(("UPDATE conversations SET version_of = ? WHERE key = ?", (original, self.key(original))))
            first.append(self._naming(original, conversation.title))
        self.write(conversation.id, *first, *self._adding(conversation.id, events, search.words_of(conversation.title)))

    def rename(self, conversation: str, title: str) -> None:
        """With all its versions."""
        if found := self.find(conversation):
            words = search.add_words(self.database.read, self.key(conversation), search.words_of(as_title(title)))
            self.write(conversation, self._naming(found.chat, title), *words)

    def delete(self, *conversations: str) -> None:
        """Up to a few hundred at a time."""
        keys, marks = [*map(self.key, conversations)], ", ".join("?" * len(conversations))
        tables = ("events", "commands", "search", "step_starts")
        self.write(
            conversations[0] if len(conversations) == 1 else UNKNOWN,
            *((sql, ()) for sql in self.database.dialect.before_deleting),
            *((f"DELETE FROM {table} WHERE conversation IN ({marks})", keys) for table in tables),
            *attachments.release(self.database.read, keys),
            (
                f"DELETE FROM preferences WHERE owner = ? AND name IN ({marks})",
                (self.owner, *(CHAT_SETTINGS + key for key in keys)),
            ),
            (f"DELETE FROM conversations WHERE key IN ({marks})", keys),
        )

    def begin(self, conversation: str, title: str, turn: int, events: Sequence[Event], **about: Any) -> None:
        """A turn's first events. If the conversation is new, it is made with this title and these other fields."""
        new = Conversation(conversation, title_for(title), **about)
        numbered, words = [(turn, *each) for each in enumerate(events)], search.words_of(f"{new.project} {new.command}")
        self.write(conversation, self._touch(new), *self._adding(conversation, numbered, words))

    def append(self, conversation: str, turn: int, seq: int, *events: Event) -> None:
        earlier: list[str] = []
        if any(event.kind in ("turn_paused", "turn_ended") for event in events):  # its words are indexed only now
            kinds = ", ".join(f"'{kind}'" for kind in search.SEARCHED)
            with _undamaged():
                earlier += search.words_in(self._bodies(conversation, f"turn = ? AND kind IN ({kinds})", turn))
        numbered = [(turn, *each) for each in enumerate(events, seq)]
        self.write(conversation, *self._adding(conversation, numbered, earlier))

    def write(self, conversation: str, *statements: Statement) -> None:
        """Tells the listeners of `on_change` that it was this conversation which changed."""
        self.database.write(*statements)
        self.database.announce(json.dumps([self.owner, conversation], ensure_ascii=False))

    def on_change(self, listener: Callable[[str], None]) -> Callable[[], None]:
        """Calls the listener with the id of each conversation that any process writes, or with "" if that is unknown.

        Gives the function that ends it.
        """

        def hear(change: str) -> None:
            owner, conversation = (self.owner, UNKNOWN) if change == UNKNOWN else json.loads(change)
            if owner == self.owner:
                listener(conversation)

        return self.database.changes.listen(hear)

    def turn_count(self, conversation: str) -> int:
        [(last,)] = self.database.read("SELECT max(turn) FROM events WHERE conversation = ?", self.key(conversation))
        return 0 if last is None else int(last) + 1

    def turns(self, conversation: str, first: int = 0, last: int = LAST) -> list[Turn]:
        sql = "SELECT turn, body FROM events WHERE conversation = ? AND turn BETWEEN ? AND ? ORDER BY turn, seq"
        rows = self.database.read(sql, self.key(conversation), first, last)
        with _undamaged():
            events = map(parse_event, unpacked(self.database.read, [body for _, body in rows]))
            return [Turn(turn, [next(events) for _ in group]) for turn, group in groupby(rows, lambda row: row[0])]

    def turns_with_calls(self, conversation: str, first: int) -> list[Turn]:
        """Leaves out the turns that were answered with no tool call and no pause, and any that is damaged."""
        sql = """SELECT DISTINCT turn FROM events WHERE conversation = ? AND turn >= ? AND (
                 kind IN ('tool_started', 'turn_paused') OR (kind = 'turn_ended' AND body NOT LIKE ?)) ORDER BY turn"""
        numbers = self.database.read(sql, self.key(conversation), first, '%"outcome":"answered"%')
        found: list[Turn] = []
        for (number,) in numbers:
            with suppress(DamagedRecord):  # or one damaged fork would break every chat of its family
                found += self.turns(conversation, number, number)
        return found

    def last_turn(self, conversation: str) -> Turn | None:
        turns = self.turns(conversation, first=self.turn_count(conversation) - 1)
        return turns[-1] if turns else None

    def events(self, conversation: str, turn: int, since: int) -> list[Event]:
        return self._events(conversation, "turn = ? AND seq >= ?", turn, since)

    def has_event(self, conversation: str, kind: str) -> bool:
        sql = "SELECT 1 FROM events WHERE conversation = ? AND kind = ? LIMIT 1"
        return bool(self.database.read(sql, self.key(conversation), kind))

    def before(self, conversation: str, turn: int = LAST) -> tuple[list[str], list[str]]:
        """The lines of the state, and the pieces of the last request, as they stood before the turn."""

        def read(first: int, end: int) -> list[Event]:
            where = "turn >= ? AND turn < ? AND kind IN ('state_changed', 'request_sent')"
            return self._events(conversation, where, first, end)

        def start_of(number: int) -> str:
            return "".join(self._bodies(conversation, "turn = ? AND seq = 0", number))

        with _undamaged():
            folded = fold(self.key(conversation), min(turn, self.turn_count(conversation)), read, start_of)
        return folded.state, folded.request

    def lock(self, conversation: str, wait: float = 0) -> Unlock | None:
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

    def _select(self, where: str, *values: Any) -> list[Conversation]:
        rows = self.database.read(f"SELECT {COLUMNS} FROM conversations WHERE {where}", *values)
        return [Conversation(*row) for row in rows]

    def _events(self, conversation: str, where: str, *values: Any) -> list[Event]:
        with _undamaged():
            return [*map(parse_event, self._bodies(conversation, where, *values))]

    def _bodies(self, conversation: str, where: str, *values: Any) -> list[str]:
        sql = f"SELECT body FROM events WHERE conversation = ? AND {where} ORDER BY turn, seq"
        rows = self.database.read(sql, self.key(conversation), *values)
        return unpacked(self.database.read, [body for (body,) in rows])

    def _naming(self, chat: str, title: str) -> Statement:
        sql = "UPDATE conversations SET title = ? WHERE key = ? OR (owner = ? AND version_of = ?)"
        return sql, (as_title(title), self.key(chat), self.owner, chat)

    def _touch(self, given: Conversation) -> Statement:
        stored = replace(
            given,
            title=as_title(given.title),
            updated=given.updated or time.time(),
            origin="side" if given.id.startswith(UNLISTED) else given.origin,
            project=as_title(given.project) if given.project else "",
            command=valid_text(given.command),
        )
        values = (self.key(given.id), self.owner, stored.updated, *astuple(stored))
        sql = f"""INSERT INTO conversations (key, owner, created, {COLUMNS}) VALUES ({", ".join("?" * len(values))})
                  ON CONFLICT (key) DO UPDATE SET updated = excluded.updated"""
        return sql, values

    def _adding(
        self, conversation: str, events: Sequence[tuple[int, int, Event]], words: Sequence[str] = ()
    ) -> list[Statement]:
        """What stores these events, each with its turn and place, and keeps all that follows from them up to date."""
        key, read, new = self.key(conversation), self.database.read, NewAttachments()
        texts = [event.model_dump_json() for _, _, event in events]
        statements: list[Statement] = [
            (ADD_EVENT, (key, turn, seq, event.kind, packed(text, new)))
            for (turn, seq, event), text in zip(events, texts, strict=True)
        ]
        labels = [text for (_, _, event), text in zip(events, texts, strict=True) if isinstance(event, RunLabelled)]
        if labels:
            statements.append(("UPDATE conversations SET labels = ? WHERE key = ?", (labels[-1], key)))
        outcomes = [outcome_after(event.kind, getattr(event, "outcome", "")) for _, _, event in events]
        if outcome := next(filter(None, reversed(outcomes)), ""):
            statements.append(("UPDATE conversations SET outcome = ? WHERE key = ?", (outcome, key)))
            changed = {turn for (turn, _, _), after in zip(events, outcomes, strict=True) if after}
            statements += [(OUTDATE_SUMMARY, (turn, key)) for turn in sorted(changed)]
            statements += search.add_words(read, key, [*words, *search.words_in(texts)])
        return [*new.statements(read, key), *statements]


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise DamagedRecord(
            "This conversation's record is damaged, and was left as it is. "
            "Restore the database from a backup, or start a new conversation."
        ) from error
