"""What only a database server can do wrong: go away, restart, refuse."""

import random
import subprocess
import threading

import psycopg
import pytest

from glassloop.cli import run
from glassloop.config.errors import Busy, UsageError
from glassloop.store import open_database
from glassloop.store.database import StoreError
from glassloop.store.postgres.pool import Pool
from tests.store.postgres import PASSWORD, program
from tests.support.chat import Chat, reach, until
from tests.support.server import call, say

APPROVAL = ("--agent", "create_agent", "--middleware", "approval")


def kinds(turn):
    return [event.kind for event in turn.events]


@pytest.mark.parametrize("crash", [False, True])
def test_a_turn_rides_out_a_restart_and_no_other_copy_takes_it(postgres, postgres_url, server, home, crash):
    here, there = Chat(), Chat()
    server.will(call("wait_for", {"file": "go"}), say(go_on := threading.Event(), "It came."))
    feed = here.start()
    until(lambda: here.runs)
    watched = there.runner.follow("test")

    postgres.stop(crash)
    (home / "go").touch()  # the tool finishes while its result cannot be stored
    postgres.start()
    with pytest.raises(Busy):
        there.start()
    reach(watched, lambda turn: len(turn.replies) == 2)
    go_on.set()

    assert feed.finish().answer == "It came."
    assert watched.finish().events == feed.turn.events == there.store.last_turn("test").events
    assert (len(here.runs), len(server.bodies)) == (1, 2)
    assert there.ask().answered


def test_a_pause_is_saved_across_a_restart(postgres, postgres_url, server):
    chat = Chat(*APPROVAL)
    server.will(call("pay", {"to": "Ada"}))
    assert chat.ask().pause
    postgres.stop()
    postgres.start()
    chat.workspace.database.checkpointer().get_tuple({"configurable": {"thread_id": "on a dead connection"}})
    assert chat.answer({"decisions": [{"type": "approve"}]}).answered
    assert chat.runs == [["pay", {"to": "Ada"}]]


@pytest.mark.parametrize("seed", range(3))
def test_statements_that_are_lost_or_not_acknowledged_change_nothing(postgres_url, server, monkeypatch, seed):
    chat, chance, real = Chat(), random.Random(seed), Pool._run_once
    server.will(*[call("add", {"a": 1, "b": 2}), say("Three.")] * 3)
    expected = kinds(chat.ask())

    def flaky(pool, *statements):
        fault = chance.choice(["before", "after", *[""] * 4])
        rows = real(pool, *statements) if fault != "before" else None
        if fault:
            raise psycopg.OperationalError("the connection was lost")
        return rows

    monkeypatch.setattr(Pool, "_run_once", flaky)
    for _ in range(2):
        assert chat.ask().answer == "Three."
    assert [kinds(turn) for turn in chat.store.turns("test")] == [expected] * 3
    assert len(chat.runs) == 3


def test_a_database_that_stays_away_fails_the_turn_and_the_next_one_works(postgres, postgres_url, server, monkeypatch):
    chat, other = Chat(), Chat()
    server.will(call("add", {"a": 1, "b": 2}), say("Th", go_on := threading.Event(), "ree."))
    feed = chat.start()
    reach(feed, lambda turn: turn.answer == "Th")
    with monkeypatch.context() as patch:
        patch.setattr("glassloop.store.postgres.pool.PATIENCE", 0)
        postgres.stop()
        go_on.set()
        assert "Check that it is running" in feed.finish().end.message
    postgres.start()

    until(lambda: not other.runner.follow("test").turn.running)
    assert other.ask().answered
    assert server.told() == ["3"]


def test_a_copy_that_was_cut_off_cannot_go_on_with_a_turn_that_was_taken_from_it(postgres_url, server, monkeypatch):
    monkeypatch.setattr("glassloop.store.postgres.locks.GRACE", 0.1)
    here, there = Chat(), Chat()
    paying = call("pay", {"to": "Ada"})
    paying.parts.insert(0, go_on := threading.Event())
    server.will(paying)
    feed = here.start()
    until(lambda: server.bodies)

    here.workspace.database._locks.close()  # to the others, it is gone
    until(lambda: not there.runner.follow("test").turn.running)
    assert there.ask("Next").answered
    go_on.set()

    assert "Another copy" in feed.finish().end.message
    assert [turn.end.outcome for turn in here.store.turns("test")] == ["interrupted", "answered"]
    assert here.runs == []


def test_a_newer_format_is_refused(postgres, postgres_url, home):
    open_database(home, postgres_url)
    postgres.sql("UPDATE glassloop SET version = version + 1", postgres_url)
    with pytest.raises(StoreError, match="from a newer Glassloop"):
        open_database(home, postgres_url)


def test_another_programs_tables_are_left_alone(postgres, postgres_url, home):
    postgres.sql("CREATE TABLE events AS SELECT 'theirs'", postgres_url)
    with pytest.raises(StoreError, match="Give Glassloop an empty database"):
        open_database(home, postgres_url)
    assert postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", postgres_url) == [("events",)]


def test_a_database_that_cannot_hold_all_text_is_refused(postgres, home):
    with pytest.raises(StoreError, match="UTF8"):
        open_database(home, postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0"))


@pytest.mark.parametrize("password", ["wrong-Zq7", "Zq7@Zq7", "Zq7/Zq7", "Zq7%zz", "Zq7 Zq7", "Zq7%ff", "Zq7?Zq7#"])
def test_a_password_is_never_printed(postgres, postgres_url, monkeypatch, capsys, password):
    monkeypatch.setenv("GLASSLOOP_DATABASE_URL", postgres_url.replace(PASSWORD, password))
    assert run(["ask", "Hello"]) in (1, 2)
    printed = "".join(capsys.readouterr())
    assert "GLASSLOOP_DATABASE_URL" in printed
    assert "Zq7" not in printed


def test_a_url_of_another_kind_is_refused(home):
    with pytest.raises(UsageError, match="postgresql://"):
        open_database(home, "sqlite:///chats.db")


def test_the_docs_backup_restores(postgres, postgres_url, home, monkeypatch):
    turn, restored = Chat().ask(), postgres.new_database()
    dump = [program("pg_dump"), "--format", "custom", "--exclude-table-data", "locks", "--file", "glassloop.dump"]
    subprocess.run([*dump, postgres_url], check=True)
    subprocess.run([program("pg_restore"), "--dbname", restored, "glassloop.dump"], check=True)
    monkeypatch.setenv("GLASSLOOP_DATABASE_URL", restored)
    chat = Chat()
    assert chat.ask().answered
    assert chat.store.turns("test")[0].events == turn.events
