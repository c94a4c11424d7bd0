"""Moves the files in which format 1 kept a graph's checkpoints and memories into the database, once.

A file that has been copied goes to the folder `format-1/`, as a backup. One that belongs to another database stays.
"""

import json
import sqlite3
import sys
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path

from glassloop.store.conversations import LOCAL_OWNER
from glassloop.store.database import Database, StoreError
from glassloop.store.graph_checkpoints import GraphCheckpoints
from glassloop.store.graph_memories import GraphMemories, label_of
from glassloop.store.sqlite_files import read_only

from .protocol import DEFAULT_SERIALIZER

BACKUP = "format-1"
LOCK_WAIT = 600  # seconds, for another process that is moving them


class DamagedThreadFile(StoreError):
    def __init__(self, file: Path) -> None:
        super().__init__(
            f"The checkpoints in {file} are damaged or cut short, so their conversation goes on from its messages "
            "alone. The file was left as it is. Restore it from a backup and restart, or delete it."
        )


def move_into(database: Database, home: Path) -> None:
    if not any(_files_of(database, home)):
        return
    if not (release := database.lock(BACKUP, LOCK_WAIT)):
        raise StoreError(f"Another Glassloop is still upgrading the files in {home}. Try again when it has finished.")
    try:
        for file, copy in list(_files_of(database, home)):
            try:
                copy()
                (backup := home / BACKUP / file.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
                file.replace(backup)
            except (DamagedThreadFile, OSError) as error:  # which must not lock the user out of the rest
                print(f"glassloop: {error}", file=sys.stderr)
    finally:
        release()


def _files_of(database: Database, home: Path) -> Iterator[tuple[Path, Callable[[], None]]]:
    """Those of this database's conversations and people, each with the function that copies it."""
    for file in (home / "threads").glob("*.db"):
        if database.read("SELECT 1 FROM conversations WHERE key = ?", file.stem):
            yield file, partial(_copy_thread, file, GraphCheckpoints(database, file.stem))
    if journals := list((home / "memories").rglob("*.jsonl")):
        people = {label_of(owner) for (owner,) in database.read("SELECT DISTINCT owner FROM conversations")}
        for file in journals:
            person = label_of(LOCAL_OWNER) if file.parent == home / "memories" else file.parent.name
            if person in people:
                yield file, partial(_copy_memories, file, GraphMemories(database, (person, file.stem)))


def _copy_thread(file: Path, checkpoints: GraphCheckpoints) -> None:
    if checkpoints.has_started():
        return
    try:
        with read_only(file) as old:
            if old.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise DamagedThreadFile(file)
            _copy_checkpoints(old, checkpoints)
            _copy_writes(old, checkpoints)
            checkpoints.mark_starts(old.execute("SELECT * FROM starts"))  # last, as it says that the copy is whole
    except (sqlite3.DatabaseError, ValueError, LookupError) as error:
        raise DamagedThreadFile(file) from error


def _copy_memories(journal: Path, memories: GraphMemories) -> None:
    """What the database has under a key is newer. Format 2 noted under "adopted" each journal that it had copied."""
    if GraphMemories(memories.database, (memories.root[0], "adopted")).get((), journal.name):
        return
    latest = {}
    for line in journal.read_bytes().splitlines():
        with suppress(ValueError):  # a kill may have cut a line short
            namespace, key, value, index, *_ = json.loads(line)
            latest[tuple(namespace), key] = None if value is None else {"json": json.dumps(value), "index": index}
    for (namespace, key), entry in latest.items():
        if entry and not memories.get(namespace, key):
            memories.put(namespace, key, entry)


def _copy_checkpoints(old: sqlite3.Connection, checkpoints: GraphCheckpoints) -> None:
    from glassloop.store.serializer import Serializer

    parts = {part: (kind, body) for part, kind, body in old.execute("SELECT id, type, body FROM parts")}
    for ns, parent, kind, body, channels in old.execute("SELECT ns, parent, type, body, channels FROM checkpoints"):
        checkpoint, metadata = Serializer().loads_typed((kind, body))
        checkpoint["channel_values"] = {
            name: _value(*parts[kept]) if isinstance(kept, int) else _list_of([parts[part] for part in kept])
            for name, kept in json.loads(channels).items()
        }
        checkpoints.put(ns, parent, checkpoint, metadata)


def _copy_writes(old: sqlite3.Connection, checkpoints: GraphCheckpoints) -> None:
    sql = """SELECT ns, checkpoint, task, path, min(place, 0), moment, channel, type, body FROM writes
             ORDER BY ns, checkpoint, task, place"""
    for (ns, checkpoint, task, path, _), group in groupby(old.execute(sql), lambda row: row[:5]):
        rows = [row[5:] for row in group]
        writes = [(channel, _value(kind, body)) for _, channel, kind, body in rows]
        checkpoints.put_writes(ns, checkpoint, task, path, rows[0][0], writes)


def _value(kind: str, body: bytes) -> str:
    return f"{DEFAULT_SERIALIZER}{kind}:{b64encode(body).decode()}"


def _list_of(items: list[tuple[str, bytes]]) -> str:
    """Format 1 serialized a list item by item. In MessagePack, a list is its length and then its items."""
    packed = [b"\xdd", len(items).to_bytes(4)]
    for kind, body in items:
        packed += {"msgpack": [body], "null": [b"\xc0"]}.get(kind) or [b"\xc6", len(body).to_bytes(4), body]
    return _value("msgpack", b"".join(packed))
