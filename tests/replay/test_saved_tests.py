"""The command, the function and the saved test, each in a process of its own as in CI."""

import re
import subprocess
import sys
from difflib import unified_diff
from pathlib import Path

import pytest

import glassloop
from glassloop.cli import run
from glassloop.replay.export import as_json, export_of
from glassloop.replay.saved_test import as_recording
from tests.replay.conftest import LOOK_UP, shell
from tests.support.chat import KEY, PROBES, Chat
from tests.support.server import call, refuse, say
from tests.support.warm_path import put_glassloop_on_the_path

pytestmark = pytest.mark.slow

GUIDE = (Path(__file__).parents[2] / "docs/testing.md").read_text()


def save(chat, file, form=as_recording):
    Path(file).write_text(form(export_of(chat.store, chat.thread)), encoding="utf-8")
    return file


def test_the_guide_leads_from_a_conversation_to_a_green_job(shop, server, monkeypatch):
    put_glassloop_on_the_path(shop, monkeypatch)
    blocks = re.findall(r"^```(sh|py|console)\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)
    ask, export, pytest_, code, failing, update, _, coverage = (
        part for kind, block in blocks for part in (block.splitlines() if kind == "sh" else [block])
    )
    server.will(LOOK_UP, say("It is late."), LOOK_UP, say("It is late."))
    assert shell(ask) == (0, "It is late.\n") and run(export.split()[1:]) == 0
    recorded = (file := shop / "tests/where_is_order_7.json").read_text()
    assert (shop / "tests/test_where_is_order_7.py").read_text() == code and KEY not in recorded
    assert shell(pytest_, keys=False)[0] == 0

    (shop / "shop.py").write_text((shop / "shop.py").read_text().replace("in a shop", "in a bakery"))
    command, report = failing.removeprefix("$ ").split("\n", 1)
    assert shell(command, keys=False) == (1, report)
    status, out = shell(pytest_, keys=False)
    assert status == 1 and "You work in a {+bakery+}." in out and "api.py" not in out and update in out
    assert (len(server.bodies), (shop / "ran.txt").read_text()) == (2, "look_up\n")

    status, out = shell(update)
    assert status == 0 and "real tools will run" in out and (shop / "ran.txt").read_text() == "look_up\n" * 2
    changed = [line for line in unified_diff(recorded.split("\n"), file.read_text().split("\n")) if line[:2] == "+ "]
    assert {re.search(r'"kind":"(\w+)"', line)[1] for line in changed} == {"turn_started", "request_sent", "turn_ended"}
    assert shell(pytest_, keys=False)[0] == 0
    command, report = coverage.removeprefix("$ ").split("\n", 1)
    status, out = shell(command, keys=False)
    assert status == 0 and out.startswith(report)


def test_several_files_load_the_graph_once_and_any_missing_key_is_made_up(project, shop):
    files = []
    for name, graph in (("a.json", "shop"), ("b.json", "clerk"), ("c.json", "shop")):
        project.today(fee=name == "a.json")
        (chat := project.chat(graph)).ask()
        files.append(save(chat, name, as_json))
    with (shop / "shop.py").open("a") as source:
        source.write("__import__('os').environ['MAIL_API_KEY']\nran('load')\n")
    status, out = shell(f"glassloop replay {' '.join(files)} --graph .", keys=False)
    assert status == 1 and out.startswith("a.json, turn 1: The output differs at total")
    assert out.endswith("c.json, turn 1: The same 1 request, route and output.\n2 of 3 files passed.\n")
    assert (shop / "ran.txt").read_text() == "load\n"


def test_an_update_keeps_earlier_turns_and_approves_nothing_by_itself(project, shop, server, glassloop):
    project.server.will(say("Hello."), LOOK_UP, say("It is late."))
    (chat := project.chat("clerk")).ask("Hi"), chat.ask("Where is it?")
    chat.answer({"decisions": [{"type": "approve"}]})
    file = Path(save(chat, "chat.json"))
    file.write_text(recorded := file.read_text().replace('"question":"Where is it?"', '"question":"Where is that?"'))
    update = ("replay", file, "--graph", ".", "--update")
    server.will(call("look_up", {"order": "8"}))
    status, out, _ = glassloop(*update)
    assert status == 1 and "again from turn 2 on" in out and "Give --approve or --reject" in out
    assert file.read_text() == recorded and not (shop / "ran.txt").exists()
    server.will(call("look_up", {"order": "8"}), say("It is lost."))
    assert glassloop(*update, "--approve")[0] == 0 and (shop / "ran.txt").read_text() == "look_up\n"
    assert [message["content"] for message in server.requests[0]["messages"][1:]] == ["Hi", "Hello.", "Where is that?"]
    assert len(server.bodies) == 3 and "It is lost." in file.read_text()


def test_a_built_in_conversation_is_updated_unless_the_model_fails(chat, server, glassloop):
    chat.ask("One"), chat.ask("Two", system_prompt="Be kind.")
    file = Path(save(chat, "chat.json"))
    assert glassloop("replay", file, "--update")[0] == 0 and len(server.bodies) == 2
    recorded, update = file.read_text(), ("replay", file, "--update", "--system-prompt", "Be brief.")
    server.will(refuse(401))
    status, out, _ = glassloop(*update)
    assert status == 1 and "is left as it was. Turn 1 did not finish." in out and file.read_text() == recorded
    assert glassloop(*update)[0] == 0 and "Be kind." not in file.read_text()
    assert glassloop("replay", file)[0] == 0 and glassloop("import", file)[0] == 0


def test_the_function_gives_the_report_or_raises_it(home):
    (chat := Chat()).ask()
    file = save(chat, "chat.json")
    assert glassloop.replay(file, tools=[PROBES]) == "Turn 1: The same 1 request, byte for byte."
    Path("changed.py").write_text(Path(PROBES).read_text().replace("Add two integers", "Add two numbers"))
    with pytest.raises(AssertionError, match=r"Add two \{\+numbers\+\}"):
        glassloop.replay(file, tools=["changed.py"])
    assert "Ignored what matches" in glassloop.replay(file, tools=["changed.py"], ignore="two [a-z]+")
    with pytest.raises(glassloop.GlassloopError, match=r"none\.json cannot be read"):
        glassloop.replay(file, "none.json", tools=[PROBES])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "ran your graph 'shop'. Name its code with --graph."),
        (["--graph", ".", "--graph-name", "shoop"], "Give --graph-name one of: shop, clerk"),
        (["--strict", "--ignore", "x"], "--strict ignores nothing"),
        (["--approve"], "only with --update"),
    ],
)
def test_wrong_usage_is_explained(project, shop, glassloop, flags, words):
    (chat := project.chat()).ask()
    status, _, errors = glassloop("replay", save(chat, "chat.json"), *flags)
    assert status == 2 and words in errors


@pytest.mark.parametrize("first", ["glassloop", "glassloop.replay", "glassloop.replay.matching.clock"])
def test_replay_is_the_function_whatever_is_imported_first(first):
    code = (
        f"import {first}, glassloop.replay.matching.clock; from glassloop import replay; print(type(replay).__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "function\n"


def test_a_graph_that_was_recorded_under_another_name_is_known_by_its_nodes(project, shop, glassloop):
    (chat := project.chat("clerk")).ask()
    file = Path(save(chat, "chat.json"))
    file.write_text(renamed := file.read_text().replace('"graph":"clerk"', '"graph":"LangGraph"'))
    status, out, _ = glassloop("replay", file, "--graph", ".")
    assert "LangGraph" in renamed and (status, out) == (0, "Turn 1: The same 1 request, route and output.\n")
