"""Connections to PostgreSQL that outlast its restart."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import groupby
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from glassloop.config.errors import UsageError
from glassloop.config.keys import guard
from glassloop.store.database import TAKEN_OVER, Statement, StoreError

T = TypeVar("T")

SIZE = 10
PATIENCE = 30.0  # seconds for which a database that has gone away is waited for
DEFAULTS = {  # the URL overrides these; with them a server that vanishes is noticed in about ten seconds
    "application_name": "glassloop",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
LOST = ("08", "57P")  # the SQLSTATEs of a broken connection, and of a server that stops or starts
CURES = {
    "25006": "Point GLASSLOOP_DATABASE_URL at the primary server, which can be written to.",
    "42501": "Make this user the owner of the database.",
    "42P07": "It holds another program's tables and was left as it is. Give Glassloop an empty database.",
    "53100": "Free some disk space on its server, then try again.",
}


class Pool:
    def __init__(self, url: str) -> None:
        given = _parsed(url)
        self.name = f"The database {given.get('dbname', '')} on {given.get('host', 'this machine')}"
        self._options: dict[str, Any] = DEFAULTS | given | {"client_encoding": "UTF8", "autocommit": True}
        # Left to itself the pool backs off for minutes. It gives up early, and `patiently` asks it again.
        self.connections: ConnectionPool[psycopg.Connection[Any]] = ConnectionPool(
            kwargs=self._options, min_size=1, max_size=SIZE, timeout=0.5, reconnect_timeout=0.5, open=False
        )

    def connect(self) -> psycopg.Connection[Any]:
        """A connection outside the pool."""
        return psycopg.connect(**self._options)

    def run(self, *statements: Statement, patience: float | None = None) -> list[tuple[Any, ...]]:
        """All or nothing. Gives the rows of the last statement."""
        return self.patiently(lambda: self._run_once(*statements), patience)

    def _run_once(self, *statements: Statement) -> list[tuple[Any, ...]]:
        with self.connections.connection() as connection, connection.cursor() as cursor:
            with connection.transaction() if len(statements) > 1 else nullcontext():
                for sql, alike in groupby(statements, lambda statement: statement[0].replace("?", "%s")):
                    if len(rows := [parameters for _, parameters in alike]) > 1:
                        cursor.executemany(sql, rows)  # in one round trip
                    else:
                        cursor.execute(sql, rows[0])
            return cursor.fetchall() if cursor.rownumber is not None else []

    def patiently(self, attempt: Callable[[], T], patience: float | None = None) -> T:
        deadline = time.monotonic() + (patience or PATIENCE)
        with self.explained():
            while True:
                try:
                    return attempt()
                except psycopg.OperationalError as error:
                    lost = error.sqlstate is None or error.sqlstate.startswith(LOST)
                    if not lost or self.connections.closed or time.monotonic() > deadline:
                        raise
                time.sleep(0.05)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.IntegrityError:
            raise StoreError(TAKEN_OVER) from None
        except psycopg.Error as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            cure = CURES.get(error.sqlstate or "", "Check that it is running, and check GLASSLOOP_DATABASE_URL.")
            raise StoreError(f"{self.name} cannot be used: {reason}. {cure}") from None


def _parsed(url: str) -> dict[str, Any]:
    guard(url)
    try:
        given = conninfo_to_dict(url) if url.startswith(("postgresql://", "postgres://")) else None
    except (psycopg.Error, UnicodeError):  # their text quotes the URL
        given = None
    # A bare @ or / in a password spills the rest of it into the host or the name, which errors would show.
    if given is None or any("@" in str(value) for part, value in given.items() if part not in ("user", "password")):
        raise UsageError(
            "GLASSLOOP_DATABASE_URL is not valid. Write it like postgresql://user:password@host/name, "
            "with %40 for an @ in the password, %2F for a / and %25 for a %."
        )
    guard(str(given.get("password", "")))
    return given
