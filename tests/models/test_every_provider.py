"""One table: each provider's real client, against a server on loopback that refuses what that provider refuses."""

import os

import pytest

from glassloop.config.model_spec import ModelAddress
from glassloop.log import captions
from glassloop.log.repair_history import UNKNOWN, WITHDRAWN
from glassloop.runtime.engine import RunControls
from tests.support.chat import IMPLEMENTATIONS, Chat, reach
from tests.support.providers import SERVERS, GeminiServer, OllamaServer
from tests.support.server import call, calls, refuse, say

SUM = {"a": 1, "b": 2}


def thinking(thought, script):
    script.parts.insert(0, {"reasoning_content": thought})
    return script


def marks(turn):
    return " | ".join(mark for step in turn.steps.values() for mark in captions.marks(step))


@pytest.fixture
def chat(provider):
    chat = Chat(thread="first")
    chat.ask()  # so that the switch to the Responses API is behind us
    chat.thread = "test"
    provider.bodies.clear()
    return chat


def test_a_tool_turn_is_the_same_in_every_implementation(chat, provider):
    sent = {}
    for chat.thread in IMPLEMENTATIONS:
        provider.bodies.clear()
        provider.will(thinking("I should add.", calls(("add", SUM), ("add", SUM))), say("It is ", "3."))
        turn = chat.ask(agent=chat.thread)
        assert (turn.answer, turn.replies[0].reasoning, turn.tokens) == ("It is 3.", "I should add.", (20, 10))
        assert (provider.told(), marks(turn)) == (["3", "3"], "")
        assert chat.ask("And now?", agent=chat.thread).answered
        assert b"I should add." in provider.bodies[-1], "the reasoning is carried to the next turn"
        sent[chat.thread] = list(provider.bodies)
    assert all(bodies == sent["scratch"] for bodies in sent.values())


def test_a_stop_at_any_point(chat, provider, silence, home):
    provider.will(say(silence), say({"reasoning_content": "Hm."}, "Once ", silence), call("wait_for", {"file": "late"}))
    for far_enough in (lambda turn: provider.bodies, lambda turn: turn.answer, lambda turn: chat.runs):
        reach(chat.start(), far_enough)
        chat.stop()
    (home / "late").touch()
    assert chat.ask().answered and provider.told() == [UNKNOWN]
    assert b'"Once \\n\\n(' in provider.bodies[-1] and provider.bodies[-1].count(WITHDRAWN.encode()) == 3


@pytest.mark.parametrize("finish", ["length", "tool_calls", None])
def test_a_bad_call_never_runs(chat, provider, finish):
    provider.will(calls(("pay", '{"to": "bob@exa'), finish=finish))
    turn = chat.ask()
    if isinstance(provider, GeminiServer | OllamaServer):  # they parse the call themselves, and send none of it
        assert "Attempt 1 failed: the model wrote a malformed tool call" in marks(turn)
    else:
        assert "the call will not run" in marks(turn) and "Send it again" in provider.told()[0]
    assert turn.answer == "Done." and chat.ask().answered and chat.runs == []


@pytest.mark.parametrize(
    "reply",
    [
        say(),
        say({"reasoning_content": "Hm."}, "Half", finish=None),
        say({"reasoning_content": "Hm."}, finish="length"),
        say("Half", finish="overloaded"),
        refuse(529),
    ],
    ids=["empty", "dropped", "only reasoning", "an error in the stream", "overloaded"],
)
def test_a_bad_reply_breaks_nothing(chat, provider, reply):
    provider.will(reply)
    assert chat.ask().answered and chat.ask().answer == "Done."


def test_text_that_is_cut_short_is_marked(chat, provider):
    provider.will(say("Half an", finish="length"))
    turn = chat.ask()
    assert turn.answer == "Half an" and "cut the reply short" in marks(turn)


def test_a_rate_limit_is_waited_out_three_times_and_no_more(chat, provider):
    limited = refuse(429, "Rate limit reached")
    provider.will(limited, limited)
    turn = chat.ask()
    assert (turn.answer, marks(turn).count("HTTP 429"), len(provider.bodies)) == ("Done.", 2, 3)
    provider.will(limited, limited, limited)
    assert "is limiting requests" in chat.ask().end.message and len(provider.bodies) == 6


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        (refuse(401, "invalid key"), "_API_KEY, or type one"),
        (refuse(404, "model 'scripted' not found"), "Check its name"),
        (refuse(400, "scripted does not support tools"), "switch the tools off"),
        (refuse(400, "prompt is too long: 210000 tokens > 200000 maximum"), "Shorten it"),
        (refuse(400, "Unknown field"), "The server said: Unknown field"),
    ],
)
def test_a_failure_is_plain(chat, provider, reply, cure):
    provider.will(reply)
    end = chat.ask().end
    assert cure in end.message and not end.traceback and len(provider.bodies) == 1


@pytest.mark.parametrize("provider", ["chat", "responses", "anthropic", "gemini"], indirect=True)
@pytest.mark.parametrize(
    "reply", [say({"refusal": "I can't help."}), calls(("pay", {"to": "Al"}), finish="content_filter")]
)
def test_a_refusal_or_a_filtered_reply_is_no_answer(chat, provider, reply):
    provider.will(reply)
    end = chat.ask().end
    assert (end.outcome, end.traceback, chat.runs) == ("failed", "", [])
    assert "Take the message back" in end.message


@pytest.mark.slow
def test_silence_has_a_time_limit(provider, silence):
    provider.will(say(silence))
    assert "stayed silent" in Chat("--timeout", "2").ask().end.message


def test_a_typed_address_gets_only_the_typed_key(chat, provider):
    os.environ |= {"ANTHROPIC_AUTH_TOKEN": "a-private-token", "GEMINI_API_KEY": "another-private-key"}
    proxy, visits = type(provider)(), len(provider.visits)
    for key in ("the-key-of-the-proxy", ""):
        controls = RunControls(ModelAddress(proxy.url, key, provider.model.partition(":")[0]))
        assert chat.runner.ask("test", "Go", chat.setup, controls).finish().answered
        assert proxy.keys[-1].removeprefix("Bearer ") == (key or "none")
    proxy.close()
    assert len(provider.visits) == visits and not any("private" in str(headers) for _, headers in proxy.visits)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["scratch", "create_agent"])
def test_the_provider_can_change_in_mid_conversation(home, serve_model, agent):
    chat, servers = Chat("--agent", agent), [serve_model(name) for name in SERVERS]

    def ask(server):
        address = ModelAddress(server.url, f"key-for-{server.server_port}", server.model.partition(":")[0])
        setup = chat.setup.model_copy(update={"model": server.model})
        assert chat.runner.ask("test", "Go", setup, RunControls(address)).finish().answered

    for number, server in enumerate(servers):
        server.will(thinking(f"Private to {number}.", call("add", {"a": number, "b": 1}, f"functions.add:{number}")))
        ask(server)
    for number, server in enumerate(servers):
        ask(server)
        assert server.told() == ["1", "2", "3", "4", "5"]
        assert server.bodies[-1].count(b"Private to") == server.bodies[-1].count(b"Private to %d" % number) == 1
        assert {key.removeprefix("Bearer ") for key in server.keys} == {f"key-for-{server.server_port}"}
