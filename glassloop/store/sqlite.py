"""One SQLite file for conversations, another for LangGraph's checkpoints and memories, and lock files."""

import atexit
import sqlite3
import threading
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from filelock import FileLock, Timeout

from .change_listener import UNKNOWN, ChangeFeed
from .database import Row, Statement, StoreError, Unlock
from .migration import create_tables, migrate
from .schema import SQLITE, VERSION
from .sqlite_files import MOVE_IT, check, connect, explained, note_sound, read_only

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.store.base import BaseStore
    from langgraph.store.sqlite import SqliteStore

FILE, CHECKPOINTS, BACKUP = "glassloop.db", "checkpoints.db", "glassloop.format-{}.db"
APPLICATION_ID = int.from_bytes(b"Glas")
# Seconds between looks for what another process wrote: short just after a write, and growing while there is none.
SOONEST_LOOK, LATEST_LOOK = 0.02, 0.25

_open: WeakSet["SQLite"] = WeakSet()


@atexit.register
def close_all() -> None:
    """The last connection to close folds the `-wal` file into the database, so a copy of that one file is whole."""
    for database in list(_open):
        database.close()


class SQLite:
    dialect = SQLITE

    def __init__(self, home: Path) -> None:
        self.home, self.path = home, home / FILE
        self.changes = ChangeFeed(self._watch)
        self._announced: SimpleQueue[str] = SimpleQueue()
        self._in_use, self._saver_opening = threading.Lock(), threading.Lock()
        self._saver: SqliteSaver | None = None
        self._memories: SqliteStore | None = None
        with self._opening(self.path):
            version = self._version()
            self._connection = connect(self.path)
            if version < VERSION:
                self._bring_up_to_date(version)
        _open.add(self)

    def read(self, sql: str, *parameters: Any) -> list[Row]:
        with self._in_use, explained(self.path):
            return self._run(sql, *parameters)

    def write(self, *statements: Statement) -> None:
        with self._in_use, explained(self.path), self._connection:
            for statement in statements:
                self._connection.execute(*statement)

    def announce(self, change: str) -> None:
        if self.changes.listening:
            self._announced.put(change)

    def lock(self, key: str, wait: float) -> Unlock | None:
        lock = FileLock(self.home / "locks" / key, thread_local=False)
        with explained(self.path):
            try:
                lock.acquire(timeout=wait)
            except Timeout:
                return None
        return lock.release

    def checkpointer(self) -> "BaseCheckpointSaver[Any]":
        with self._saver_opening:
            if not self._saver:
                from langgraph.checkpoint.sqlite import SqliteSaver

                from .serializer import Serializer

                with self._opening(path := self.home / CHECKPOINTS):
                    saver = SqliteSaver(connect(path), serde=Serializer())
                    saver.setup()
                self._saver = saver
            return self._saver

    def memory_store(self) -> "BaseStore":
        self.checkpointer()  # which checks the file
        with self._saver_opening:
            if not self._memories:
                from langgraph.store.sqlite import SqliteStore

                with self.explained(), FileLock(self.home / "locks" / "open"):
                    store = SqliteStore(connect(self.home / CHECKPOINTS))
                    store.conn.isolation_level = None  # it begins its own transactions
                    store.setup()
                self._memories = store
            return self._memories

    def explained(self) -> AbstractContextManager[None]:
        return explained(self.home / CHECKPOINTS)

    def reclaim_space(self) -> None:
        for sql in SQLITE.reclaim_space:
            self.write((sql, ()))
        if self._saver:
            with self._saver.lock, self.explained():
                self._saver.conn.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self not in _open:
            return
        _open.discard(self)
        with self._in_use:
            self._connection.close()
        for part in (self._saver, self._memories):
            if part:
                with part.lock:
                    part.conn.close()
        with suppress(OSError):
            note_sound(self.path)
            if self._saver:
                note_sound(self.home / CHECKPOINTS)

    @contextmanager
    def _opening(self, path: Path) -> Iterator[None]:
        with explained(path):
            (self.home / "locks").mkdir(parents=True, exist_ok=True)
            # Two processes that both switch a new file to WAL can fail without waiting for each other.
            with FileLock(self.home / "locks" / "open"):
                check(path)
                yield

    def _version(self) -> int:
        """0 for a new database. Nothing is written until the file is known to be ours, and not from a newer release."""
        if not self.path.exists():
            return 0
        with read_only(self.path) as connection:
            [(application, version, tables)] = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
            )
        if tables and application != APPLICATION_ID:
            raise StoreError(f"{self.path} is not a Glassloop database. {MOVE_IT}")
        if version > VERSION:
            raise StoreError(
                f"{self.path} is from a newer Glassloop (format {version}; this one reads {VERSION}). "
                "Upgrade Glassloop, or set GLASSLOOP_HOME to another folder."
            )
        return int(version) if tables else 0

    def _bring_up_to_date(self, version: int) -> None:
        if version:
            self._back_up(self.home / BACKUP.format(version))
        with self._connection:
            self._run("BEGIN IMMEDIATE")
            if version:
                migrate(self._run, SQLITE, version)
            else:
                create_tables(self._run, SQLITE)
            self._run(f"PRAGMA application_id = {APPLICATION_ID}")
            self._run(f"PRAGMA user_version = {VERSION}")

    def _back_up(self, backup: Path) -> None:
        """Under another name until it is whole."""
        (partial := backup.with_name(f"{backup.name}.partial")).unlink(missing_ok=True)
        with closing(sqlite3.connect(partial)) as copy:
            self._connection.backup(copy)
        partial.replace(backup)

    def _run(self, sql: str, *parameters: Any) -> list[Row]:
        return self._connection.execute(sql, parameters).fetchall()

    def _watch(self) -> Generator[str | None, None, None]:
        """This process says what it wrote. Of the others, SQLite says only that one of them wrote something."""
        seen: list[Row] = []
        wait = LATEST_LOOK
        while self in _open:
            change, wait = None, min(wait * 1.1, LATEST_LOOK)
            with suppress(Empty):
                change = self._announced.get(timeout=wait)
            with suppress(StoreError):
                if (version := self.read("PRAGMA data_version")) != seen:
                    seen, change, wait = version, UNKNOWN, SOONEST_LOOK
            yield change
