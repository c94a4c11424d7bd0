"""`glassloop move`."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from glassloop.cli import run
from glassloop.store.conversations import folder_of
from glassloop.user_graphs.thread_files import file_of
from tests.support.chat import Chat
from tests.support.server import call, say

ADA = "ada@example.edu"
APPROVAL = ("--agent", "create_agent", "--middleware", "approval")


@pytest.fixture
def laptop(postgres_url):
    """A chat on SQLite, made before the settings point at PostgreSQL."""
    del os.environ["GLASSLOOP_DATABASE_URL"]
    chat = Chat(*APPROVAL)
    os.environ["GLASSLOOP_DATABASE_URL"] = postgres_url
    return chat


def record(store):
    return [(each, [turn.events for turn in store.turns(each.id)]) for each in store.newest(100)]


def test_everything_arrives_under_the_owner_and_a_pause_can_still_be_answered(laptop, server, home, capsys):
    server.will(say("Hello."), call("pay", {"to": "Bob"}), say("Paid."))
    laptop.ask()
    assert laptop.ask().pause
    (home / "outbox").mkdir()
    (home / "outbox" / "note.eml").write_text("Subject: hello")
    before = record(laptop.store)

    assert run(["move", "--owner", "Ada@Example.edu"]) == 0
    assert "copied to PostgreSQL: 1" in capsys.readouterr().out
    ada = Chat(*APPROVAL, owner=ADA)
    assert record(ada.store) == record(laptop.store) == before
    assert Chat().store.newest(10) == []
    assert (folder_of(ADA, home / "outbox") / "note.eml").read_text() == "Subject: hello"
    assert ada.answer({"decisions": [{"type": "approve"}]}).answer == "Paid."
    assert ada.runs == [["pay", {"to": "Bob"}]]


def test_moving_again_keeps_what_was_said_since(laptop):
    laptop.ask("On the laptop")
    assert run(["move", "--owner", ADA]) == 0
    (ada := Chat(owner=ADA)).ask("On the server")
    assert run(["move", "--owner", ADA]) == 0
    assert [turn.question for turn in ada.store.turns("test")] == ["On the laptop", "On the server"]


def test_people_who_had_signed_in_keep_their_own(laptop):
    laptop.ask()
    laptop.runner = laptop.workspace.runner("bob@example.edu")
    laptop.ask("Bob's")
    assert run(["move", "--no-owner"]) == 0
    assert [Chat(owner=owner).store.last_turn("test").question for owner in ("", "bob@example.edu")] == ["Go", "Bob's"]


def test_the_thread_of_a_users_own_graph_follows_its_conversation(laptop, home):
    laptop.ask()
    (home / "threads").mkdir()
    file_of(home, laptop.store.key("test")).write_text("checkpoints")
    assert run(["move", "--owner", ADA]) == 0
    assert file_of(home, Chat(owner=ADA).store.key("test")).read_text() == "checkpoints"


@pytest.mark.slow
def test_a_users_graph_keeps_its_pause_and_its_memories(postgres_url, home):
    shutil.copy(Path(__file__).with_name("version_1") / "shop.py", home)
    del os.environ["GLASSLOOP_DATABASE_URL"]
    with closing((laptop := Chat("--graph", "shop.py:graph")).workspace.graphs()):
        assert laptop.ask(item := "marmalade" * 50).pause
    os.environ["GLASSLOOP_DATABASE_URL"] = postgres_url
    assert run(["move", "--owner", ADA]) == 0
    with closing((ada := Chat("--graph", "shop.py:graph", owner=ADA)).workspace.graphs()):
        assert ada.answer({"decisions": [{"type": "approve"}]}).answer == f"Paid 450 for {item}."


def test_a_name_that_is_taken_moves_nothing(laptop, capsys):
    for laptop.thread in ("other", "test"):
        laptop.ask()
    (ada := Chat(owner=ADA)).ask("Hers")
    before = record(ada.store)
    assert run(["move", "--owner", ADA]) == 1
    assert "different conversation named 'test'" in capsys.readouterr().err
    assert record(ada.store) == before


def test_a_running_conversation_is_not_moved_in_part(laptop, capsys):
    laptop.ask()
    release = laptop.store.lock("test", 5)
    assert run(["move", "--owner", ADA]) == 1
    assert "is running" in capsys.readouterr().err
    release()


@pytest.mark.parametrize(
    ("owner", "variables", "cause"),
    [
        ("ada", {}, "no email address"),
        (ADA, {"GLASSLOOP_DATABASE_URL": ""}, "Set GLASSLOOP_DATABASE_URL"),
        (ADA, {"GLASSLOOP_HOME": "elsewhere"}, "no glassloop.db"),
    ],
)
def test_wrong_usage_names_its_cause(laptop, capsys, owner, variables, cause):
    os.environ.update(variables)
    assert run(["move", "--owner", owner]) == 2
    assert cause in capsys.readouterr().err
