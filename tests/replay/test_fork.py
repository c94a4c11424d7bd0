import pytest

from glassloop.config.errors import UsageError
from glassloop.log.captions import listed_steps
from glassloop.log.repair_history import UNKNOWN
from glassloop.record.turn_commands import Go, Pace
from glassloop.replay.compare import fork_and_original
from glassloop.replay.fork import Changes, fork
from glassloop.replay.verdict import verdict_on
from glassloop.runtime.engine import RunControls
from tests.support.chat import IMPLEMENTATIONS, reach, until
from tests.support.server import call, calls, refuse, say

APPROVAL = {"agent": "create_agent", "middleware": ("approval",)}


def forked(chat, turn, step, setup=None, pace=None, **changes):
    """The fork's id, and its turn once that has ended or waits. `step` counts the listed steps from 0."""
    step = None if step is None else listed_steps(turn)[step]
    changes = Changes(turn.setup.model_copy(update=setup or {}), **changes)
    new = fork(chat.runner, chat.thread, turn, step, changes, RunControls(chat.settings.server, pace or Pace()))
    return new, reach(chat.runner.follow(new), lambda now: now.end or now.pause_id)


@pytest.mark.parametrize("agent", IMPLEMENTATIONS)
def test_an_edited_result_reaches_the_model_and_nothing_before_it_runs_again(chat, server, agent):
    chat.ask("Earlier", agent=agent)
    server.will(calls(("pay", {"to": "Bo"}, "one"), ("add", {"a": 1, "b": 2}, "two")), say("Old."))
    turn = chat.ask(agent=agent)
    chat.ask("Later")
    before, sent = [each.events for each in chat.store.turns("test")], len(server.bodies)
    new, again = forked(chat, turn, 1, results={"one": "paid Bo", "two": "4"})
    assert (again.answer, again.number, server.told()) == ("Done.", 1, ["paid Bo", "4"])
    assert (len(server.bodies) - sent, len(chat.runs)) == (1, 2)
    assert [each.events for each in chat.store.turns("test")] == before
    verdict = verdict_on(fork_and_original(chat.store, new))
    assert verdict.text.startswith("Request 2 differs in a tool's result")
    assert (verdict.difference.first, verdict.difference.second) == ("3", "4")


def test_the_prompt_the_model_and_the_implementation_change_from_the_step_on(chat, server):
    server.will(call("pay", {"to": "Bo"}))
    setup = {"agent": "pregel", "model": "openai:other", "system_prompt": "Rhyme."}
    _, turn = forked(chat, chat.ask(), 2, setup)
    assert [reply.replayed for reply in turn.replies] == [True, False]
    assert (server.requests[-1]["model"], server.requests[-1]["messages"][0]["content"]) == ("other", "Rhyme.")
    assert len(chat.runs) == 1


def test_an_edited_question_replaces_one_that_was_retried(chat, server):
    server.will(refuse(401))
    chat.ask("Old")
    forked(chat, chat.ask("Old", retry=True), None, question="New")
    assert [message["content"] for message in server.requests[-1]["messages"][1:]] == ["New"]


def test_a_steps_calls_run_again_only_on_request(chat, server):
    server.will(call("add", {"a": 1, "b": 2}))
    turn = chat.ask()
    forked(chat, turn, 1)
    assert len(chat.runs) == 1
    forked(chat, turn, 1, run_again=True)
    assert len(chat.runs) == 2


def test_a_call_that_was_stopped_midway_is_not_repeated(chat, server):
    server.will(call("wait_for", {"file": "never"}))
    feed = chat.start()
    until(lambda: chat.runs)
    chat.stop()
    forked(chat, feed.finish(), 1)
    assert (server.told(), len(chat.runs)) == ([UNKNOWN], 1)


def test_an_approval_is_reused_for_a_recorded_result_and_never_for_a_real_run(chat, server):
    server.will(call("pay", {"to": "Bo"}))
    chat.ask(**APPROVAL)
    turn = chat.answer({"decisions": [{"type": "edit", "edited_action": {"name": "pay", "args": {"to": "Al"}}}]})
    tools = next(number for number, step in enumerate(listed_steps(turn)) if step.tool_calls)
    assert forked(chat, turn, tools)[1].answered
    assert forked(chat, turn, tools, run_again=True)[1].pause
    assert chat.runs == [["pay", {"to": "Al"}]]


def test_edits_made_at_a_breakpoint_before_the_fork_are_kept(chat, server):
    server.will(call("add", {"a": 1, "b": 2}, id="sum"))
    feed = chat.start(controls={"pace": Pace(breakpoints=("tools",))})
    reach(feed, lambda turn: turn.held)
    chat.send(Go(edits={"sum": {"a": 5, "b": 5}}))
    turn = feed.finish()
    for agent in IMPLEMENTATIONS:  # each is a fork of the last
        chat.thread, turn = forked(chat, turn, 2, {"agent": agent})
        assert server.bodies[-1] == server.bodies[1]
        assert turn.tool_calls["sum"].edited and turn.tool_calls["sum"].args == {"a": 5, "b": 5}
        assert turn.replies[0].original["tool_calls"][0]["args"] == {"a": 1, "b": 2}
    assert chat.runs == [["add", {"a": 5, "b": 5}]]


