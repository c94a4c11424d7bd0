"""Each conversation's LangGraph thread is one SQLite file, so a fork is a copy and a deletion leaves nothing.

LangGraph's checkpoint ids sort by time. Each write and the start of each step get such an id too, as their `moment`,
so a copy can be cut back to just before any step, however deep in subgraphs it ran.
"""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from uuid import UUID

SCHEMA = """
CREATE TABLE IF NOT EXISTS checkpoints (ns, id, parent, type, body, channels, PRIMARY KEY (ns, id));
CREATE TABLE IF NOT EXISTS parts (id INTEGER PRIMARY KEY, digest UNIQUE, type, body);
CREATE TABLE IF NOT EXISTS writes (
    ns, checkpoint, task, place, path, channel, type, body, moment, PRIMARY KEY (ns, checkpoint, task, place));
CREATE TABLE IF NOT EXISTS starts (turn, step, moment, PRIMARY KEY (turn, step));
"""


def id_of(key: str) -> str:
    """A UUID, as an Agent Server's thread ids are."""
    return str(UUID(bytes=hashlib.sha256(key.encode()).digest()[:16], version=4))


def file_of(home: Path, key: str) -> Path:
    return home / "threads" / f"{key}.db"


def delete(home: Path, key: str) -> None:
    for file in (home / "threads").glob(f"{key}.*"):
        file.unlink(missing_ok=True)


def connect(file: Path) -> sqlite3.Connection:
    file.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(file, timeout=10, check_same_thread=False)
    connection.executescript(f"PRAGMA synchronous = OFF; {SCHEMA}")  # a commit still survives a killed process
    return connection


def copy(source: Path, target: Path, turn: int, step: str, finished: tuple[str, ...]) -> bool:
    """The thread as it stood before the step or, with none, before the turn. False if that is not on record."""
    if not source.exists():
        return False
    with closing(connect(source)) as old:
        sql = "SELECT min(moment) FROM starts WHERE step = ? AND turn BETWEEN ? AND ?"
        [(moment,)] = old.execute(sql, (step, turn, turn if step else 2**31))  # a turn may fail before it starts
        if step and not moment:
            return False
        with closing(connect(target)) as new:
            old.backup(new)
            if moment:
                _cut(new, moment, finished)
    return True


def _cut(connection: sqlite3.Connection, moment: str, finished: tuple[str, ...]) -> None:
    with connection:
        connection.execute("DELETE FROM checkpoints WHERE id > ?", [moment])
        connection.execute("DELETE FROM starts WHERE moment >= ?", [moment])
        # Writes are saved in the background, so those of a step that had finished may bear a later moment.
        connection.execute(
            """DELETE FROM writes WHERE checkpoint > :moment OR moment > :moment
               AND task NOT IN (SELECT value FROM json_each(:finished))
               AND checkpoint NOT IN (SELECT parent FROM checkpoints WHERE parent IS NOT NULL)""",
            {"moment": moment, "finished": json.dumps(finished)},
        )
