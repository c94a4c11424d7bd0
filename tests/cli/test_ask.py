"""What `glassloop ask` prints, and how it exits."""

import json
import os
import shlex

import pytest

from tests.support.chat import KEY, runs_in
from tests.support.server import call, refuse, say

APPROVAL = ("--agent", "create_agent", "--middleware", "approval", "--thread", "test")
TOOL = "from langchain_core.tools import tool\n\n@tool{}\ndef {}:\n    'A tool.'\n    {}\n"


def printed_command(result, ending):
    return next(shlex.split(line)[2:] for line in result.err.splitlines() if line.endswith(ending))


def test_the_answer_goes_to_stdout_and_the_steps_to_stderr(ask, server):
    server.will(call("add", {"a": 1, "b": 2}), say("Grüße, ", "世界"))
    result = ask("Add")
    assert (result.status, result.out) == (0, "Grüße, 世界\n")
    assert "1 agent  asks for add" in result.err and "add(a=1, b=2) -> 3" in result.err


def test_json_prints_only_events_even_if_a_tool_prints(ask, server, home):
    (home / "noisy.py").write_text("print('loading')\n" + TOOL.format("", "noisy()", "print('working')"))
    server.will(call("noisy"))
    result = ask("Go", "--json", "--tools", "noisy.py")
    kinds = [json.loads(line)["kind"] for line in result.out.splitlines()]
    assert (kinds[0], kinds[-1], kinds.count("tool_finished")) == ("turn_started", "turn_ended", 1)
    assert "loading" in result.err and "working" in result.err


@pytest.mark.parametrize(
    ("reply", "status", "told"),
    [
        (say(), 0, "The reply is empty."),
        (refuse(401, KEY), 1, "Set OPENAI_API_KEY"),
        (call("fail", {"error": "KeyError"}), 1, "The node tools failed. KeyError"),
        (call("add", {"a": 1, "b": 2}), 1, "limit of 1 model calls"),
        (call("echo", {"value": f"\x1b[2J{KEY}"}), 1, "-> [2J[key hidden]"),
    ],
)
def test_a_turn_without_an_answer_says_why(ask, server, reply, status, told):
    server.will(reply)
    result = ask("Go", "--max-model-calls", "1")
    assert (result.status, result.out) == (status, "")
    assert told in result.err and KEY not in result.err and "\x1b" not in result.err


@pytest.mark.parametrize(
    ("arguments", "stdin", "sent"),
    [
        (["-5 + 3"], b"", "-5 + 3"),
        (["--", "--help"], b"", "--help"),
        (["-"], "two\nlines é".encode(), "two\nlines é"),
        (["-"], b"caf\xe9", "caf�"),
        (["caf\udce9"], b"", "caf�"),
    ],
)
def test_any_text_is_a_message(ask, server, arguments, stdin, sent):
    assert ask(*arguments, stdin=stdin).status == 0
    assert server.requests[-1]["messages"][-1]["content"] == sent


