"""Edits, answers, approvals and forks in a user's graph. `own` runs a test on an Agent Server too."""

import json
from uuid import uuid4

import pytest

from glassloop.config.errors import UsageError
from glassloop.log import approval
from glassloop.log.inspection import RunningTime
from glassloop.log.repair_history import UNKNOWN
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import OVERWRITE, Go, Pace
from glassloop.replay.edit_and_regenerate import edit_message, regenerate
from glassloop.replay.fork import Changes, fork, fork_before
from glassloop.runtime.engine import RunControls
from glassloop.user_graphs.broken_history import close_and_go_on, fault_of, turn_that_broke
from tests.support.chat import reach
from tests.support.server import call, say


@pytest.fixture
def paid(project):
    file = project / "payments.jsonl"
    file.write_text("")
    return lambda: [tuple(json.loads(line).values()) for line in file.read_text().splitlines()]


def waits(chat):
    """The last turn, once it has ended or waits for the user."""
    return reach(chat.runner.follow(chat.thread), lambda turn: turn.end or turn.pause_id)


def held_at(chat, node, question="Go", **setup):
    chat.start(question, controls={"pace": Pace(breakpoints=(node,))}, **setup)
    return waits(chat)


def go(chat, **changes):
    chat.send(Go(pause=waits(chat).pause_id, **changes))
    return waits(chat)


def decide(chat, answer, node=""):
    turn = waits(chat)
    [asked] = [each for each in turn.pause.interrupts if node in ("", each.node)]
    chat.runner.decide(chat.thread, turn.pause_id, asked.id, 0, answer, chat.setup.model, RunControls())
    return waits(chat)


def retry(chat):
    failed = waits(chat)
    chat.start(failed.question, retry=True, graph=failed.setup.graph)
    return waits(chat)


def forked(chat, turn, node, pace=None, **changes):
    step, controls = [step for step in turn.steps.values() if step.node == node][-1], RunControls(pace=pace or Pace())
    chat.thread = fork(chat.runner, chat.thread, turn, step, Changes(turn.setup, **changes), controls)
    return waits(chat)


def test_an_edit_holds_through_an_interrupt_a_failure_and_a_fork(local, model, paid):
    model.will(call("pay", {"to": "Bo!", "amount": 500}, id="fee"))
    held_at(local, "tools", graph="bank_by_call")
    assert "not of type 'integer'" in go(local, edits={"fee": {"to": "Bo!", "amount": "five"}}).refusal
    go(local, edits={"fee": {"to": "Bo!", "amount": 5}})
    first = decide(local, approval.approve())
    assert first.end.outcome == "failed"
    assert retry(local).pause.interrupts[0].value["args"]["amount"] == 5  # one approval is good for one run
    assert decide(local, approval.approve()).answered
    assert paid() == [("Bo!", 5)] * 2
    assert forked(local, first, "tools").pause.interrupts[0].value["args"]["amount"] == 5


def test_a_retry_after_a_restart_shows_the_call_as_it_was_edited(local, model, paid):
    model.will(call("pay", {"to": "Bo"}, id="fee"))
    turn, controls = local.ask(graph="bank"), RunControls(pace=Pace(breakpoints=("tools",)))
    answers = {turn.pause.interrupts[0].id: {"decisions": [approval.approve()]}}
    local.runner.resume(local.thread, answers, local.setup.model, controls)
    assert waits(local).held
    local.runner.running(local.thread).abandon()
    local.start("Go", {"pace": controls.pace}, retry=True, graph="bank")
    [shown] = go(local, edits={"fee": {"to": "Bo", "amount": 7}}).carried_over
    assert (shown.args, shown.edited, shown.status, paid()) == ({"to": "Bo", "amount": 7}, True, "success", [("Bo", 7)])


def test_a_used_approval_does_not_let_a_retry_or_a_fork_pay_again(own, model, paid):
    model.will(call("pay", {"to": "Bo!"}, id="fee"))
    own.ask(graph="bank")
    failed, original = decide(own, approval.approve()), own.thread
    again = forked(own, failed, "tools")
    assert again.decisions.guarded(again.held) == ["fee"]
    own.stop()
    own.thread = original
    assert retry(own).held and len(paid()) == 1
    assert go(own).answered and len(paid()) == 2


@pytest.mark.parametrize(
    ("decision", "payments", "told"),
    [
        (approval.approve(), [("Bo", 1)], "paid Bo 1"),
        ({"type": "edit", "edited_action": {"name": "pay", "args": {"to": "Al"}}}, [("Al", 1)], "paid Al 1"),
        (approval.reject(""), [], "Ignored."),
        (approval.respond("Ask Cy."), [], "Ask Cy."),
    ],
)
def test_a_request_in_agent_inboxs_shape_is_an_approval(own, model, paid, decision, payments, told):
    model.will(call("pay", {"to": "Bo"}, id="fee"))
    [request] = approval.requests_in(own.ask(graph="bank_inbox").pause.interrupts[0])
    assert (request.name, request.args, request.description) == ("pay", {"to": "Bo"}, "A **fee**.")
    made = decide(own, decision).tool_calls["fee"]
    assert (paid(), model.told(), made.rejected) == (payments, [told], not payments)
    assert made.args == {"to": payments[0][0] if payments else "Bo"}


