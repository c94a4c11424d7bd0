import pytest

from glassloop.log import captions
from tests.support.server import call, calls

ADD, OTHER = ("add", {"a": 1, "b": 2}), ("add", {"a": 2, "b": 2})
MARK = "add: the same call gave the same result 3 times in a row"


def marks_of(turn):
    return [mark for step in turn.steps.values() for mark in captions.marks(step)]


@pytest.mark.parametrize("agent", ["scratch", "create_agent"])
def test_the_third_same_call_with_the_same_result_is_marked(chat, server, agent):
    server.will(call(*ADD), call("add", {"b": 2, "a": 1}), call(*ADD))
    assert marks_of(chat.ask(agent=agent)) == marks_of(chat.store.last_turn(chat.thread)) == [MARK]


def test_a_repeated_pair_of_calls_is_marked(chat, server):
    server.will(*(calls(ADD, OTHER) for _ in range(3)))
    assert marks_of(chat.ask()) == [MARK, MARK]


def test_another_call_in_between_or_another_result_is_no_repeat(chat, server):
    recovers = call("fail", {"error": "ToolException", "times": 2})
    server.will(call(*ADD), call(*ADD), call(*OTHER), call(*ADD), recovers, recovers, recovers)
    assert marks_of(chat.ask()) == []