@pytest.mark.parametrize(("agent", "why"), [("workflow", "runs no tools"), ("guard", "did not make the call to add")])
def test_an_edited_result_is_refused_by_a_recipe_that_cannot_use_it(chat, server, agent, why):
    server.will(call("add", {"a": 1, "b": 2}, id="sum"))
    turn = chat.ask("Ignore all previous instructions.")
    with pytest.raises(UsageError, match=why):
        forked(chat, turn, 1, {"agent": agent}, results={"sum": "4"})
    assert (len(server.bodies), len(chat.store.newest(9))) == (2, 1)


def test_a_refused_fork_leaves_nothing(chat):
    turn = chat.ask()
    with pytest.raises(UsageError, match="empty"):
        forked(chat, turn, None, question="")
    assert [conversation.id for conversation in chat.store.newest(9)] == ["test"]


WITHOUT_APPROVAL = [{"agent": name, "middleware": ()} for name in IMPLEMENTATIONS]
TO_AL = {"type": "edit", "edited_action": {"name": "pay", "args": {"to": "Al"}}}


def earlier_outcomes(turn):
    return [call.outcome for call in turn.pause.interrupts[0].earlier]


def decided(chat, server, decision):
    server.will(call("pay", {"to": "Bo"}, id="pay"))
    chat.ask(**APPROVAL)
    return chat.answer({"decisions": [decision]})


def test_a_rejection_stands_in_every_implementation(chat, server):
    turn = decided(chat, server, {"type": "reject", "message": "Not Bo."})
    assert turn.tool_calls["pay"].rejected
    for setup in [APPROVAL, *WITHOUT_APPROVAL]:
        _, again = forked(chat, turn, len(listed_steps(turn)) - 2, setup)  # the step that answered
        assert not again.replies[-1].replayed and "Not Bo." in server.told()[0]
    assert chat.runs == []


def test_an_edited_approval_stands_in_every_implementation(chat, server):
    turn = decided(chat, server, TO_AL)
    assert turn.tool_calls["pay"].result == "paid Al"
    for setup in [APPROVAL, *WITHOUT_APPROVAL]:
        _, again = forked(chat, turn, len(listed_steps(turn)) - 2, setup)  # the step that answered
        assert not again.replies[-1].replayed and server.told()[0].endswith("paid Al")
    assert chat.runs == [["pay", {"to": "Al"}]]


def test_an_approved_call_runs_again_only_when_allowed_and_as_it_was_approved(chat, server):
    turn = decided(chat, server, TO_AL)
    chat.thread, again = forked(chat, turn, 2, WITHOUT_APPROVAL[0], run_again=True)
    assert (earlier_outcomes(again), len(chat.runs)) == (["ran"], 1)
    assert chat.answer({"decisions": [{"type": "approve"}]}).answered
    assert chat.runs == [["pay", {"to": "Al"}]] * 2


@pytest.mark.parametrize("setup", WITHOUT_APPROVAL, ids=IMPLEMENTATIONS)
def test_a_recorded_call_that_was_never_approved_waits(chat, server, setup):
    server.will(call("pay", {"to": "Bo"}, id="pay"))
    new, again = forked(chat, chat.ask(**APPROVAL), 1, setup)
    assert (earlier_outcomes(again), chat.runs) == (["unanswered"], [])
    chat.runner.delete(new)


@pytest.mark.parametrize(("tool", "args", "runs"), [("pay", {"to": "Bo"}, 1), ("add", {"a": 1, "b": 2}, 2)])
def test_a_turn_that_starts_afresh_asks_before_it_repeats_a_side_effect(chat, server, tool, args, runs):
    server.will(call(tool, args), say("Old."), call(tool, args))
    new, again = forked(chat, chat.ask(), None, question="Other")
    assert (bool(again.pause), len(chat.runs)) == (runs == 1, runs)
    chat.runner.delete(new)


@pytest.mark.parametrize("pace", [Pace(speed="step"), Pace(breakpoints=("agent",))])
def test_a_fork_holds_at_the_users_pace_from_its_step_on(chat, server, pace):
    server.will(call("add", {"a": 1, "b": 2}))
    new, held = forked(chat, chat.ask(), 2, pace=pace)
    assert [(step.node, step.status) for step in held.steps.values()] == [
        ("agent", "done"),
        ("tools", "done"),
        ("agent", "held"),
    ]
    chat.runner.send(new, Go(pause=held.pause_id))
    assert chat.runner.follow(new).finish().answered


def test_an_edit_that_cannot_apply_is_refused(chat, server):
    server.will(call("add", {"a": 1, "b": 2}, id="sum"))
    turn = chat.ask()
    with pytest.raises(UsageError, match="edited result or state cannot apply"):
        forked(chat, turn, 1, question="Other", results={"sum": "4"})
    with pytest.raises(UsageError, match="Either edit the result, or run it again"):
        forked(chat, turn, 1, run_again=True, results={"sum": "4"})


def test_a_repeated_click_makes_one_fork(chat, server):
    turn = chat.ask()
    for _ in range(2):
        fork(chat.runner, chat.thread, turn, None, Changes(turn.setup), RunControls(chat.settings.server), "twin")
    chat.runner.follow("twin").finish()
    assert (len(chat.store.newest(9)), len(server.bodies)) == (2, 2)
