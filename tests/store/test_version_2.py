"""What the release of format 2 stored opens whole, in both databases, and the tests that it saved still pass."""

import json
import os
import runpy
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from glassloop.cli import run
from glassloop.evaluation import results
from glassloop.store import open_database
from glassloop.store.conversations import Store
from glassloop.store.evaluations import EvaluationStore
from glassloop.store.graph_memories import GraphMemories, label_of
from glassloop.store.listing import Filter, listed
from glassloop.store.preferences import read_preferences
from glassloop.user_graphs import format_1_files
from glassloop.user_graphs.thread_files import id_of
from tests.store.postgres import program
from tests.store.test_version_1 import APPROVE, assert_counted, execute
from tests.support.chat import Chat
from tests.support.server import say

OLD = Path(__file__).with_name("version_2")
PROJECT = next((OLD / "home/memories").iterdir()).stem  # the id of the folder in which the fixtures were made
WATCHED = "08382eab8243"
EXPORTED = ["times", "basket", "desk", "streams"]


@pytest.fixture
def old_home(home):
    """As if the fixtures had been made in this folder."""
    shutil.copytree(OLD / "home", home, dirs_exist_ok=True)
    for graph in (OLD / "desk.py", OLD.with_name("version_1") / "shop.py"):
        shutil.copy(graph, home)
    here = id_of(str(home.resolve()))
    (home / f"memories/{PROJECT}.jsonl").rename(home / f"memories/{here}.jsonl")
    with closing(sqlite3.connect(home / "checkpoints.db")) as database, database:
        database.execute(
            "UPDATE store SET prefix = replace(prefix, :old, :new), key = replace(key, :old, :new)",
            {"old": PROJECT, "new": here},
        )
    return home


@pytest.fixture(params=["sqlite", "postgres"])
def old(request, old_home):
    """The URL of a database in format 2, or nothing for SQLite. The settings point at it."""
    if request.param == "sqlite":
        return ""
    url = request.getfixturevalue("postgres_url")
    dump = (OLD / "postgres.sql").read_bytes().replace(PROJECT.encode(), id_of(str(old_home.resolve())).encode())
    subprocess.run([program("psql"), "-q", "-v", "ON_ERROR_STOP=1", url], input=dump, check=True, capture_output=True)
    return url


def test_every_event_is_kept_and_can_be_searched(old, home):
    store = Store(open_database(home, old))
    with closing(sqlite3.connect(f"{(OLD / 'home/glassloop.db').as_uri()}?immutable=1", uri=True)) as original:
        for sql in ("SELECT * FROM events", "SELECT * FROM attachments", "SELECT * FROM step_starts"):
            assert sorted(store.database.read(sql)) == sorted(original.execute(sql))
        counts = dict(
            original.execute("SELECT id, count(*) FROM events JOIN conversations ON key = conversation GROUP BY id")
        )
    assert {name: sum(len(turn.events) for turn in store.turns(name)) for name in counts} == counts
    answers = {name: [turn.answer for turn in store.turns(name)] for name in ("times", "streams", WATCHED)}
    assert answers == {
        "times": ["It is 42.", "A red square."],
        "streams": ["Once upon a time."],
        WATCHED: ["On Monday."],
    }
    picture = store.last_turn("times")
    assert picture.question.count("The kettle sings at dawn.") == 400 and len(picture.start.attachments) == 1
    for words, found in (("tool:calculator kettle", "times"), ("teahouse", WATCHED), ("desk.py", WATCHED)):
        assert [each.id for each in listed(store, Filter(words), 10)] == [found]


def test_its_evaluation_and_its_preferences_are_kept_and_its_turns_are_counted(old, home, capsys):
    store = Store(open_database(home, old))
    [evaluated] = results.runs_in(evaluations := EvaluationStore(store), 10)
    assert [attempt.passed for attempt in results.load(evaluations, evaluated).attempts] == [True, False]
    assert json.loads(read_preferences(store)["system_prompt"])["value"] == "Be brief."
    assert run(["stats", "--project", "teahouse"]) == 0
    assert "answer" in capsys.readouterr().out


def test_a_waiting_approval_resumes(old, home, server):
    server.will(say("Sent."))
    chat = Chat("--tools", "calculator", "--tools", "send_email", thread="letter")
    assert chat.answer(APPROVE).answer == "Sent."
    [sent] = (home / "outbox").iterdir()
    assert "kim@example.org" in sent.read_text()


@pytest.mark.slow
def test_a_users_graph_resumes_with_its_state_and_its_memories_also_from_a_file_of_format_1(old):
    chat, remembered = Chat("--graph", "shop.py:graph"), "jam and marmalade and shortbread and tea"
    for chat.thread, total in (("basket", 13), ("shop", 12)):
        assert chat.answer(APPROVE).answer == f"Paid {total} for {remembered}."


def test_a_memory_that_was_deleted_does_not_come_back_from_the_file_of_format_1(old_home):
    database = open_database(old_home, "")
    memories = GraphMemories(database, (label_of(""), id_of(str(old_home.resolve()))))
    memories.put(["orders"], "tea", None)
    format_1_files.move_into(database, old_home)
    assert [entry["key"] for entry in memories.under(())] == ["marmalade", "jam", "shortbread"]


def test_sqlite_is_backed_up_first_and_ends_with_the_tables_of_a_new_database(old_home):
    original = shutil.copy(old_home / "glassloop.db", old_home / "original.db")
    open_database(old_home, "").close()
    open_database(old_home / "new", "").close()
    for sql in ("PRAGMA user_version", "SELECT * FROM events"):
        assert execute(old_home / "glassloop.format-2.db", sql) == execute(original, sql)
    layout = "SELECT s.name, c.* FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c ORDER BY 1, 2"
    assert execute(old_home / "glassloop.db", layout) == execute(old_home / "new/glassloop.db", layout)


@pytest.mark.parametrize("name", EXPORTED)
def test_its_exports_import_with_all_that_it_had_stored(old_home, capsys, name):
    assert run(["import", str(OLD / f"{name}.json")]) == 0
    store = Chat().store
    for imported, stored in zip(store.turns(capsys.readouterr().out.strip()), store.turns(name), strict=True):
        assert (imported.question, imported.answer) == (stored.question, stored.answer)
        for ours, theirs in zip(imported.events[1 : len(stored.events)], stored.events[1:], strict=True):
            assert ours.model_dump(exclude={"url"}) == theirs.model_dump(exclude={"url"})  # which names no server


@pytest.mark.slow
def test_the_export_of_a_node_that_streams_replays(old_home, server, capsys):
    assert run(["replay", str(OLD / "streams.json"), "--graph", "desk.py:streams"]) == 0, capsys.readouterr()
    assert not server.bodies


@pytest.mark.slow
def test_its_saved_tests_pass_and_fail_once_the_code_changes(old_home, server):
    del os.environ["OPENAI_BASE_URL"], os.environ["OPENAI_API_KEY"]
    tests = {file.stem: runpy.run_path(str(file))[file.stem] for file in (OLD / "saved").glob("test_*.py")}
    tests["test_what_is_6_7"]()
    tests["test_when_does_the_tea_ship"]()
    (old_home / "desk.py").write_text((OLD / "desk.py").read_text().replace("Monday", "Thursday"))
    with pytest.raises(AssertionError, match="Thursday"):
        tests["test_when_does_the_tea_ship"]()
    assert not server.bodies


def test_its_runs_are_on_the_map(old, home):
    assert_counted(Store(open_database(home, old)))
