"""PostgreSQL, for copies of the app that share their conversations."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from psycopg import Connection

from glassloop.store.database import SCHEMA, VERSION, Release, Statement, StoreError

from .locks import LOCKS_TABLE, NAMESPACE, Locks
from .pool import Pool

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

MIGRATING = (NAMESPACE, 0)


class Postgres:
    def __init__(self, url: str) -> None:
        self._pool = Pool(url)
        with self._pool.explained(), self._alone() as connection:
            self._check_or_create(connection)
        self._pool.connections.open()
        self._locks = Locks(self._pool)

    def _check_or_create(self, connection: Connection[Any]) -> None:
        if connection.info.parameter_status("server_encoding") != "UTF8":
            raise StoreError(f"{self._pool.name} cannot hold all text. Use a database made with ENCODING 'UTF8'.")
        with connection.transaction():
            [(ours,)] = connection.execute("SELECT to_regclass('glassloop')")
            if not ours:
                for sql in (*SCHEMA, LOCKS_TABLE, f"CREATE TABLE glassloop AS SELECT {VERSION} AS version"):
                    connection.execute(sql)
            [(version,)] = connection.execute("SELECT version FROM glassloop")
        if version > VERSION:
            raise StoreError(
                f"{self._pool.name} is from a newer Glassloop (format {version}; this one reads {VERSION}). "
                "Upgrade Glassloop, or set GLASSLOOP_DATABASE_URL to another database."
            )

    def read(self, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self._pool.run((sql, parameters))

    def write(self, *statements: Statement) -> None:
        self._pool.run(*statements)

    def lock(self, key: str, wait: float) -> Release | None:
        return self._locks.take(key, wait)

    def checkpointer(self) -> "BaseCheckpointSaver[Any]":
        return self._saver

    @cached_property
    def _saver(self) -> "BaseCheckpointSaver[Any]":
        from .saver import PatientSaver, PostgresSaver

        def migrate() -> None:
            with self._alone() as connection:
                PostgresSaver(connection).setup()

        self._pool.patiently(migrate)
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
