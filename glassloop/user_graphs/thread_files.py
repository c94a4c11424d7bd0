"""The files in `threads/` and `memories/`. In format 1 a user's graph kept its checkpoints and memories there.

They are copied into the database when they are first needed, and stay, since they belong with that format's backup.
"""

import hashlib
import json
import sqlite3
from base64 import b64encode
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from uuid import UUID

from glassloop.store.database import StoreError
from glassloop.store.graph_checkpoints import GraphCheckpoints
from glassloop.store.graph_memories import GraphMemories
from glassloop.store.sqlite_files import read_only

from .protocol import DEFAULT_SERIALIZER


def id_of(key: str) -> str:
    """A UUID, as an Agent Server's thread ids are."""
    return str(UUID(bytes=hashlib.sha256(key.encode()).digest()[:16], version=4))


def file_of(home: Path, key: str) -> Path:
    return home / "threads" / f"{key}.db"


def delete(home: Path, key: str) -> None:
    for file in (home / "threads").glob(f"{key}.*"):
        file.unlink(missing_ok=True)


def adopt_thread(file: Path, checkpoints: GraphCheckpoints) -> None:
    if not file.exists() or checkpoints.has_started():
        return
    try:
        with read_only(file) as old:
            if old.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise ValueError("its pages do not fit together")
            _copy_checkpoints(old, checkpoints)
            _copy_writes(old, checkpoints)
            checkpoints.mark_starts(old.execute("SELECT * FROM starts"))  # last, as it says that the copy is whole
    except (sqlite3.DatabaseError, ValueError, LookupError) as error:
        raise StoreError(
            f"This conversation's checkpoints, in {file}, are damaged or cut short. The file was left as it is. "
            "Restore it from a backup, or move it away to go on from the messages alone."
        ) from error


def adopt_memories(journal: Path, memories: GraphMemories) -> None:
    done = GraphMemories(memories.database, (memories.root[0], "adopted"))
    if not journal.exists() or done.get((), journal.name):
        return
    for line in journal.read_bytes().splitlines():
        with suppress(ValueError):  # a kill may have cut a line short
            namespace, key, value, index, *_ = json.loads(line)
            memories.put(namespace, key, None if value is None else {"json": json.dumps(value), "index": index})
    done.put((), journal.name, {})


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
