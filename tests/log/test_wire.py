"""Requests and replies of every provider are read alike, and the curl line sends the same request again."""

import json
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassloop.config.model_spec import ModelAddress
from glassloop.log import wire
from glassloop.log.inspection import Inspection, ModelRequest
from glassloop.log.to_json import text_of
from tests.support.chat import Chat
from tests.support.server import call, say


@pytest.fixture
def exchange(provider):
    provider.will(call("add", {"a": 2, "b": 2}), say("It is ", "4."))
    turn = Chat().ask("What is 2+2?")
    return turn, Inspection(turn, [], []).request(turn.replies[-1].call)


def test_the_prompt_tools_reply_and_tokens_are_read(exchange):
    turn, request = exchange
    prompt = wire.read_request(request.url, request.body)
    assert [text_of(message["content"]) for message in prompt.messages[:2]] == [turn.setup.system_prompt, turn.question]
    assert "Add two integers." in json.dumps(prompt.tools)
    assert prompt.model
    assert prompt.streams
    first, second = (wire.read_reply(prompt.api, reply.received[-1].text) for reply in turn.replies)
    assert [(made["name"], made["args"]) for made in first["tool_calls"]] == [("add", {"a": 2, "b": 2})]
    assert second["content"] == "It is 4."
    assert [reply.received[-1].tokens for reply in turn.replies] == [(10, 5), (10, 5)]


def test_the_curl_line_of_an_imported_request_sends_the_same_bytes(provider, exchange):
    turn, request = exchange
    imported = ModelRequest(request.body, wire.portable_path(request.url), "", replayed=False)
    line = imported.curl(ModelAddress(provider.url, provider=turn.setup.model.partition(":")[0]))
    assert line == request.curl(ModelAddress())
    subprocess.run(line, shell=True, env=os.environ, capture_output=True, check=True)
    assert provider.bodies[-1] == provider.bodies[-2]
    assert provider.visits[-1][0] == provider.visits[-2][0]


def test_an_imported_request_never_goes_to_the_server_of_another_provider():
    request = ModelRequest("{}", "/v1/messages", "", replayed=False)
    assert "https://api.anthropic.com/v1/messages" in request.curl(ModelAddress("http://localhost:1/v1"))


NAMES = ["messages", "contents", "input", "parts", "choices", "delta", "usage", "content", "output", "message", "type"]
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
    max_leaves=8,
)
PATHS = ["/chat/completions", "/responses", "/messages", "/models/m:generateContent", "/api/chat", "/api/embed", ""]


@settings(max_examples=50)
@given(st.sampled_from(PATHS), JSON)
def test_nothing_that_a_server_or_a_file_holds_breaks_the_readers(path, value):
    prompt = wire.read_request(path, json.dumps(value))
    assert all(isinstance(message, dict) for message in prompt.messages)
    assert isinstance(wire.read_reply(prompt.api, json.dumps(value))["content"], str)
