import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agents import AGENTS
from glassloop.config.model_spec import ModelAddress
from glassloop.log.to_json import messages_of, state_of
from glassloop.record.turn_commands import Go, Pace
from glassloop.replay.export import as_json, export_of
from tests.support.chat import IMPLEMENTATIONS, PROBES, Chat, reach, until
from tests.support.server import call, calls, refuse, say

APPROVAL = {"agent": "create_agent", "middleware": ("approval",)}
ADD = call("add", {"a": 1, "b": 2})


@pytest.fixture
def replay(glassloop, server, home):
    """Exports the chat and replays it with no key, and sees that nothing is sent or run."""

    def run(chat, *flags):
        file, done = home / "export.json", (len(server.bodies), chat.runs)
        file.write_text(as_json(export_of(chat.store, chat.thread)), encoding="utf-8")
        os.environ.pop("OPENAI_API_KEY", None)
        os.environ["GLASSLOOP_MODEL"] = "local"
        status, out, errors = glassloop("replay", file, *flags)
        assert (len(server.bodies), chat.runs) == done
        return status, out + errors

    return run


def test_a_conversation_replays_across_changes_of_implementation_and_model(chat, server, replay):
    for agent in IMPLEMENTATIONS:
        script = calls(("add", {"a": 1, "b": 2}), ("pay", {"to": agent}), ("nope", "{cut"))
        script.parts.insert(0, {"reasoning_content": "Hm."})
        server.will(script, say("Fertig ✓"))
        chat.ask(agent=agent, model=f"openai:{agent}")
    status, out = replay(chat)
    lines = out.splitlines()
    assert (status, lines[:5]) == (0, [f"Turn {n}: The same 2 requests, byte for byte." for n in range(1, 6)])
    assert sorted(lines[5:]) == [f"Not checked: the code of the tool {name}." for name in ("add", "pay")]
    assert replay(chat, "--agent", "pregel")[0] == 0


def test_it_stops_at_the_first_request_that_differs(chat, replay, home):
    chat.ask(), chat.ask()
    changed = home / "changed.py"
    changed.write_text(Path(PROBES).read_text().replace("Add two integers", "Add two numbers"))
    status, out = replay(chat, "--tools", changed)
    assert status == 1 and "Turn 2" not in out
    assert "Turn 1: Request 1 differs in the list of tools" in out and "{+numbers+}" in out
    assert replay(chat, "--system-prompt", "Other.")[0] == 1


def test_a_missing_tool_is_named(chat, replay):
    chat.ask()
    status, out = replay(chat, "--tools", "calculator")
    assert status == 2 and "'add' is not loaded" in out


def test_stops_failures_limits_and_retries_replay(server, home, replay):
    chat = Chat("--max-model-calls", "3")
    server.will(say("Half", never := threading.Event()))
    reach(chat.start(), lambda turn: turn.answer)
    chat.stop()
    server.will(calls(("add", {"a": 1, "b": 2}), ("wait_for", {"file": "never"})))
    reach(chat.start(), lambda turn: any(each.message for each in turn.tool_calls.values()))
    until(lambda: len(chat.runs) == 2)
    chat.stop()
    server.will(ADD, refuse(401), refuse(503), say("At last."), call("fail", {"error": "KeyError"}), ADD, ADD, ADD)
    outcomes = [chat.ask(retry=retry).end.outcome for retry in (False, True, False, False, False)]
    assert outcomes == ["failed", "answered", "failed", "limit", "answered"]
    never.set()
    status, out = replay(chat)
    assert (status, out.count("The same")) == (0, 7), out


@pytest.mark.parametrize("flags", [["--context-tokens", "900"], []])
def test_a_trimmed_history_replays(server, home, replay, flags):
    chat = Chat(*flags)
    for number in range(6):
        server.will(*[refuse(400, "maximum context length")] if number == 4 and not flags else [])
        chat.ask(f"{number} " + "word " * 100)
    assert any(turn.replies[0].trimmed for turn in chat.store.turns("test"))
    assert replay(chat)[0] == 0


def test_approvals_replay_whatever_was_decided(chat, server, replay):
    edit = {"type": "edit", "edited_action": {"name": "pay", "args": {"to": "Al"}}}
    for decision in ({"type": "approve"}, None, edit, {"type": "reject", "message": "No."}, None):
        server.will(call("pay", {"to": "Bo"}))
        chat.ask(**APPROVAL)
        if decision:
            chat.answer({"decisions": [decision]})
    status, out = replay(chat)
    assert (status, out.count("The same")) == (0, 5), out


@pytest.mark.parametrize("agent", ["scratch", "create_agent"])
def test_edits_made_while_held_replay(chat, server, replay, agent):
    chat.ask("Earlier")
    server.will(call("add", {"a": 1, "b": 2}, id="sum"))
    feed = chat.start(controls={"pace": Pace(speed="step")}, agent=agent)
    for number in range(3):
        reach(feed, lambda turn, number=number: len(turn.steps) > number and turn.held)
        ids = [message["id"] for message in messages_of(state_of(chat.store.before("test")[0]))]
        chat.send(Go(edits=[{ids[-1]: "New"}, {"sum": {"a": 5, "b": 5}}, {ids[0]: "Older", ids[-1]: "11"}][number]))
    assert feed.finish().answered and server.told() == ["11"]
    chat.ask()
    assert replay(chat)[0] == 0


@pytest.mark.slow
def test_every_recipe_and_middleware_replays(chat, server, replay):
    for agent in [*(name for name in AGENTS if name not in IMPLEMENTATIONS), "cache"]:
        assert chat.ask("Why?", agent=agent).answered
    server.will(say("A summary."), call("fail", {"error": "ConnectionError", "times": 1}), refuse(503))
    everything = {"agent": "create_agent", "middleware": tuple(MIDDLEWARE), "summarize_at": 50}
    assert chat.ask("I am bo@example.com", **everything).answered
    status, out = replay(chat)
    assert status == 0 and out.count("Skipped") == 1, out


@pytest.mark.parametrize("flags", [[], ["--run-tools", "all"]])
def test_a_call_that_its_node_made_twice_replays_twice(chat, replay, flags):
    assert chat.ask("Refund it", agent="mistakes").answered
    status, out = replay(chat, *flags)
    assert status == 0, out


def test_a_local_models_conversation_replays_without_the_model(chat, server, replay, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            "glassloop.runtime.builtin_engine.start_local", lambda *_: ModelAddress(server.url, provider="local")
        )
        server.will(ADD)
        assert chat.ask(model="local").answered
    monkeypatch.setattr("glassloop.runtime.builtin_engine.start_local", lambda *_: pytest.fail("the model was started"))
    assert replay(chat) == (0, "Turn 1: The same 2 requests, byte for byte.\nNot checked: the code of the tool add.\n")


def test_every_provider_replays_without_its_key_or_server(provider, replay):
    chat, thought = Chat("--context-tokens", "1200"), call("add", {"a": 1, "b": 2})
    thought.parts.insert(0, {"reasoning_content": "Hm."})
    provider.will(thought)
    assert chat.ask().tool_calls and chat.ask(system_prompt="Another.").answered
    assert [chat.ask("word " * 300).replies[0].trimmed for _ in range(2)][-1]
    os.environ.pop(provider.variables[1])
    visits = len(provider.visits)
    status, out = replay(chat)
    assert (status, out.count("The same"), len(provider.visits)) == (0, 4, visits), out


def test_the_command_starts_the_graphs_process_without_waiting_for_langchain():
    code = "import sys, glassloop.cli, glassloop.replay.check_exports; sys.exit('langchain_core' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
