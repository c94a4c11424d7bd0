"""Anthropic and Ollama, through their own LangChain packages."""

import os

import pytest

from glassloop.log.history import UNKNOWN
from glassloop.models.connect import connect
from tests.models.providers import Anthropic, Ollama, line, speaking, text, thinking, tool_use
from tests.support.chat import Chat, reach
from tests.support.server import Script, call, refuse, say

CLAUDE, LLAMA = "anthropic:claude-sonnet-4-5", "ollama:scripted"
CLAUDES_KEY = "sk-ant-another-private-key"
SUM = '{"a": 1, "b": 2}'


def serve(handler, variable):
    server = speaking(handler)
    os.environ.update({variable: server.url, "ANTHROPIC_API_KEY": CLAUDES_KEY})
    connect.cache_clear()  # these packages read their address from the environment, once
    yield server
    server.close()
    assert not server.refusals


@pytest.fixture
def anthropic(home):
    yield from serve(Anthropic, "ANTHROPIC_BASE_URL")


@pytest.fixture
def ollama(home):
    yield from serve(Ollama, "OLLAMA_HOST")


def blocks(server, place):
    return server.requests[-1]["messages"][place]["content"]


def test_a_tool_turn_with_thinking(chat, anthropic, agent):
    anthropic.will(Script([thinking("I should add."), text("Adding."), tool_use("t1", "add", SUM)], "tool_use"))
    turn = chat.ask(agent=agent, model=CLAUDE)
    assert (turn.answer, turn.replies[0].reasoning, turn.tokens) == ("Done.", "I should add.", (20, 10))
    assert not any(reply.repaired for reply in turn.replies)
    sent_back = [
        {"type": "thinking", "thinking": "I should add.", "signature": "c2ln"},
        {"type": "text", "text": "Adding."},
        {"type": "tool_use", "id": "t1", "name": "add", "input": {"a": 1, "b": 2}},
    ]
    assert (blocks(anthropic, 1), blocks(anthropic, 2)[0]["content"]) == (sent_back, "3")
    assert chat.ask(agent=agent, model=CLAUDE).answered
    assert blocks(anthropic, 1) == sent_back
    assert {key.removeprefix("Bearer ") for key in anthropic.keys} == {CLAUDES_KEY}
    assert "".join(chat.store.before(chat.thread)[1]).encode() == anthropic.bodies[-1]


def test_stopped_turns(chat, anthropic, silence, home, agent):
    anthropic.will(
        Script([thinking("Hm."), text("Once ", silence)]),
        Script([tool_use("t1", "wait_for", '{"file": "late"}')], "tool_use"),
    )
    for far_enough in (lambda turn: turn.answer, lambda turn: chat.runs):
        reach(chat.start(agent=agent, model=CLAUDE), far_enough)
        chat.stop()
    (home / "late").touch()
    assert chat.ask(agent=agent, model=CLAUDE).answered
    assert (blocks(anthropic, 1), blocks(anthropic, 4)[0]["content"]) == ("Once ", UNKNOWN)


@pytest.mark.parametrize(
    "reply",
    [
        Script([tool_use("t1", "pay", '{"to": "bob@exa')], "max_tokens"),
        Script([tool_use("t1", "pay", "")], None),
        Script([thinking("Hm.", signature=""), text("Half")], None),
        Script([thinking("Hm.")], "max_tokens"),
        Script([], "end_turn"),
        Script([text("Half")], "overloaded"),
        refuse(529),
    ],
)
def test_a_bad_reply_runs_nothing_and_breaks_nothing(chat, anthropic, reply):
    anthropic.will(reply)
    assert chat.ask(model=CLAUDE).answered and chat.ask(model=CLAUDE).answered
    assert chat.runs == []


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        (refuse(401, "invalid x-api-key"), "Set ANTHROPIC_API_KEY"),
        (refuse(404, "model: claude"), "Check its name"),
        (refuse(400, "prompt is too long: 210000 tokens > 200000 maximum"), "Shorten it"),
    ],
)
def test_anthropics_failures_are_plain(chat, anthropic, reply, cure):
    anthropic.will(reply)
    assert cure in chat.ask(model=CLAUDE).end.message


def test_a_missing_key_is_named_and_no_other_is_sent(chat, anthropic):
    del os.environ["ANTHROPIC_API_KEY"]
    assert "Set ANTHROPIC_API_KEY" in chat.ask(model=CLAUDE).end.message
    assert not any(anthropic.keys)


def test_the_provider_can_change_in_mid_conversation(chat, server, anthropic, ollama, agent):
    first = call("add", SUM, "functions.add:0")
    first.parts.insert(0, {"reasoning_content": "Private to the first."})
    server.will(first, say("Three."))
    anthropic.will(Script([thinking("Private to Claude."), tool_use("t1", "add", '{"a": 3, "b": 4}')], "tool_use"))
    ollama.will(Script([line(tool_calls=[{"function": {"name": "add", "arguments": {"a": 5, "b": 6}}}])]))
    for model in [chat.setup.model, CLAUDE, LLAMA, CLAUDE, chat.setup.model]:
        assert chat.ask(agent=agent, model=model).answered
    assert server.told() == ["3", "7", "11"]
    assert [blocks(anthropic, place)[0]["content"] for place in (2, 6, 10)] == ["3", "7", "11"]
    assert b"to Claude" not in server.bodies[-1] and b"to the first" not in anthropic.bodies[-1]
    assert b"Private" not in ollama.bodies[-1] and not any(ollama.keys)


def test_parallel_calls_through_ollama(chat, ollama, agent):
    made = {"function": {"name": "add", "arguments": {"a": 1, "b": 2}}}
    ollama.will(Script([line(tool_calls=[made, made])]))
    turn = chat.ask(agent=agent, model=LLAMA)
    assert (turn.answer, turn.tokens, ollama.told()) == ("Done.", (20, 10), ["3", "3"])


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        (refuse(404, "model 'scripted' not found"), "Check its name"),
        (refuse(400, "scripted does not support tools"), "switch the tools off"),
        (Script([line("Half"), {"error": "the runner has crashed"}]), "said: the runner has crashed"),
    ],
)
def test_ollamas_failures_are_plain(chat, ollama, reply, cure):
    ollama.will(reply, reply, reply)
    end = chat.ask(model=LLAMA).end
    assert cure in end.message and not end.traceback


def test_the_time_limit_holds_for_other_providers(anthropic, ollama, silence):
    anthropic.will(Script([text(silence)]))
    ollama.will(Script([silence]))
    chat = Chat("--timeout", "0.5")
    assert all("stayed silent" in chat.ask(model=model).end.message for model in (CLAUDE, LLAMA))
