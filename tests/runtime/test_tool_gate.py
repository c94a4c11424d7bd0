"""Approval holds under every agent, and a call that a chat's family has made is not repeated unasked."""

import pytest
from langchain_core.messages import ToolCall

from glassloop.cli import run
from glassloop.config.agents import AGENTS
from glassloop.log import approval, captions
from glassloop.log.repeats import what_happened
from glassloop.replay.edit_and_regenerate import edit_message, regenerate
from glassloop.replay.fork import Changes, fork, fork_before
from glassloop.runtime.engine import RunControls
from glassloop.runtime.tool_boundary import run_tool
from glassloop.store.conversations import new_id
from tests.support.chat import IMPLEMENTATIONS, PROBES, Chat, reach
from tests.support.server import call, calls, refuse, say

ON = {"middleware": ("approval",)}
YES = {"decisions": [approval.approve()]}
PAY_BO = call("pay", {"to": "Bo"})


def waits(chat):
    return reach(chat.runner.follow(chat.thread), lambda turn: turn.end or turn.pause)


def told_of_earlier(turn):
    [interrupt] = turn.pause.interrupts
    return [what_happened(earlier, approval.requests_in(interrupt)[0].args) for earlier in interrupt.earlier]


def edited(chat, number, question):
    [turn] = chat.store.turns(chat.thread, number, number)
    controls = RunControls(chat.settings.server)
    chat.thread = edit_message(chat.runner, chat.thread, turn, question, chat.setup, controls, new_id())
    return waits(chat)


@pytest.mark.parametrize("agent", [name for name, entry in AGENTS.items() if entry.runs_tools])
def test_every_agent_waits_for_approval_also_across_a_restart(chat, server, agent):
    both = calls(("add", {"a": 1, "b": 2}), ("pay", {"to": "Bo"}), ("pay", {"to": "Cy"}))
    server.will(*[say("general")] * (agent == "route"), both)
    [interrupt] = chat.ask(agent=agent, **ON).pause.interrupts
    assert ([request.args for request in approval.requests_in(interrupt)], chat.runs) == (
        [{"to": "Bo"}, {"to": "Cy"}],
        [],
    )
    turn = Chat().answer({"decisions": [approval.reject("Not Bo."), approval.approve()]})
    assert turn.answered and [made.rejected for made in turn.tool_calls.values()] == [False, True, False]
    assert sorted(chat.runs) == [["add", {"a": 1, "b": 2}], ["pay", {"to": "Cy"}]]
    assert "you rejected pay, you approved pay" in map(captions.doing, turn.steps.values())


def test_a_recipe_is_listed_as_running_tools_if_it_uses_the_boundary():
    assert all(entry.runs_tools == (entry.source.count("run_tool") > 1) for entry in AGENTS.values())


def test_all_implementations_tell_the_model_of_a_decision_in_the_same_words(chat, server):
    to_al, last_requests = {"type": "edit", "edited_action": {"name": "pay", "args": {"to": "Al"}}}, set()
    for chat.thread in IMPLEMENTATIONS:
        server.will(calls(*(("pay", {"to": to}, to) for to in ("Bo", "Cy", "Di"))), say("Done."))
        chat.ask(agent=chat.thread, **ON)
        chat.answer({"decisions": [to_al, approval.reject(""), approval.reject("No.")]})
        last_requests.add(frozenset(map(str, server.requests[-1]["messages"])))  # the middleware puts rejections first
    assert len(last_requests) == 1 and chat.runs == [["pay", {"to": "Al"}]] * 5


def test_approval_that_is_switched_on_in_the_middle_of_a_turn_holds(chat, server, silence):
    late = call("pay", {"to": "Bo"})
    late.parts.insert(0, silence)
    server.will(late)
    feed = chat.start()
    reach(feed, lambda turn: turn.replies)
    chat.runner.needs_approval = lambda: ["pay"]
    silence.set()
    assert feed.finish().pause and not chat.runs
    assert chat.answer(YES).answered and len(chat.runs) == 1


