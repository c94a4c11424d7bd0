"""Locks that die with their process, and not with the database.

A restart of PostgreSQL drops every advisory lock, so that alone would free conversations that are still running.
Here a lock is a row that names its holder, and each holder shows that it lives by keeping one advisory lock.
A holder that stays away for `GRACE` seconds, from a database that is up, loses its rows.
"""

import secrets
import threading
import time
from contextlib import suppress
from functools import cache

import psycopg

from glassloop.store.database import StoreError, Unlock

from .pool import Pool

NAMESPACE = int.from_bytes(b"Glas")
GRACE = 3.0
BEAT = 0.25  # seconds between a holder's checks of its connection
RETRY = 0.05

LOCKS_TABLE = "CREATE TABLE locks (key TEXT PRIMARY KEY, holder INTEGER NOT NULL)"
RELEASE = "DELETE FROM locks WHERE key = %s AND holder = %s"
ABSENT = f"""NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory'
                         AND classid = {NAMESPACE} AND objid = holder::oid AND objsubid = 2)"""
# So that the server notices a holder whose machine has vanished.
KEEP_ALIVE = "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3"


class Locks:
    def __init__(self, pool: Pool) -> None:
        self._pool, self._holder = pool, 1 + secrets.randbelow(2**31 - 1)
        self._held: dict[str, object] = {}  # the rows tell processes apart, and this tells threads apart
        self._given_up: set[str] = set()  # while the database was away
        self._sweeping = threading.Lock()
        self._closed = threading.Event()
        with pool.explained():
            self._presence = self._show_up()
        self._keeper = threading.Thread(target=self._stay, name="locks", daemon=True)
        self._keeper.start()

    def take(self, key: str, wait: float) -> Unlock | None:
        deadline = time.monotonic() + wait
        while not self._try(key):
            if time.monotonic() >= deadline:
                return None
            time.sleep(RETRY)
        return cache(lambda: self._release(key))  # a second call must not free the next holder's lock

    def close(self) -> None:
        self._closed.set()
        self._keeper.join()
        self._presence.close()

    def _try(self, key: str) -> bool:
        ticket = object()
        if self._held.setdefault(key, ticket) is not ticket:
            return False
        try:
            won = self._claim(key)
        except BaseException:
            self._given_up.add(key)  # the row may have been written
            raise
        if not won:
            del self._held[key]
        return won

    def _claim(self, key: str) -> bool:
        insert = "INSERT INTO locks VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 1"
        while not self._pool.run((insert, (key, self._holder))):
            for holder, absent in self._pool.run((f"SELECT holder, {ABSENT} FROM locks WHERE key = ?", (key,))):
                if holder == self._holder or not absent:
                    return bool(holder == self._holder)
                self._sweep(holder)
        return True

    def _sweep(self, holder: int) -> None:
        """The wait is in the transaction, so it starts again if the database does."""
        with self._sweeping:
            self._pool.run(
                (f"SELECT pg_sleep(?) FROM locks WHERE holder = ? AND {ABSENT} LIMIT 1", (GRACE, holder)),
                (f"DELETE FROM locks WHERE holder = ? AND {ABSENT}", (holder,)),
            )

    def _release(self, key: str) -> None:
        try:
            self._pool.run((RELEASE, (key, self._holder)), patience=1)
        except StoreError:
            self._given_up.add(key)
        else:
            del self._held[key]

    def _show_up(self) -> psycopg.Connection:
        connection = self._pool.connect()
        # Shared, since the server may not yet have noticed that our last connection is dead.
        connection.execute(f"SELECT pg_advisory_lock_shared({NAMESPACE}, {self._holder}); {KEEP_ALIVE}")
        return connection

    def _stay(self) -> None:
        while not self._closed.wait(BEAT):
            with suppress(psycopg.Error):
                if self._presence.closed:
                    self._presence = self._show_up()
                self._presence.execute("SELECT 1")
                for key in list(self._given_up):
                    self._presence.execute(RELEASE, (key, self._holder))
                    self._given_up.remove(key)
                    del self._held[key]