def test_any_name_is_a_conversation_of_its_own(ask, server):
    names = ["../up", "a/b", "A/B", "'; DROP TABLE events", "%", "-x", "👩‍🚀 log", "two\nlines", "n" * 1000]
    for name in names * 2:
        assert ask("Hello", f"--thread={name}").status == 0
    assert [len(request["messages"]) for request in server.requests] == [2] * len(names) + [4] * len(names)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ([], "MESSAGE"),
        ([" "], "empty"),
        (["Go", "--thread", ""], "name"),
        (["Go", "--agent", "scrach"], "Choose from scratch"),
        (["Go", "--model", "llama3"], "Write openai:llama3"),
        (["Go", "--model", "llama3:8b"], "write openai:llama3:8b"),
        (["Go", "--model", "groq:llama"], "pip install langchain-groq"),
        (["Go", "--middleware", "pii"], "only to create_agent"),
        (["Go", *APPROVAL, "--needs-approval", "pai"], "no tool 'pai'"),
        (["Go", "--tools", "calculater"], "calculator"),
        (["Go", "--timeout", "soon"], "--timeout"),
        (["Go", "--timeout", "nan"], "--timeout"),
        (["Go", "--max-model-calls", "0"], "--max-model-calls"),
        (["Go on", "--max-message-chars", "2"], "limit of 2 characters"),
        (["--approve", "--thread", "new"], "Nothing in this conversation waits"),
    ],
)
def test_wrong_usage_exits_2_and_calls_no_model(ask, server, arguments, told):
    result = ask(*arguments)
    assert (result.status, result.out, server.bodies) == (2, "", [])
    assert told in result.err


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("x = 1\ndef broken(:\n", "mine.py failed to import at line 2. SyntaxError"),
        ("\n\nimport no_such_package\n", "line 3. ModuleNotFoundError"),
        ("import sys\nsys.exit(0)\n", "line 2. SystemExit"),
        (TOOL.format("", "f()", "pass").replace("'A tool.'", ""), "docstring"),
        ("def plain(): pass\n", "has no tools"),
        (TOOL.format("('my tool')", "f()", "pass"), "refuse the name 'my tool'"),
        (TOOL.format("", "calculator()", "pass"), "both have a tool 'calculator'"),
        ("import io\n" + TOOL.format("", "f(file: io.StringIO)", "pass"), "f has no JSON schema"),
        ("from langchain.tools import ToolRuntime\n" + TOOL.format("", "f(runtime: ToolRuntime)", "pass"), "--graph"),
    ],
)
def test_a_faulty_tools_file_is_named(ask, home, source, told):
    (home / "mine.py").write_text(source)
    result = ask("Go", "--tools", "calculator", "--tools", "mine.py")
    assert result.status == 2
    assert "mine.py" in result.err and told in result.err


def test_a_tools_file_replaces_the_default_set_and_can_import_its_neighbour(ask, server, home):
    (home / "my tools").mkdir()
    (home / "my tools/next_door.py").write_text("WORD = 'hello'")
    source = "import next_door\n" + TOOL.format("(return_direct=True)", "greet()", "return next_door.WORD")
    (home / "my tools/json.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
    server.will(call("greet"))
    assert ask("Go", "--agent", "create_agent", "--tools", "my tools/json.py").out == "Done.\n"
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == ["greet"]
    assert server.told() == ["hello"]


def test_the_printed_command_rejects_with_a_reason(ask, server, home):
    server.will(call("pay", {"to": "Sam"}))
    waiting = ask("Pay", *APPROVAL)
    assert (waiting.status, waiting.out) == (3, "")
    assert 'Waiting for approval: pay(to="Sam")' in waiting.err
    assert ask(*printed_command(waiting, "--reject REASON")).status == 0
    assert "REASON" in server.told()[0] and runs_in(home) == []


def test_the_printed_command_run_twice_does_not_approve_the_next_call(ask, server, home):
    server.will(call("pay", {"to": "Sam"}), call("pay", {"to": "Eve"}))
    approve = printed_command(ask("Pay", *APPROVAL), "--approve")
    assert [ask(*approve).status, ask(*approve).status] == [3, 2]
    assert runs_in(home) == [["pay", {"to": "Sam"}]]


def test_an_answer_can_edit_the_call_after_a_wrong_one(ask, server, home):
    server.will(call("pay", {"to": "Sam"}))
    ask("Pay", *APPROVAL)
    assert ask("--thread", "test", "--answer", "yes").status == 2
    edit = {"type": "edit", "edited_action": {"name": "pay", "args": {"to": "Ann"}}}
    result = ask("--thread", "test", "--json", "--answer", json.dumps({"decisions": [edit]}))
    assert json.loads(result.out.splitlines()[0])["kind"] == "turn_resumed"
    assert runs_in(home) == [["pay", {"to": "Ann"}]]


def test_a_damaged_database_exits_1(ask, home):
    (home / "glassloop.db").write_text("Dear diary, " * 500)
    result = ask("Go")
    assert result.status == 1 and "left as it is" in result.err


@pytest.mark.parametrize("url", ["localhost:11434/v1", "http://", "http://127.0.0.1:port/v1"])
def test_a_base_url_that_is_not_one_exits_2(ask, url):
    os.environ["OPENAI_BASE_URL"] = url
    result = ask("Go")
    assert result.status == 2 and "base URL is not valid" in result.err
