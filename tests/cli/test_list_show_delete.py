import json
import time

import pytest

from tests.store.test_listing import run_of
from tests.store.test_store import turn
from tests.support.server import call, refuse, say

NASTY = "\x1b]0;title\x07\x1b[2J\x9b31m\r"


def test_list_has_the_newest_first_and_searches(command, chat, server):
    server.will(call("add", {"a": 1, "b": 2}), say("Three."), refuse(401))
    chat.ask("One and two?")
    chat.thread = "refused"
    chat.ask("Hello")
    run_of(chat.store, "run", question='{"city": "Oslo"}', origin="watched", project="shop", command="pytest")

    def found(*arguments):
        return [each["id"] for each in json.loads(command("list", "--json", *arguments)[1])]

    assert found() == ["run", "refused", "test"]
    assert found("tool:add") == found("three", "--since", "1h") == ["test"]
    assert found("--outcome", "failed") == ["refused"]
    assert found("--project", "shop") == found("--limit", "1") == found("--origin", "watched") == ["run"]
    assert found("--before", "2020-01-01") == found("--owner", "ada@example.edu") == []
    first = command("list")[1].splitlines()[0]
    assert first.startswith("run ") and first.endswith("answered  shop  city: Oslo")


def test_a_killed_run_is_not_listed_as_running(command, chat):
    chat.store.begin("killed", "Go", 0, turn()[:1])
    assert command("list", "--json", "--outcome", "running")[1] == "[]\n"
    assert json.loads(command("list", "--json")[1])[0]["outcome"] == "interrupted"


@pytest.mark.parametrize("arguments", [["list"], ["show", "test"], ["delete"], ["watch"]])
def test_a_command_that_runs_no_agent_refuses_its_options(command, capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        command(*arguments, "--model=local")
    assert "unrecognized arguments: --model" in capsys.readouterr().err


def test_show_prints_the_tree_and_one_step_whole(command, chat, server):
    server.will(call("echo", {"value": "long " * 100}), say("Echoed."))
    chat.ask("Echo it")

    lines = command("show", "test")[1].splitlines()
    starts = ["Echo it", "", "Turn 1: answered", "  > Echo it", "  1.1 agent  asks for echo", "  1.2 tools"]
    starts += ['    echo(value="long long', "  1.3 agent  answers", "  < Echoed."]
    assert [line[: len(start)] for line, start in zip(lines, starts, strict=True)] == starts
    assert "30 tokens" in lines[2] and "…" in lines[6]

    [shown] = json.loads(command("show", "test", "--json")[1])["turns"]
    assert shown["steps"][1]["children"][0]["args"] == {"value": "long " * 100}
    step = json.loads(command("show", "test", "--step", "1.3")[1])
    assert step == json.loads(command("show", "test", "--step", "3", "--json")[1])
    assert step["model_calls"][0]["request"] == server.requests[1]
    assert [message["type"] for message in step["input"]["messages"]] == ["human", "ai", "tool"]
    assert step["writes"]["messages"][0]["content"] == "Echoed."


def test_show_estimates_the_cost_only_of_a_model_with_a_known_price(command, chat):
    chat.ask()
    chat.ask(model="openai:gpt-4o-mini")  # 10 tokens in at $0.15 a million, and 5 out at $0.60
    costs = [turn["estimated_dollars"] for turn in json.loads(command("show", "test", "--json")[1])["turns"]]
    assert costs == [None, pytest.approx(4.5e-6)]
    assert command("show", "test")[1].count("15 tokens, est. under $0.0001)") == 1


def test_no_control_character_reaches_the_terminal(command, chat, server):
    server.will(call("echo", {"value": NASTY}), say(NASTY))
    chat.thread = NASTY
    chat.ask(f"Say {NASTY}")
    for arguments in (["list"], ["show", NASTY], ["show", NASTY, "--step", "2"]):
        for form in ([], ["--json"]):
            status, out, _ = command(*arguments, *form)
            assert status == 0 and "]0;title" in out and out.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "missing"], "no conversation 'missing'"),
        (["show", "test", "--step", "9"], "no step 9"),
        (["show", "test", "--step", "first"], "such as 1.2"),
        (["list", "--limit", "0"], "1 or more"),
        (["list", "--owner", "ada"], "no email address"),
        (["delete"], "--older-than, --project or both"),
    ],
)
def test_wrong_usage_names_its_cause(command, chat, arguments, cause):
    chat.ask()
    status, _, err = command(*arguments)
    assert status == 2 and cause in err


def test_delete_says_how_many_and_spares_chats_unless_told(command, chat, monkeypatch):
    long_ago = time.time() - 40 * 86_400
    run_of(chat.store, "chat", updated=long_ago)
    run_of(chat.store, "old", origin="watched", project="shop", updated=long_ago)
    run_of(chat.store, "new", origin="watched", project="shop")

    def left():
        return [each["id"] for each in json.loads(command("list", "--json")[1])]

    assert "would delete 1 watched run. Add --yes" in command("delete", "--older-than", "30d")[2]
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("sys.stdin.readline", iter(["\n", "y\n"]).__next__)
    assert command("delete", "--project", "shop") == (
        1,
        "Nothing was deleted.\n",
        "Delete 2 watched runs for good? [y/N] ",
    )
    assert command("delete", "--older-than", "30d")[:2] == (0, "Deleted: 1.\n")
    assert left() == ["new", "chat"]
    assert "and 1 chat" in command("delete", "--older-than", "30d", "--chats-too", "--yes")[2]
    assert left() == ["new"]
