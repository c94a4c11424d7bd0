"""One SQLite file for conversations, another for checkpoints, and a lock file for each running conversation."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from .database import SCHEMA, TAKEN_OVER, VERSION, Release, Statement, StoreError

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

FILE = "glassloop.db"
APPLICATION_ID = int.from_bytes(b"Glas")

MOVE_IT = "It was left as it is. Restore it from a backup, or move it away to start afresh."
CURES = {
    "SQLITE_FULL": "Free some disk space, then try again.",
    "SQLITE_IOERR": "Check the disk and its free space, then try again.",
    "SQLITE_BUSY": "Close the other program that is writing to it, then try again.",
    "SQLITE_READONLY": "Make it writable, or set GLASSLOOP_HOME to another folder.",
    "SQLITE_CANTOPEN": "Check its permissions, or set GLASSLOOP_HOME to another folder.",
}


class SQLite:
    def __init__(self, home: Path) -> None:
        self.home, self.path = home, home / FILE
        self._turnstile = threading.Lock()
        with self._explained():
            (home / "locks").mkdir(parents=True, exist_ok=True)
            # Two processes that both switch a new file to WAL can fail without waiting for each other.
            with FileLock(home / "locks" / "open"):
                self._check_or_create()
                self._connection = _connect(self.path)

    def _check_or_create(self) -> None:
        """Nothing is written until the file is known to be ours, and of our version."""
        with closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            [(application, version, tables)] = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
            )
            if not tables:
                marks = [f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {VERSION}"]
                connection.executescript(";".join(["BEGIN", *SCHEMA, *marks, "COMMIT"]))
            elif application != APPLICATION_ID:
                raise StoreError(f"{self.path} is not a Glassloop database. {MOVE_IT}")
            elif version > VERSION:
                raise StoreError(
                    f"{self.path} is from a newer Glassloop (format {version}; this one reads {VERSION}). "
                    "Upgrade Glassloop, or set GLASSLOOP_HOME to another folder."
                )

    def read(self, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
        with self._turnstile, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def write(self, *statements: Statement) -> None:
        with self._turnstile, self._explained(), self._connection:
            for statement in statements:
                self._connection.execute(*statement)

    def lock(self, key: str, wait: float) -> Release | None:
        lock = FileLock(self.home / "locks" / key, thread_local=False)
        with self._explained():
            try:
                lock.acquire(timeout=wait)
            except Timeout:
                return None
        return lock.release

    def checkpointer(self) -> "BaseCheckpointSaver[Any]":
        return self._saver

    @cached_property
    def _saver(self) -> "BaseCheckpointSaver[Any]":
        from langgraph.checkpoint.sqlite import SqliteSaver

        from .serializer import Serializer

        path = self.home / "checkpoints.db"
        with self._explained(path), FileLock(self.home / "locks" / "open"):
            saver = SqliteSaver(_connect(path), serde=Serializer())
            saver.setup()
        return saver

    def close(self) -> None:
        with self._turnstile:
            self._connection.close()

    @contextmanager
    def _explained(self, path: Path | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError as error:
            raise StoreError(TAKEN_OVER) from error
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            cure = next((cure for code, cure in CURES.items() if name.startswith(code)), MOVE_IT)
            raise StoreError(f"The database {path or self.path} cannot be used: {error}. {cure}") from error
        except OSError as error:
            cure = "Check its permissions and free space, or set GLASSLOOP_HOME to another folder."
            raise StoreError(f"The folder {self.home} cannot be written: {error.strerror}. {cure}") from error


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=10, check_same_thread=False, isolation_level="IMMEDIATE")
    # A commit then survives a killed process without waiting for the disk. A power cut may lose the last few.
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
    return connection
