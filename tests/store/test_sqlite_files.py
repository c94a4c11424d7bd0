"""The SQLite files themselves: damaged, empty, and after an exit."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from glassloop.cli import run
from glassloop.store import open_database, sqlite_files
from glassloop.store.conversations import Store
from glassloop.store.database import StoreError
from tests.store.test_store import turn
from tests.support.browser import free_port
from tests.support.chat import COMMAND
from tests.support.server import call


def contents(home):
    return {file.name: file.read_bytes() for file in home.glob("*.db*") if not file.name.endswith("-shm")}


def damage_a_page_that_opening_does_not_read(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'evaluation_results'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize("always_checked", [0, sqlite_files.ALWAYS_CHECKED], ids=["large", "small"])
@pytest.mark.parametrize("killed", [False, True], ids=["closed", "with a log"])
def test_a_damaged_database_is_not_changed_by_a_byte(home, monkeypatch, killed, always_checked):
    monkeypatch.setattr(sqlite_files, "ALWAYS_CHECKED", always_checked)
    open_database(home / "live", "").close()
    Store(database := open_database(home / "live", "")).begin("chat", "Title", 0, turn())
    if not killed:
        database.close()
    shutil.copytree(home / "live", home, dirs_exist_ok=True)
    damage_a_page_that_opening_does_not_read(home / "glassloop.db")
    before = contents(home)
    assert ("glassloop.db-wal" in before) == killed

    with pytest.raises(StoreError, match=r"glassloop\.db is damaged.*left as it is"):
        open_database(home, "")
    assert contents(home) == before


def test_a_large_database_is_not_read_whole_at_every_start(home, monkeypatch):
    monkeypatch.setattr(sqlite_files, "ALWAYS_CHECKED", 0)
    open_database(home, "").close()
    monkeypatch.setattr(sqlite_files, "read_only", lambda path: pytest.fail("it was checked again"))
    open_database(home, "")


def test_an_empty_file_starts_afresh_and_says_so_once(home, capsys):
    (home / "glassloop.db").touch()
    assert run(["ask", "Hello"]) == run(["ask", "Hello"]) == 0
    assert capsys.readouterr().err.count("glassloop.db was an empty file") == 1


def test_an_empty_file_keeps_its_log(home):
    (home / "glassloop.db").touch()
    (home / "glassloop.db-wal").write_bytes(b"all that is left")
    with pytest.raises(StoreError, match="is empty, but its log"):
        open_database(home, "")
    assert contents(home) == {"glassloop.db": b"", "glassloop.db-wal": b"all that is left"}


@pytest.mark.slow
def test_a_command_and_a_program_leave_no_log(home, server):
    server.will(call("send_email", {"to": "sam@example.org", "subject": "Lunch", "body": "At noon?"}))
    waits = [COMMAND, "ask", "--agent", "create_agent", "--middleware", "approval", "Mail Sam."]
    for command, status in [(waits, 3), ([sys.executable, "-c", "import glassloop; glassloop.ask('Hello')"], 0)]:
        assert subprocess.run(command, stdin=subprocess.DEVNULL, env=os.environ).returncode == status
        assert sorted(file.name for file in home.glob("*.db*")) == ["checkpoints.db", "glassloop.db"]


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_server_leaves_no_log(home, stop):
    with subprocess.Popen(
        [COMMAND, "serve", "--no-browser", f"--port={free_port()}"], stdout=subprocess.PIPE, env=os.environ
    ) as app:
        assert b"Glassloop is at" in app.stdout.readline()
        assert (home / "glassloop.db-wal").exists()
        app.send_signal(stop)
    assert [file.name for file in home.glob("*.db*")] == ["glassloop.db"]
