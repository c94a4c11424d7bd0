import threading
from pathlib import Path

import pytest

from glassloop.config.model_spec import ModelAddress
from glassloop.log import captions
from glassloop.models.local.repetition import repeats_itself
from tests.support.server import calls, say


def stopped_at(text):
    return next((length for length in range(0, len(text), 4) if repeats_itself(text[:length])), None)


@pytest.mark.parametrize(
    "loop",
    [
        "The weather in Oslo is 3.5 degrees. " * 99,
        "very " * 999,
        "".join(f"{number}. Check the weather in Madrid.\n" for number in range(1, 99)),
        'get_weather{"city": "Oslo"}' * 99,
        "天气很好。" * 999,
    ],
)
def test_a_loop_is_noticed_within_a_few_lines(loop):
    assert stopped_at("Here is what I found. " + loop) < 240


@pytest.mark.parametrize(
    "text",
    [
        "Ha ha ha ha ha ha! No, no, no, no.",
        "".join(f"7 x {number} = {7 * number}\n" for number in range(40)),
        "| a | b |\n|" + "-" * 150 + "|---|\n",
        f"It is {10**200}.",
        'roll_dice{"sides": 6}' * 4,
        (Path(__file__).parents[3] / "LICENSE").read_text(),
    ],
)
def test_ordinary_repeats_are_left_alone(text):
    assert stopped_at(text) is None


@pytest.fixture
def ask_local(chat, server, monkeypatch):
    """The scripted server stands in for llama.cpp."""
    monkeypatch.setattr(
        "glassloop.runtime.builtin_engine.start_local", lambda *_: ModelAddress(server.url, provider="local")
    )
    return lambda: chat.ask(model="local")


def test_a_local_reply_that_loops_is_stopped_and_marked(ask_local, server):
    server.will(say(*["It is raining in Oslo. "] * 9, never := threading.Event(), "And more."))
    turn = ask_local()
    never.set()
    assert turn.answer == "It is raining in Oslo. " * 7
    assert captions.marks(*turn.steps.values()) == ["Repaired: the reply kept repeating itself, so it was stopped"]
    assert ask_local().answer == "Done."


def test_a_call_that_is_repeated_without_end_runs_once(ask_local, server, chat):
    server.will(calls(*[("pay", {"to": "Bo"})] * 50))
    assert ask_local().answered
    assert chat.runs == [["pay", {"to": "Bo"}]]


def test_another_providers_reply_is_never_stopped(chat, server):
    server.will(say(*["again "] * 99))
    assert chat.ask().answer == "again " * 99