def test_a_side_effect_that_cannot_reach_a_gate_does_not_run(chat):
    result = run_tool(chat.workspace.toolbox().tools, ToolCall(name="pay", args={"to": "Bo"}, id="one"))
    assert (result.status, chat.runs) == ("error", [])


def test_ask_exits_with_3_under_any_agent(home, server):
    server.will(PAY_BO)
    flags = "ask", "--agent", "pregel", "--middleware", "approval", "--thread", "test", "--tools", PROBES
    assert [run([*flags, last]) for last in ("Go", "--approve")] == [3, 0]


def test_what_was_taken_back_is_asked_about(chat, server, agent):
    server.will(PAY_BO, refuse(401), PAY_BO)
    chat.thread = fork_before(chat.runner, chat.thread, chat.ask(agent=agent), as_version=True)
    assert told_of_earlier(chat.ask(agent=agent))[0].startswith("This call already ran in another version")
    assert chat.answer({"decisions": [approval.reject("")]}).answered and len(chat.runs) == 1


def test_a_later_turn_that_an_edit_left_behind_is_asked_about_until_the_user_has_said_yes(chat, server):
    server.will(say("Hi."), PAY_BO, say("Paid."))
    chat.ask("first")
    chat.ask("Pay Bo")
    server.will(call("pay", {"to": "Mr Bo"}), say("Paid."), call("pay", {"to": "Cy"}), say("Paid."), PAY_BO)
    assert told_of_earlier(edited(chat, 0, "Pay Bo"))[0].startswith("A call to pay already ran")
    assert chat.answer(YES).answered
    assert chat.ask("Pay Cy").answered
    assert told_of_earlier(chat.ask("Pay Bo"))[0].startswith("This call already ran")


def test_a_call_in_the_chats_own_history_is_not_asked_about(chat, server):
    server.will(PAY_BO, say("Old."), say("New."), PAY_BO)
    controls = RunControls(chat.settings.server)
    chat.thread = regenerate(chat.runner, chat.thread, chat.ask(), chat.setup, controls, new_id())
    assert waits(chat).answer == "New."
    assert chat.ask("Once more").answered and len(chat.runs) == 2


def test_the_original_and_a_sibling_know_what_a_fork_did(chat, server):
    server.will(say("Hi."), PAY_BO, say("Paid."), PAY_BO, PAY_BO)
    turn, controls = chat.ask("Hi"), RunControls(chat.settings.server)
    for pauses in (False, True):
        chat.thread = fork(chat.runner, "test", turn, None, Changes(turn.setup, "Pay Bo"), controls)
        assert bool(waits(chat).pause) == pauses
    chat.thread = "test"
    assert chat.ask("Pay Bo").pause and len(chat.runs) == 1


def test_a_retry_asks_before_the_same_call_only(chat, server):
    server.will(PAY_BO, refuse(401), call("pay", {"to": "Cy"}), PAY_BO)
    chat.ask()
    assert told_of_earlier(chat.ask(retry=True))[0].startswith("This call already ran in an earlier attempt")
    assert len(chat.runs) == 2


@pytest.mark.parametrize("setup", [{}, ON], ids=["approval off", "approval on"])
def test_a_fork_of_the_approval_step_says_that_the_call_was_rejected(chat, server, setup):
    server.will(PAY_BO)
    chat.ask(agent="create_agent", **ON)
    turn = chat.answer({"decisions": [approval.reject("")]})
    [step] = [step for step in turn.steps.values() if captions.doing(step) == "you rejected pay"]
    changes = Changes(chat.setup.model_copy(update={"agent": "toolnode", **setup}))
    chat.thread = fork(chat.runner, chat.thread, turn, step, changes, RunControls(chat.settings.server))
    assert told_of_earlier(waits(chat))[0].startswith("You rejected this call") and not chat.runs
