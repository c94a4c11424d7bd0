"""What a visitor's runner allows."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from glassloop.config.errors import Busy, UsageError
from glassloop.config.model_spec import ModelAddress
from glassloop.hosting import load_hosting
from glassloop.hosting.guest_runner import GuestRunner
from glassloop.runtime.engine import RunControls
from tests.support.chat import KEY, Chat, until
from tests.support.server import ModelServer, call, say

APPROVAL = ("--agent", "create_agent", "--middleware", "approval")
YES = {"decisions": [{"type": "approve"}]}


def guest(*flags, owner="ada", thread="test"):
    """Each is on a copy of its own."""
    chat = Chat("--trusted-network", *flags, owner=owner, thread=thread)
    chat.runner = GuestRunner(chat.workspace, load_hosting(chat.settings), owner)
    return chat


def test_runs_at_once_are_limited_for_each_person_across_copies(copy, server):
    first, second = guest("--max-runs", "1"), guest("--max-runs", "1", thread="second")
    server.will(say(threading.Event()))
    first.start()
    until(lambda: server.bodies)

    with pytest.raises(Busy, match="already have 1 turn running"):
        second.start()
    assert second.store.find("second") is None
    assert guest("--max-runs", "1", owner="bob").ask().answered
    first.stop()
    assert second.ask().answered
    assert second.ask().answered


def test_a_pause_gives_up_its_seat_and_needs_one_to_go_on(copy, server):
    paused, other = guest("--max-runs", "1", *APPROVAL), guest("--max-runs", "1", thread="other")
    server.will(call("pay", {"to": "Bob"}), say(threading.Event()))
    assert paused.ask().pause
    other.start()
    until(lambda: len(server.bodies) == 2)

    with pytest.raises(Busy):
        paused.answer(YES)
    other.stop()
    assert paused.answer(YES).answered


def test_turns_in_a_minute_are_limited_across_copies(copy, monkeypatch):
    monkeypatch.setattr("glassloop.hosting.quota.time", clock := SimpleNamespace(time=lambda: 1000))
    here, there = (guest("--max-turns-per-minute", "2") for _ in range(2))
    here.ask()
    clock.time = lambda: 1020
    there.ask()

    for _ in range(2):  # a refusal does not count
        with pytest.raises(Busy, match=r"2 turns a minute\. Try again in 40 s"):
            here.ask()
    assert guest("--max-turns-per-minute", "2", owner="bob").ask().answered
    clock.time = lambda: 1060
    assert here.ask().answered
    assert here.store.turn_count("test") == 3


def test_an_answer_that_is_refused_uses_up_nothing(home, server):
    chat = guest("--max-turns-per-minute", "2", "--max-runs", "1", *APPROVAL)
    server.will(call("pay", {"to": "Bob"}))
    chat.ask()
    with pytest.raises(UsageError):
        chat.answer("nonsense")
    assert chat.answer(YES).answered


@pytest.mark.parametrize("limit", ["--max-runs", "--max-turns-per-minute"])
def test_a_rush_never_gets_past_a_limit(copy, server, limit):
    server.otherwise = lambda request: say(threading.Event())
    copies = [guest(limit, "3"), guest(limit, "3")]

    def start(number):
        chat = copies[number % 2]
        try:
            return chat.runner.ask(str(number), "Go", chat.setup, RunControls())
        except Busy:
            return None

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(start, range(8)))
    for number in range(8, 12):
        start(number)
    started = copies[0].store.newest(20)
    assert len(started) == 3
    for conversation in started:
        copies[int(conversation.id) % 2].runner.delete(conversation.id)


def test_the_model_and_its_server_are_the_operators_whatever_is_asked_for(home, server):
    chat, theirs = guest(*APPROVAL), ModelServer()
    controls, setup = (
        RunControls(ModelAddress(theirs.url)),
        chat.setup.model_copy(update={"model": "local:chosen.gguf"}),
    )
    server.will(call("pay", {"to": "Bob"}))

    [request] = chat.runner.ask("test", "Go", setup, controls).finish().pause.interrupts
    assert chat.runner.resume("test", {request.id: YES}, "openai:dear", controls).finish().answered
    theirs.close()
    assert theirs.bodies == []
    assert [request["model"] for request in server.requests] == ["scripted"] * 2
    assert server.keys == [f"Bearer {KEY}"] * 2
