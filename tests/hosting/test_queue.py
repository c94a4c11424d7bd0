"""The queue for the built-in model. A scripted server stands in for llama.cpp."""

import threading

import pytest

from glassloop.models import local
from tests.support.chat import Chat, reach, until
from tests.support.server import say


@pytest.fixture
def people(home, server, monkeypatch):
    (home / "tiny.gguf").write_bytes(b"GGUF")
    monkeypatch.setattr(local, "serve", lambda model: local.Endpoint(server.url, "key"))
    monkeypatch.setattr(local, "warm", lambda *_: None)
    return [Chat("--model", f"local:{home}/tiny.gguf", owner=name) for name in "abc"]


def at(place):
    return lambda turn: turn.waiting and f"number {place} in the queue" in turn.waiting.text


def test_people_see_their_place_and_are_served_in_order(people, server):
    server.will(say(first_done := threading.Event(), "One"), say(second_done := threading.Event(), "Two"), say("Three"))
    first = people[0].start()
    until(lambda: server.bodies)
    reach(second := people[1].start(), at(1))
    reach(third := people[2].start(), at(2))
    assert len(server.bodies) == 1

    first_done.set()
    reach(third, at(1))
    reach(second, lambda turn: not turn.waiting)
    second_done.set()
    assert [feed.finish().answer for feed in (first, second, third)] == ["One", "Two", "Three"]


def test_one_who_stops_leaves_the_queue(people, server):
    server.will(say(first_done := threading.Event(), "One"))
    people[0].start()
    until(lambda: server.bodies)
    reach(people[1].start(), at(1))
    reach(third := people[2].start(), at(2))

    people[1].stop()
    reach(third, at(1))
    first_done.set()
    assert third.finish().answered
    assert len(server.bodies) == 2
