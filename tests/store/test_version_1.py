"""What the first release stored opens whole, in both databases."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from glassloop.cli import run
from glassloop.log.events import parse_event
from glassloop.store import open_database
from glassloop.store.conversations import Store
from glassloop.store.graph_checkpoints import GraphCheckpoints
from glassloop.store.graph_totals import graph_totals
from glassloop.store.listing import Filter, listed
from glassloop.store.run_filter import RunFilter
from glassloop.store.run_rows import count
from glassloop.store.summaries import summarise
from glassloop.user_graphs import format_1_files
from glassloop.user_graphs.thread_files import id_of
from tests.store.postgres import program
from tests.support.chat import Chat
from tests.support.server import say

OLD = Path(__file__).with_name("version_1")
APPROVE = {"decisions": [{"type": "approve"}]}


def execute(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def old_home(home):
    shutil.copytree(OLD / "home", home, dirs_exist_ok=True)
    shutil.copy(OLD / "shop.py", home)
    [memories] = (home / "memories").iterdir()
    memories.rename(memories.with_stem(id_of(str(home.resolve()))))
    return home


@pytest.fixture
def old_postgres(old_home, postgres_url):
    restore = [program("psql"), "-q", "-v", "ON_ERROR_STOP=1", "-f", OLD / "postgres.sql", postgres_url]
    subprocess.run(restore, check=True, stdout=subprocess.DEVNULL)
    return postgres_url


@pytest.fixture(params=["sqlite", "postgres"])
def old(request, old_home):
    """The URL of a database in format 1, or nothing for SQLite. The settings point at it."""
    return request.getfixturevalue("old_postgres") if request.param == "postgres" else ""


def assert_whole(store):
    with closing(sqlite3.connect(f"{(OLD / 'home/glassloop.db').as_uri()}?immutable=1", uri=True)) as original:
        sql = "SELECT id, body FROM events JOIN conversations ON key = conversation ORDER BY id, turn, seq"
        before = [(name, parse_event(body)) for name, body in original.execute(sql)]
    names = ["mail", "refused", "shop", "sums"]
    assert [(name, event) for name in names for turn in store.turns(name) for event in turn.events] == before
    assert [(each.id, each.outcome) for each in store.newest(10)] == [
        ("shop", "waiting"),
        ("mail", "waiting"),
        ("refused", "failed"),
        ("sums", "answered"),
    ]


def test_its_conversations_read_as_they_did_and_go_on(home, server):
    with closing(sqlite3.connect(home / "glassloop.db")) as database:
        database.executescript(Path(__file__).with_name("version_1.sql").read_text(encoding="utf-8"))
    chat = Chat(thread="first")

    assert [(turn.question, turn.answer, turn.end.outcome) for turn in chat.store.turns("first")] == [
        ("What is 6 * 7?", "It is 42.", "answered"),
        ("Tell a story.", "Once upon", "stopped"),
        ("Mail it to Sam.", "Sent.", "answered"),
    ]
    assert [each.title for each in Chat(owner="ada@example.edu").store.newest(10)] == ["Hello"]
    assert chat.ask().answered
    assert server.told()[0] == "42"


def test_every_event_is_kept_and_can_be_searched(old, home):
    assert_whole(store := Store(open_database(home, old)))
    assert [each.id for each in listed(store, Filter("tool:calculator tide"), 10)] == ["sums"]
    assert not store.database.read("SELECT 1 FROM events WHERE length(body) > 4096")


def test_a_waiting_approval_resumes(old, home, server):
    server.will(say("Sent."))
    chat = Chat("--tools", "calculator", "--tools", "send_email", thread="mail")
    assert chat.answer(APPROVE).answer == "Sent."
    [sent] = (home / "outbox").iterdir()
    assert "sam@example.org" in sent.read_text()


@pytest.mark.slow
def test_a_users_graph_resumes_with_its_state_and_its_memories(old):
    chat = Chat("--graph", "shop.py:graph", thread="shop")
    try:
        assert chat.answer(APPROVE).answer == "Paid 12 for marmalade and tea."
    finally:
        chat.workspace.graphs().close()


@pytest.mark.parametrize("length", [0, 50, 9000, 32768])
def test_a_thread_file_that_is_cut_short_is_named_and_left_as_it_is_until_it_is_restored(old_home, length, capsys):
    [file] = (old_home / "threads").iterdir()
    whole, database = file.read_bytes(), open_database(old_home, "")
    file.write_bytes(whole[:length])
    format_1_files.move_into(database, old_home)
    assert f"{file.name} are damaged or cut short" in capsys.readouterr().err
    assert file.read_bytes() == whole[:length]

    file.write_bytes(whole)
    format_1_files.move_into(database, old_home)
    assert GraphCheckpoints(database, file.stem).has_started()


def test_the_files_of_a_users_graph_are_moved_once_and_only_into_their_own_database(old_home):
    def files_in(folder):
        found = (*folder.glob("threads/*"), *folder.glob("memories/*"))
        return {file.relative_to(folder): file.read_bytes() for file in found}

    before = files_in(old_home)
    format_1_files.move_into(open_database(old_home / "another", ""), old_home)
    assert files_in(old_home) == before and len(before) == 2
    format_1_files.move_into(open_database(old_home, ""), old_home)
    assert (files_in(old_home), files_in(old_home / "format-1")) == ({}, before)


@pytest.mark.slow
def test_the_files_of_a_users_graph_follow_a_move_to_their_new_owner(old_home, postgres_url):
    assert run(["move", "--owner", "ada@example.edu"]) == 0
    chat = Chat("--graph", "shop.py:graph", thread="shop", owner="ada@example.edu")
    assert chat.answer(APPROVE).answer == "Paid 12 for marmalade and tea."


@pytest.mark.parametrize("name", ["sums", "shop"])
def test_its_exports_import_whole(home, capsys, name):
    assert run(["import", str(OLD / f"{name}.json")]) == 0
    turns = Chat().store.turns(capsys.readouterr().out.strip())
    for turn, exported in zip(turns, json.loads((OLD / f"{name}.json").read_text())["turns"], strict=True):
        assert turn.question == exported[0]["question"]
        assert turn.events[1 : len(exported)] == [parse_event(json.dumps(event)) for event in exported[1:]]


def test_sqlite_is_backed_up_first_and_ends_with_the_tables_of_a_new_database(old_home):
    open_database(old_home, "").close()
    open_database(old_home / "new", "").close()

    backup, original = (
        old_home / "glassloop.format-1.db",
        shutil.copy(OLD / "home/glassloop.db", old_home / "original.db"),
    )
    assert execute(backup, "PRAGMA user_version") == [(1,)]
    assert execute(backup, "SELECT * FROM events") == execute(original, "SELECT * FROM events")
    layout = "SELECT s.name, c.* FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c ORDER BY 1, 2"
    assert execute(old_home / "glassloop.db", layout) == execute(old_home / "new/glassloop.db", layout)


def test_a_damaged_event_does_not_keep_the_others_from_opening(old_home):
    with closing(sqlite3.connect(old_home / "glassloop.db")) as database, database:
        database.execute("UPDATE events SET body = '{' WHERE kind = 'turn_paused'")
    assert Store(open_database(old_home, "")).turns("sums")[0].answer == "It is 42."


def test_a_kill_in_the_middle_of_the_migration_loses_nothing(old, home):
    killed = """if True:
        import os, pathlib, signal, sys
        from glassloop.store import migration, open_database
        real, done = migration._changes_to, []
        def dying(*arguments):
            if len(done) == 3:
                os.kill(os.getpid(), signal.SIGKILL)
            done.append(arguments)
            return real(*arguments)
        migration._changes_to = dying
        open_database(pathlib.Path(sys.argv[1]), sys.argv[2])"""
    assert subprocess.run([sys.executable, "-c", killed, home, old], env=os.environ).returncode == -signal.SIGKILL
    assert_whole(Store(open_database(home, old)))


def assert_counted(store):
    """The map has each step of each turn, apart from an evaluation's cases and what a fork copied."""
    own = store.database.read("SELECT id, parent_turn FROM conversations WHERE origin != 'case'")
    turns = [turn for name, first in own for turn in store.turns(name, first)]
    steps = Counter(step.node for turn in turns for step in turn.steps.values())
    summarise(store)
    graphs = graph_totals(store, RunFilter())
    counted = sum((Counter({name: node.runs for name, node in graph.nodes.items()}) for graph in graphs), Counter())
    assert steps and counted == steps
    assert sum(graph.turns for graph in graphs) == count(store, RunFilter()) == len(turns)
    assert all(graph.edges for graph in graphs)


def test_its_runs_are_on_the_map(old, home):
    assert_counted(Store(open_database(home, old)))
