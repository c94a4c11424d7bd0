"""`replay` on a folder, with a JUnit file and coverage."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from glassloop.config.errors import UsageError
from glassloop.replay.coverage import coverage_of
from glassloop.replay.export import as_json, export_of
from glassloop.replay.find_exports import exports_named
from tests.replay.conftest import LOOK_UP
from tests.support.server import call, say


def save(chat, file):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(text := as_json(export_of(chat.store, chat.thread)), encoding="utf-8")
    return text


def test_a_folder_gives_its_recordings_however_they_were_saved_and_nothing_else(chat):
    chat.ask()
    text = save(chat, "tests/b.json")
    for name in ("tests/deep/a.JSON", "tests/.venv/c.json", "tests/node_modules/d.json", "tests/b.json.new"):
        save(chat, name)
    Path("tests/wide.json").write_text(text, encoding="utf-16")
    Path("tests/conflict.json").write_text(f"<<<<<<< HEAD\n{text}")
    Path("tests/fixture.json").write_text('{"orders": []}')
    found = [path.as_posix() for path in exports_named([Path("tests"), Path("tests/b.json")])]
    assert found == ["tests/b.json", "tests/conflict.json", "tests/wide.json", "tests/deep/a.JSON"]
    Path("empty").mkdir()
    with pytest.raises(UsageError, match="empty has no recording"):
        exports_named([Path("tests"), Path("empty")])


def test_junit_has_a_case_for_each_recording_and_coverage_names_what_none_reaches(chat, server, glassloop):
    server.will(call("add", {"a": 1, "b": 2}), say("3"))
    chat.ask("Add")
    Path("tests/changed.json").write_text(save(chat, "tests/same.json").replace("Add two integers", "Add <both>"))
    status, out, _ = glassloop("replay", "tests", "--junit", "out/junit.xml", "--coverage")
    assert status == 1 and "1 of 2 files passed.\nCoverage of scratch: 2 of 2 nodes, 4 of 4 edges, 1 of " in out
    assert "  No recording reaches the tool " in out and "the tool add\n" not in out
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    changed, same = suite
    assert (changed.get("name"), same.get("name")) == ("tests/changed.json", "tests/same.json")
    assert "[-<both>-]" in changed.findtext("failure") and same.find("failure") is None

    status, _, errors = glassloop("replay", "tests", "--junit", "tests/same.json")
    assert status == 2 and "would overwrite the recording" in errors
    assert glassloop("replay", "gone.json", "--junit", "out/junit.xml")[0] == 2
    assert Path("out/junit.xml").read_text() == ""


def test_coverage_adds_up_over_conversations(project):
    project.today(route="bill")
    turn = (billed := project.chat()).ask()
    conversations = [billed.store.turns(billed.thread)]
    assert coverage_of(turn.trail.built, conversations).unreached_nodes == ["agent", "tools"]
    project.today()
    project.server.will(LOOK_UP, say("It is late."))
    (asked := project.chat()).ask()
    alone = coverage_of(turn.trail.built, [asked.store.turns(asked.thread)])
    assert alone.unreached_edges == [("triage", "bill")] and alone.unreached_tools == ["refund", "research"]
    both = coverage_of(turn.trail.built, [*conversations, asked.store.turns(asked.thread)])
    assert both.unreached_nodes == both.unreached_edges == []


def test_a_users_graph_may_call_the_model_far_more_often_unless_told_otherwise(project):
    project.server.will(*[LOOK_UP] * 25, say("It is late."))
    assert project.chat().ask().answer == "It is late."
    told = project.workspace.settings.limits.model_validate({"max_model_calls": 25})
    assert told.for_a_users_graph().max_model_calls == 25
