"""PostgreSQL, for copies of the app that share their conversations."""

import time
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg import Connection

from glassloop.store.change_listener import UNKNOWN, ChangeFeed
from glassloop.store.database import Row, Statement, StoreError, Unlock
from glassloop.store.migration import create_tables, migrate
from glassloop.store.schema import POSTGRES, VERSION

from .locks import LOCKS_TABLE, NAMESPACE, Locks
from .pool import Pool

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

MIGRATING = (NAMESPACE, 0)
CHANNEL = "glassloop_changes"


class Postgres:
    dialect = POSTGRES

    def __init__(self, url: str) -> None:
        self._pool = Pool(url)
        with self._pool.explained(), self._alone() as connection:
            self._check_or_create(connection)
        self._pool.connections.open()
        self._locks = Locks(self._pool)
        self.changes = ChangeFeed(self._notifications)

    def _check_or_create(self, connection: Connection[Any]) -> None:
        if connection.info.parameter_status("server_encoding") != "UTF8":
            raise StoreError(f"{self._pool.name} cannot hold all text. Use a database made with ENCODING 'UTF8'.")

        def run(sql: str, *parameters: Any) -> list[Row]:
            cursor = connection.execute(sql.replace("?", "%s"), parameters)
            return cursor.fetchall() if cursor.description else []

        with connection.transaction():
            [(ours,)] = run("SELECT to_regclass('glassloop')")
            if not ours:
                create_tables(run, POSTGRES)
                run(LOCKS_TABLE)
                run(f"CREATE TABLE glassloop AS SELECT {VERSION} AS version")
            [(version,)] = run("SELECT version FROM glassloop")
            if version < VERSION:
                migrate(run, POSTGRES, version)
                run("UPDATE glassloop SET version = ?", VERSION)
        if version > VERSION:
            raise StoreError(
                f"{self._pool.name} is from a newer Glassloop (format {version}; this one reads {VERSION}). "
                "Upgrade Glassloop, or set GLASSLOOP_DATABASE_URL to another database."
            )

    def read(self, sql: str, *parameters: Any) -> list[Row]:
        return self._pool.run((sql, parameters))

    def write(self, *statements: Statement) -> None:
        self._pool.run(*statements)

    def announce(self, change: str) -> None:
        # Apart from the write: a transaction that notifies makes all others that do wait for its commit.
        with suppress(StoreError):
            self._pool.run(("SELECT pg_notify(?, ?)", (CHANNEL, change)), patience=0.1)

    def _notifications(self) -> Generator[str | None, None, None]:
        while not self._pool.connections.closed:
            with suppress(psycopg.Error), self._pool.connect() as connection:
                connection.execute(f"LISTEN {CHANNEL}")
                yield UNKNOWN  # whatever was written while nobody listened
                while not self._pool.connections.closed:
                    for notification in connection.notifies(timeout=1):
                        yield notification.payload
                    yield None
            time.sleep(0.25)
            yield None

    def reclaim_space(self) -> None:
        for sql in POSTGRES.reclaim_space:
            self._pool.run((sql, ()))

    def lock(self, key: str, wait: float) -> Unlock | None:
        return self._locks.take(key, wait)

    def checkpointer(self) -> "BaseCheckpointSaver[Any]":
        return self._saver

    def memory_store(self) -> "BaseStore":
        return self._memories

    def explained(self) -> AbstractContextManager[None]:
        return self._pool.explained()

    @cached_property
    def _memories(self) -> "BaseStore":
        from .saver import PatientStore, PostgresStore

        def set_up() -> None:
            with self._alone() as connection:
                PostgresStore(connection).setup()

        self._pool.patiently(set_up)
        return PatientStore(self._pool)

    @cached_property
    def _saver(self) -> "BaseCheckpointSaver[Any]":
        from .saver import PatientSaver, PostgresSaver

        def set_up() -> None:
            with self._alone() as connection:
                PostgresSaver(connection).setup()

        self._pool.patiently(set_up)
        return PatientSaver(self._pool)

    def close(self) -> None:
        self._locks.close()
        self._pool.connections.close()

    @contextmanager
    def _alone(self) -> Iterator[Connection[Any]]:
        """A connection on which to change the schema, while no other copy does."""
        with self._pool.connect() as connection:
            # Waiting inside PostgreSQL would deadlock with the saver's CREATE INDEX CONCURRENTLY.
            while connection.execute("SELECT pg_try_advisory_lock(%s, %s)", MIGRATING).fetchone() != (True,):
                time.sleep(0.05)
            yield connection
