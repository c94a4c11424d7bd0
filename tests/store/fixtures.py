import atexit
import os
from functools import cache

import pytest

from glassloop.store import open_database
from glassloop.store.postgres import Postgres
from tests.store.postgres import PostgresServer


@cache
def _server():
    """One for all the folders that use it."""
    server = PostgresServer()
    atexit.register(server.close)
    return server


@pytest.fixture
def postgres(monkeypatch):
    """The server. Whatever a test opens on it is closed afterwards."""
    opened, real = [], Postgres.__init__

    def remember(database, url):
        real(database, url)
        opened.append(database)

    monkeypatch.setattr(Postgres, "__init__", remember)
    yield _server()
    for database in opened:
        database.close()
    if _server().process.poll() is not None:
        _server().start()


@pytest.fixture
def postgres_url(home, postgres):
    """An empty database, which the settings point at."""
    os.environ["GLASSLOOP_DATABASE_URL"] = url = postgres.new_database()
    return url


@pytest.fixture(params=["sqlite", "postgres"])
def copy(request, home):
    """Opens the same database once more, as another copy of the app would. The settings point at it too."""
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else ""
    return lambda: open_database(home, url)
