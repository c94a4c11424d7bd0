"""Every limit holds and can be set, and a long history is trimmed by whole turns."""

import json
from concurrent import futures
from pathlib import Path

import pytest

from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.log import captions
from tests.support.chat import Chat, until
from tests.support.server import call, refuse, say


def questions_in(request):
    return [message["content"][:2] for message in request["messages"] if message["role"] == "user"]


def test_a_loop_ends_after_25_model_calls(chat, server, agent):
    server.will(*[call("add", {"a": 1, "b": 2})] * 25)
    end = chat.ask(agent=agent).end
    assert (end.outcome, len(server.bodies)) == ("limit", 25)
    assert "25 model calls" in end.message and "--max-model-calls" in end.message
    assert chat.ask(agent=agent).answered
    assert server.told() == ["3"] * 25


def test_the_last_allowed_call_may_answer(home, server, agent):
    server.will(call("add", {"a": 1, "b": 2}))
    assert Chat("--max-model-calls", "2").ask(agent=agent).answered


def test_a_pause_does_not_reset_the_count(home, server):
    chat = Chat("--max-model-calls", "1", "--agent", "create_agent", "--middleware", "approval")
    server.will(call("pay", {"to": "Sam"}))
    chat.ask()
    assert chat.answer({"decisions": [{"type": "approve"}]}).end.outcome == "limit"


@pytest.mark.parametrize(("flags", "limit"), [((), 100_000), (("--max-message-chars", "10"), 10)])
def test_a_message_over_the_limit_is_refused(home, flags, limit):
    chat = Chat(*flags)
    with pytest.raises(UsageError, match=f"limit of {limit:,} characters"):
        chat.ask("x" * (limit + 1))
    assert chat.store.turn_count(chat.thread) == 0
    assert chat.ask("x" * limit).answered


@pytest.mark.parametrize(
    ("flags", "limit"), [((), 50_000), (("--max-result-chars", "300"), 300), (("--context-tokens", "8000"), 4000)]
)
def test_a_huge_result_is_cut_and_marked(home, server, flags, limit):
    server.will(call("echo", {"value": "é", "times": 10_000_000}))
    [made] = Chat(*flags).ask().tool_calls.values()
    [told] = server.told()
    assert (len(told), made.cut_from) == (limit, 10_000_000)
    assert told.endswith("[Cut: the whole result has 10,000,000 characters.]")
    assert sum(file.stat().st_size for file in home.glob("glassloop.db*")) < 2_000_000


@pytest.mark.parametrize("before", [[], ["Half"]])
def test_a_silent_model_is_an_error(home, server, silence, before):
    server.will(say(*before, silence))
    turn = Chat("--timeout", "1").ask()
    assert "stayed silent" in turn.end.message and "--timeout" in turn.end.message
    assert len(turn.replies[0].retries) == 0


def test_a_silent_tool_is_an_error_and_is_not_retried(home, server, monkeypatch):
    def time_is_up(calls, timeout):
        """As soon as the tool runs. A real time-out that is short enough for a test would end a slow model call too."""
        until(lambda: chat.runs)
        return futures.wait(calls, 0)

    monkeypatch.setattr("glassloop.runtime.tool_boundary.wait", time_is_up)
    server.will(call("wait_for", {"file": "late"}))
    chat = Chat("--timeout", "50")
    assert chat.ask().answered
    (home / "late").touch()
    assert "no answer in 50 s and may still be running" in server.told()[0]
    assert len(chat.runs) == 1


def test_a_long_history_is_trimmed_by_whole_turns_for_the_request_only(home, server, agent):
    chat = Chat("--context-tokens", "2000", "--agent", agent)
    for number in range(5):
        server.will(call("add", {"a": number, "b": 1}))
        turn = chat.ask(f"Q{number} " + "word " * 300)
    assert server.requests[-1]["messages"][0]["role"] == "system"
    assert questions_in(server.requests[-1]) == ["Q3", "Q4"]
    assert captions.trimmed(3) in [mark for step in turn.steps.values() for mark in captions.marks(step)]
    Chat().ask("Q5")
    assert questions_in(server.requests[-1]) == [f"Q{number}" for number in range(6)]


def test_an_unknown_context_is_found_once_from_a_refusal(chat, server):
    def too_long(request):
        return len(json.dumps(request)) > 12_000

    server.otherwise = lambda request: refuse(400, "context length exceeded") if too_long(request) else say("Done.")
    turns = [chat.ask(f"Q{number} " + "word " * 400) for number in range(10)]
    assert all(turn.answered for turn in turns) and turns[-1].replies[0].trimmed
    assert sum(map(too_long, server.requests)) == 1


def test_a_message_too_big_for_the_context_does_not_block_the_next(chat, server, agent):
    server.otherwise = lambda request: refuse(413) if len(json.dumps(request)) > 12_000 else say("Done.")
    assert "too big" in chat.ask("word " * 5000, agent=agent).end.message
    assert chat.ask("Q1", agent=agent).answered
    assert questions_in(server.requests[-1]) == ["Q1"]


def test_every_limit_is_in_the_docs():
    doc = (Path(__file__).parents[2] / "docs/errors.md").read_text()
    rows = {line.split("`")[1]: line for line in doc.splitlines() if line.startswith("| `--")}
    for name, limit in Limits.model_fields.items():
        assert f"| {limit.default:,} |" in rows["--" + name.replace("_", "-")]
