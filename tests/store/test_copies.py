"""Copies of the app that share a database."""

import subprocess
import threading

import pytest

from glassloop.config.errors import Busy
from glassloop.record.turn_commands import Go, Pace
from tests.support.chat import COMMAND, PROBES, Chat, reach, until
from tests.support.server import call, calls, say

pytestmark = pytest.mark.usefixtures("copy")


def test_a_turn_is_watched_and_stopped_from_another_copy(server):
    here, there = Chat(), Chat()
    server.will(call("add", {"a": 1, "b": 2}), say("Partly", threading.Event()))
    feed = here.start()
    reach(feed, lambda turn: turn.answer == "Partly")

    watched = there.runner.follow("test")
    assert [call.message["content"] for call in watched.turn.tool_calls.values()] == ["3"]
    with pytest.raises(Busy):
        there.start()
    there.stop()
    assert (watched.finish().end.outcome, watched.turn.answer) == ("stopped", "Partly")
    assert feed.finish().end.outcome == "stopped"


def test_a_held_step_is_released_from_another_copy():
    here, there = Chat(), Chat()
    feed = here.start(controls={"pace": Pace(speed="step")})
    reach(feed, lambda turn: turn.held)
    there.send(Go())
    assert feed.finish().answered


def test_a_call_is_approved_from_another_copy(server):
    here, there = (Chat("--agent", "create_agent", "--middleware", "approval") for _ in range(2))
    server.will(call("pay", {"to": "Ada"}), say("Paid."))
    assert here.ask().pause
    assert there.answer({"decisions": [{"type": "approve"}]}).answer == "Paid."
    assert here.runs == [["pay", {"to": "Ada"}]]


@pytest.mark.slow
def test_the_turn_of_a_killed_copy_is_interrupted_and_goes_on_elsewhere(server, monkeypatch):
    monkeypatch.setattr("glassloop.store.postgres.locks.GRACE", 0.1)
    there = Chat()
    server.will(calls(("pay", {"to": "Ada"}), ("wait_for", {"file": "never"})))
    with subprocess.Popen([COMMAND, "ask", "Pay Ada", "--thread", "test", "--tools", PROBES]) as killed:
        try:
            watched = until(lambda: there.runner.follow("test"))
            reach(watched, lambda turn: len(there.runs) == 2 and any(c.message for c in turn.tool_calls.values()))
        finally:
            killed.kill()

    assert watched.finish().end.outcome == "interrupted"
    assert there.ask("Go on").answered
    assert server.told()[0] == "paid Ada"
    assert len(there.runs) == 2
