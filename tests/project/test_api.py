"""The public API."""

import pytest

import glassloop
from tests.support.chat import PROBES
from tests.support.server import call, refuse, say


def test_ask_runs_a_turn_and_a_thread_goes_on(home, server):
    server.will(call("add", {"a": 1, "b": 2}), say("Three"))
    answer = glassloop.ask("Add", agent="create_agent", tools=[PROBES])
    assert (answer.text, answer.outcome, answer.steps) == ("Three", "answered", ("model", "tools", "model"))
    glassloop.ask("And then?", thread=answer.thread)
    assert "Three" in str(server.requests[-1])


def test_a_turn_that_is_not_answered_says_why(home, server):
    server.will(refuse(401), call("pay", {"to": "sam"}))
    failed = glassloop.ask("Hello")
    assert failed.outcome == "failed"
    assert "OPENAI_API_KEY" in failed.detail
    assert glassloop.ask("Pay", agent="create_agent", middleware=["approval"], tools=[PROBES]).outcome == "waiting"


def test_wrong_usage_raises(home):
    with pytest.raises(glassloop.GlassloopError, match="no agent 'scrach'"):
        glassloop.ask("Hello", agent="scrach")