def test_each_interrupt_has_its_own_answer_and_a_wrong_one_can_be_given_again(own):
    asked = own.ask('{"item": "hat"}', graph="order").pause.interrupts
    assert {each.node: each.value for each in asked} == {"ask_colour": "Which colour?", "ask_count": "How many?"}
    with pytest.raises(UsageError, match="answer is empty"):
        decide(own, " ", "ask_colour")
    [colour] = [each.id for each in asked if each.node == "ask_colour"]
    turn = own.runner.resume(own.thread, {colour: "red"}, own.setup.model, RunControls()).finish()
    assert [each.node for each in turn.pause.interrupts] == ["ask_count"]
    turn = decide(own, "two")
    assert [(each.question, each.answer) for each in turn.answers] == [("Which colour?", "red"), ("How many?", "two")]
    assert "invalid literal" in turn.end.message

    if len(retry(own).pause.interrupts) > 1:  # a server can only forget all the answers of a superstep
        decide(own, "red", "ask_colour")
    assert decide(own, 2, "ask_count").end.output == {"item": "hat", "colour": "red", "count": 2}


def test_any_channel_of_a_subgraph_can_be_edited_and_stays_so_after_an_interrupt(local):
    held_at(local, "checkout:confirm", '{"item": "wine"}', graph="basket")
    assert "no channel 'prize'. It has: item, receipt, price, extras" in go(local, update={"prize": 1}).refusal
    assert "value for price is wrong" in go(local, update={"extras": ["lost"], "price": {"cents": "few"}}).refusal
    go(local, update={"price": {"cents": 5}, "extras": ["box"]})
    assert decide(local, "yes").end.output["receipt"] == "5 with bag, box"


def test_a_held_step_reads_the_edited_channel(local):
    held_at(local, "checkout:bill", '{"item": "tea"}', graph="basket")
    assert go(local, update={"extras": {OVERWRITE: ["box"]}}).end.output["receipt"] == "500 with box"


def test_a_fork_updates_the_state_inside_a_subgraph_and_counts_only_its_own_time(local):
    events = local.ask('{"item": "tea"}', graph="basket").events
    turn = Turn(0, [event.model_copy(update={"at": event.at - 1000}) for event in events])
    with pytest.raises(UsageError, match="no channel 'extra'"):
        forked(local, turn, "checkout:bill", update={"extra": ["box"]})
    new = forked(local, turn, "checkout:bill", update={"extras": ["box"]})
    assert new.end.output["receipt"] == "500 with bag, box"
    assert RunningTime(new).total < 500
    again = forked(local, new, "checkout:bill", update={"extras": ["bow"]})
    assert again.end.output["receipt"] == "500 with bag, box, bow"


def test_a_fork_holds_at_a_breakpoint_and_marks_a_typed_result(own, model):
    model.will(call("price", {"item": "tea"}, id="tea"))
    held = forked(own, own.ask(), "think", Pace(breakpoints=("think",)), results={"tea": "tea: 9"})
    assert ([step.node for step in held.held], len(model.bodies)) == (["think"], 2)
    made = go(own).tool_calls["tea"]
    assert (made.result, made.result_edited, model.told()) == ("tea: 9", True, ["tea: 9"])


def test_regenerate_keeps_what_tools_did_and_an_edit_asks_before_they_run_again(own, model):
    model.will(call("price", {"item": "tea"}), say("Old."), say("New."), call("price", {"item": "jam"}))
    turn = own.ask("Tea?")
    own.thread = regenerate(own.runner, own.thread, turn, turn.setup, RunControls(), uuid4().hex)
    assert (waits(own).answer, model.told()) == ("New.", ["tea: 5"])
    own.thread = edit_message(own.runner, own.thread, waits(own), "Jam?", turn.setup, RunControls(), uuid4().hex)
    assert [step.node for step in waits(own).held] == ["tools"]
    assert go(own).answered and model.told() == ["jam: 5"]


def test_a_node_that_calls_a_tool_by_itself_is_held_too(local, paid):
    turn = local.ask("Bo", graph="till")
    local.thread = regenerate(local.runner, local.thread, turn, turn.setup, RunControls(), uuid4().hex)
    assert waits(local).held and len(paid()) == 1
    assert go(local).answered and len(paid()) == 2


def broken(chat, model):
    """The second turn leaves a call open, whose id the first turn mentions. The third is refused."""
    model.will(say("Fine."), call("price", {"item": "bug"}, id="call_1"))
    for question in ("What is call_1?", "Two", "Three"):
        chat.ask(question)
    assert model.refusals == ["a call with no result"]
    return turn_that_broke(chat.store, chat.thread, fault_of(chat.store, chat.thread))


def test_a_fork_from_before_the_open_call_works(own, model):
    own.thread = fork_before(own.runner, own.thread, broken(own, model))
    assert own.ask("Four").answered
    assert [m["content"] for m in model.requests[-1]["messages"][1:]] == ["What is call_1?", "Fine.", "Four"]


def test_an_open_call_can_be_closed_as_unknown(own, model):
    broken(own, model)
    for _ in range(2):  # a double click
        turn = close_and_go_on(own.runner, own.thread, own.setup, RunControls(), number=3).finish()
    assert (turn.number, [reply.text for reply in turn.transcript]) == (3, ["Done."])
    assert [m["content"] for m in model.requests[-1]["messages"][3:]] == ["Two", None, UNKNOWN, "Three"]
    assert own.ask("Four").answered and not fault_of(own.store, own.thread)
