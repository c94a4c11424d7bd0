"""A command names the pause or the turn that it is for, so a second click does nothing."""

import pytest

from glassloop.config.errors import UsageError
from glassloop.log import approval
from glassloop.record.turn_commands import Go, Pace, Stop
from glassloop.runtime.engine import RunControls
from tests.support.chat import Chat, reach
from tests.support.server import call, calls

APPROVAL = {"agent": "create_agent", "middleware": ("approval",)}


def decide(chat, turn, place, decision):
    [interrupt] = turn.pause.interrupts
    controls = RunControls(chat.settings.server)
    chat.runner.decide(chat.thread, turn.pause_id, interrupt.id, place, decision, chat.setup.model, controls)
    return chat.runner.follow(chat.thread).finish()


def test_a_late_next_step_does_not_release_the_step_after(chat, server):
    server.will(call("pay", {"to": "Bo"}))
    feed = chat.start(controls={"pace": Pace(speed="step")})
    click = Go(pause=reach(feed, lambda turn: turn.pause_id).pause_id)
    chat.send(click)
    chat.send(click)
    reach(feed, lambda turn: turn.pause_id not in ("", click.pause))
    chat.send(click)
    assert [event.kind for event in chat.store.last_turn(chat.thread).events].count("continued") == 1
    chat.stop()
    assert chat.runs == []


def test_a_question_for_a_turn_that_has_it_already_starts_nothing(chat, server):
    controls = RunControls(chat.settings.server)
    for question in ("One", "One", "Two"):
        chat.runner.ask(chat.thread, question, chat.setup, controls, number=0).finish()
    assert [turn.question for turn in chat.store.turns(chat.thread)] == ["One", "Two"]


def test_a_late_approval_or_stop_spares_the_next_request(chat, server):
    chat.ask()
    server.will(call("pay", {"to": "Bo"}), call("pay", {"to": "Cy"}))
    first = chat.ask(**APPROVAL)
    for _ in range(2):
        assert decide(chat, first, 0, approval.approve()).pause
    chat.send(Stop(turn=0))
    assert chat.store.last_turn(chat.thread).pause
    assert chat.runs == [["pay", {"to": "Bo"}]]


def test_a_decision_on_one_of_two_calls_outlives_a_restart(chat, server):
    server.will(calls(("pay", {"to": "Bo"}), ("pay", {"to": "Cy"})))
    turn = decide(chat, chat.ask(**APPROVAL), 0, approval.reject(""))
    turn = decide(Chat(), turn, 1, approval.approve())
    assert [made.rejected for made in turn.tool_calls.values()] == [True, False]
    assert chat.runs == [["pay", {"to": "Cy"}]]


@pytest.mark.parametrize(("args", "fault"), [({"too": "Al"}, "has no 'too'"), ({"to": 5}, "to: 5 is not of type")])
def test_an_edit_that_does_not_fit_the_tool_is_not_stored(chat, server, args, fault):
    server.will(call("pay", {"to": "Bo"}))
    turn = chat.ask(**APPROVAL)
    [request] = approval.requests_in(turn.pause.interrupts[0])
    with pytest.raises(UsageError, match=fault):
        decide(chat, turn, 0, approval.edit(request, args))
    assert chat.store.last_turn(chat.thread).events == turn.events
