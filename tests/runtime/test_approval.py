"""Nothing makes an unapproved call run, or an approved one run twice."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from glassloop.config.errors import Busy, UsageError
from glassloop.log.repair_history import DECLINED
from glassloop.runtime.engine import RunControls
from tests.support.chat import Chat
from tests.support.server import call, calls

APPROVAL = ("--agent", "create_agent", "--middleware", "approval")
PAID = [["pay", {"to": "Sam"}]]


def decide(*decisions):
    return {"decisions": [{"type": d} if isinstance(d, str) else d for d in decisions]}


def edit(args, name="pay"):
    return {"type": "edit", "edited_action": {"name": name, "args": args}}


def resume(chat, turn, answer):
    answers = {interrupt.id: answer for interrupt in turn.pause.interrupts}
    return chat.runner.resume(chat.thread, answers, chat.setup.model, RunControls(chat.settings.server)).finish()


def checkpoints(chat):
    return list(chat.workspace.database.checkpointer().list(None))


@pytest.fixture
def chat(home):
    return Chat(*APPROVAL)


@pytest.fixture
def waiting(chat, server):
    server.will(call("pay", {"to": "Sam"}))
    turn = chat.ask()
    assert turn.pause and not chat.runs
    return turn


def test_each_call_gets_its_own_decision(chat, server):
    server.will(calls(*(("pay", {"to": name}) for name in ("Ann", "Bob", "Cy")), ("add", {"a": 1, "b": 2})))
    chat.ask()
    assert chat.answer(decide("approve", edit({"to": "Bea"}), {"type": "reject", "message": "Not Cy."})).answered
    assert sorted(args.get("to", "") for _, args in chat.runs) == ["", "Ann", "Bea"]
    assert any("Not Cy." in told for told in server.told())
    assert chat.ask().answered
    assert checkpoints(chat) == []


@pytest.mark.parametrize(("decision", "runs"), [("approve", PAID), ("reject", [])])
def test_a_request_survives_a_restart_with_approval_switched_off(waiting, decision, runs):
    restarted = Chat("--agent", "scratch")
    assert restarted.runner.follow(restarted.thread).turn.pause == waiting.pause
    assert restarted.answer(decide(decision)).answered
    assert restarted.runs == runs


def test_a_request_keeps_waiting_while_its_tool_is_not_loaded(chat, waiting):
    with pytest.raises(UsageError, match="not loaded"):
        Chat("--tools", "calculator").answer(decide("approve"))
    assert chat.answer(decide("approve")).answered


def test_a_new_message_declines_the_call(chat, waiting, server, agent):
    assert chat.ask("Never mind", agent=agent, middleware=()).answered
    assert server.told() == [DECLINED]
    with pytest.raises(UsageError, match="no longer waiting"):
        resume(chat, waiting, decide("approve"))
    assert chat.runs == checkpoints(chat) == []


def test_stop_declines_the_call(chat, waiting):
    chat.stop()
    assert chat.store.last_turn(chat.thread).end.outcome == "declined"
    assert chat.ask().answered and chat.runs == []


def test_answers_at_the_same_moment_run_the_call_once(chat, waiting):
    def approve(tab):
        try:
            return resume(tab, waiting, decide("approve")).answered
        except (Busy, UsageError):
            return False

    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(approve, [chat, chat, Chat(), Chat()])) == 1
    assert chat.runs == PAID


def test_a_second_click_does_not_approve_the_next_request(chat, waiting, server):
    server.will(call("pay", {"to": "Eve"}))
    assert resume(chat, waiting, decide("approve")).pause
    with pytest.raises(UsageError, match="no longer waiting"):
        resume(chat, waiting, decide("approve"))
    assert chat.runs == PAID


def test_an_invalid_answer_is_refused_and_does_not_stick(chat, waiting):
    wrong_edits = [edit({}), edit("Bob"), edit({"a": 1, "b": 2}, "add"), {"type": "edit"}]
    wrong = ["yes", 5, {"type": ["approve"]}, {"type": "reject", "message": 5}, *wrong_edits]
    for answer in [None, True, "approve", {}, decide(), decide("approve", "approve"), *map(decide, wrong)]:
        with pytest.raises(UsageError):
            chat.answer(answer)
    assert chat.answer(decide("approve")).answered
    assert chat.runs == PAID


def test_a_request_whose_checkpoint_is_lost_fails_plainly(chat, waiting, server):
    chat.workspace.engine_for(chat.setup).forget(chat.store.key(chat.thread), 0)
    end = chat.answer(decide("approve")).end
    assert (end.outcome, end.traceback) == ("failed", "")
    assert "nothing was run" in end.message
    assert chat.ask().answered and chat.runs == []
