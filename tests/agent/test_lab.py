import json

import pytest
from langchain_core.messages import ToolMessage

from glassloop.agent.tools import BUILT_IN
from glassloop.config.errors import Busy, UsageError
from glassloop.runtime.tool_boundary import why_it_cannot_run
from glassloop.web.tool_lab import failing_tools, tools
from tests.support.chat import Chat


def call(chat, name, arguments):
    return tools.call(chat.workspace, chat.store, name, arguments)


@pytest.mark.parametrize(
    ("setting", "caught"),
    [
        ("default", ["Bad arguments"]),
        ("True", ["Transient", "Permanent", "Bad arguments", "A bug"]),
        ("False", []),
        ("ToolException", ["Permanent", "Bad arguments"]),
        ('"Try again."', ["Transient", "Permanent", "Bad arguments", "A bug"]),
    ],
)
def test_what_each_setting_catches(setting, caught):
    assert [
        fault for fault in failing_tools.FAULTS if isinstance(failing_tools.run(fault, setting), ToolMessage)
    ] == caught


def test_true_hands_the_bug_to_the_model():
    assert "KeyError('totl')" in failing_tools.run("A bug", "True").text


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_tool_has_its_source_and_a_valid_example(name):
    tool = BUILT_IN[name]
    assert f"def {name}(" in tools.source(tool)
    assert ("class FlightSearch" in tools.source(tool)) == tools.has_pydantic_schema(tool) == (name == "search_flights")
    assert why_it_cannot_run(BUILT_IN, name, tools.example(tool)) == ""


def test_a_call_by_hand_gives_a_tool_message_cut_to_the_chats_limit(home):
    chat = Chat("--max-result-chars", "200")
    assert call(chat, "add", '{"a": 1, "b": 2}').content == "3"
    assert len(call(chat, "echo", '{"value": "x", "times": 999}').content) == 200


def test_a_tool_that_the_chat_lacks_cannot_be_called(chat):
    assert "no tool named" in call(chat, "calculator", '{"expression": "1"}').content


@pytest.mark.parametrize(
    "arguments", ["", "{'a': 1}", "[1]", "[" * 50_000, " " * 100_000 + "{}"], ids=lambda text: str(len(text))
)
def test_arguments_that_are_no_json_object_run_nothing(chat, arguments):
    with pytest.raises(UsageError):
        call(chat, "add", arguments)
    assert chat.runs == []


def test_an_email_goes_to_the_visitors_own_outbox(home):
    chat = Chat("--tools", "send_email", owner="ada@example.edu")
    call(chat, "send_email", json.dumps(tools.EXAMPLES["send_email"]))
    assert [file.parent.parent.name for file in home.rglob("*.eml")] == ["outbox"]


def test_calls_count_against_the_quota_and_give_their_seat_back(home):
    chat = Chat("--max-turns-per-minute", "2", "--max-runs", "1")
    for _ in range(2):
        call(chat, "add", '{"a": 1, "b": 2}')
    with pytest.raises(Busy, match="2 turns a minute"):
        call(chat, "add", '{"a": 1, "b": 2}')
