"""A user's graph on its recording. `project.today` stands for a change to its code."""

import itertools
import json
import re
import socket
import threading
from contextlib import closing

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from glassloop.record.turn_commands import Go, Pace
from glassloop.replay.fork import Changes, fork
from glassloop.replay.recorded_turn import RecordedTurn
from glassloop.runtime.engine import RunControls
from tests.support.chat import reach, until
from tests.support.providers import SERVERS
from tests.support.server import call, calls, refuse, say

pytestmark = pytest.mark.slow


def test_a_conversation_replays_with_its_commands_artifacts_and_context(project):
    chat = project.chat(context='{"tone": "brief"}')
    project.server.will(calls(("refund", {"amount": 5}), ("look_up", {"order": "A"})), say("Paid back."))
    assert chat.ask().answered and chat.ask("Thanks.").answered
    assert project.replay(chat) == (
        "same",
        "The same 2 requests, 2 tool calls, route and output.\nThe same 1 request, route and output.",
    )
    assert "Be {+rude+}." in project.replay(chat, changes={"context": '{"tone": "rude"}'})[1]


def test_a_changed_word_is_named_with_its_node(project):
    (chat := project.chat()).ask()
    project.today(prompt="You work in a bakery. Be {tone}.")
    assert project.replay(chat) == (
        "different",
        "Request 1, from the node agent, differs in the system prompt.\n"
        "  The recording  You work in a [-shop-]. Be kind.\n"
        "  today's code   You work in a {+bakery+}. Be kind.",
    )


@pytest.mark.parametrize(
    ("then", "now", "words"),
    [
        ({}, {"route": "bill"}, "After triage, the recording went to agent, and today's code went to bill."),
        ({"route": "bill"}, {}, "After triage, the recording went to bill, and today's code went to agent."),
        ({"look_up": "A1"}, {"look_up": "B2"}, r"call to look_up, in the node triage, differs at order.*\[-A1-\].*B2"),
        ({}, {"look_up": "A1"}, 'In the node triage, today\'s code called look_up with order="A1", and the recording'),
        ({"look_up": "A1"}, {}, 'In the node triage, the recording called look_up with order="A1", and today\'s code'),
        ({"fee": 1}, {"fee": 2}, r"The output differs at total, which the node bill wrote last.*\[-1-\].*\{\+2\+\}"),
        ({"remember": "tea"}, {"remember": "rum"}, r"write to the store, in the node triage, differs at value.text"),
        ({}, {"ask": "Who?"}, 'In the node triage, today\'s code paused to ask "Who\\?"'),
        ({}, {"crash": True}, "Today's code did not finish. The node triage failed. ValueError: No such customer."),
        ({"crash": True, "note_first": "tea"}, {"crash": True}, "In the node triage, the recording stored"),
        ({"crash": True}, {"crash": True, "note_first": "tea"}, "In the node triage, today's code stored"),
        ({"ask": "Who?", "note_first": "tea"}, {"ask": "Who?"}, "In the node triage, the recording stored"),
        ({"crash": True}, {}, "Today's code no longer fails this way: The node triage failed."),
    ],
)
def test_every_kind_of_difference_is_reported(project, then, now, words):
    project.today(**then)
    (chat := project.chat()).ask()
    assert project.replay(chat)[0] == "same"
    project.today(**now)
    kind, report = project.replay(chat)
    assert kind == "different" and re.search(words, report, re.DOTALL), report


def test_the_clock_and_generated_ids_are_ignored_unless_strict(project):
    project.today(prompt="It is {now}. Ticket {id}. Due 2031-05-06. Build 17.")
    (chat := project.chat()).ask()
    kind, report = project.replay(chat)
    assert kind == "same" and "Ignored a timestamp: " in report and "Ignored a generated id: " in report
    assert project.replay(chat, strict=True)[0] == "different"
    project.today(prompt="It is {now}. Ticket {id}. Due 2031-05-07. Build 17.")
    assert "Due 2031-05-{+07+}." in project.replay(chat)[1]
    project.today(prompt="It is {now}. Ticket {id}. Due 2031-05-06. Build 18.")
    assert project.replay(chat, ignore=[re.compile(r"Build \d+")])[0] == "same"


def test_a_sub_agent_is_entered_and_checked(project):
    project.server.will(call("research", {"topic": "tea"}), call("look_up", {"order": "A"}), say("Late."))
    assert (chat := project.chat()).ask().answered
    assert project.replay(chat) == ("same", "The same 4 requests, 2 tool calls, route and output.")
    project.today(colleague="You guess.")
    assert "Request 2, from the node tools:colleague:model, differs" in project.replay(chat)[1]


def test_memories_are_as_they_were_and_stay_as_they_are(project):
    project.today(remember="tea", recall=True, prompt="{notes}")
    project.chat(owner="bo").ask()
    project.today(recall=True, prompt="{notes}")
    (reader := project.chat(owner="bo")).ask()
    project.today(remember="rum", recall=True, prompt="{notes}")
    (writer := project.chat(owner="bo")).ask()
    project.today(remember="gin")
    project.chat(owner="bo").ask()
    project.today(remember="rum", recall=True, prompt="{notes}")
    assert project.replay(writer)[0] == "same"
    project.today(recall=True, prompt="{notes}")
    assert project.replay(reader)[0] == "same"
    project.chat(owner="bo").ask()
    assert project.server.requests[-1]["messages"][0]["content"] == "['gin']"


def test_interrupts_get_their_answers_and_a_changed_question_is_a_difference(project):
    project.today(ask="Which order?")
    (chat := project.chat()).ask()
    assert chat.answer("The red one.").answered and chat.ask().pause and chat.ask().pause
    assert chat.answer("The blue one.").answered
    assert project.replay(chat)[1].count("The same") == 3
    project.today(ask="Which parcel?")
    assert "Which {+parcel+}?" in project.replay(chat)[1]


def test_approvals_are_decided_as_they_were(project):
    chat, edit = project.chat("clerk"), {"type": "edit", "edited_action": {"name": "look_up", "args": {"order": "B"}}}
    for decision in ({"type": "approve"}, edit, {"type": "reject", "message": "No."}):
        project.server.will(call("look_up", {"order": "A"}))
        chat.ask()
        assert chat.answer({"decisions": [decision]}).answered
    kind, report = project.replay(chat)
    assert (kind, report.count("The same")) == ("same", 3), report


def test_edits_at_a_breakpoint_and_in_a_fork_are_made_again(project):
    project.server.will(call("refund", {"amount": 500}, id="pay"))
    feed = (chat := project.chat()).start(controls={"pace": Pace(breakpoints=("tools", "bill"))})
    reach(feed, lambda turn: turn.held)
    chat.send(Go(edits={"pay": {"amount": 5}}))
    reach(feed, lambda turn: [step.node for step in turn.held] == ["bill"])
    chat.send(Go(update={"total": 70}))
    turn = feed.finish()
    assert turn.answered and project.replay(chat)[0] == "same"
    step = [step for step in turn.steps.values() if step.node == "agent"][-1]
    changes = Changes(turn.setup, results={"pay": "Refused."}, update={"total": 1})
    chat.thread = fork(chat.runner, chat.thread, turn, step, changes, RunControls())
    assert chat.runner.follow(chat.thread).finish().answered and project.server.told() == ["Refused."]
    assert project.replay(chat) == ("same", "The same 2 requests, 1 tool call, route and output.")


def test_stops_failures_and_retries_replay(project):
    chat, never = project.chat(), threading.Event()
    project.server.will(say("Half", never), refuse(401), say("At last."))
    reach(chat.start(), lambda turn: turn.answer)
    chat.stop()
    never.set()
    reach(chat.start(controls={"pace": Pace(breakpoints=("agent",))}), lambda turn: turn.held)
    chat.stop()
    assert [chat.ask(retry=retry).end.outcome for retry in (False, True)] == ["failed", "answered"]
    kind, report = project.replay(chat)
    assert (kind, report.count("The same")) == ("same", 4), report


def test_any_other_connection_is_refused_and_its_node_is_named(project):
    (chat := project.chat()).ask()
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        listener.setblocking(False)
        project.today(connect=(address := listener.getsockname()))
        kind, report = project.replay(chat)
        assert kind == "different" and f"The node triage tried to connect to 127.0.0.1:{address[1]}," in report
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert project.replay(chat, allow_network=True)[0] == "same"
        listener.accept()[0].close()


def test_a_client_that_connected_before_the_replay_is_refused_too(project):
    project.today(fetch=f"{project.server.url}/models")
    assert project.chat().ask().answered
    project.today()
    assert (chat := project.chat()).ask().answered
    project.today(fetch=f"{project.server.url}/models")
    assert "The node triage tried to connect" in project.replay(chat)[1]


@pytest.mark.parametrize("api", SERVERS)
def test_a_streamed_reply_is_given_whole_and_then_streamed_again(project, api, monkeypatch):
    with closing(SERVERS[api]()) as server:
        model = {"model": server.model, "base_url": server.url, "api_key": "key"}
        model |= {"responses": {"use_responses_api": True, "store": False}, "ollama": {"num_ctx": 8192}}.get(api, {})
        project.today(model=model)
        server.will(calls(("look_up", {"order": "A"}), ("look_up", {"order": "B"})), say("Both ", "are late."))
        chat = project.chat("providers")
        assert chat.ask().answer == "Both are late." and chat.ask().answered
    assert project.replay(chat)[0] == "same"
    project.today(model=model, whole=True)
    kind, report = project.replay(chat, keep_as=(whole := project.chat("providers")))
    assert kind == "same", report
    [received] = whole.store.turns(whole.thread)[0].replies[0].received
    assert received.content_type == "application/json" or api == "ollama"  # whose LangChain client always streams
    project.today(model=model)
    monkeypatch.setattr(RecordedTurn, "was_streamed", True)  # as if the code asked for a stream itself
    kind, report = project.replay(whole)
    assert kind == "same", report


def test_a_model_that_sends_no_request_is_replayed_too(project):
    assert (chat := project.chat("providers")).ask().answer.startswith("Reply")
    assert project.replay(chat)[0] == "same"
    project.today(prompt="Bye.")
    assert "{+Bye+}" in project.replay(chat)[1]


KINDS = [
    "model",
    "sdk",
    "async",
    "streamed",
    "thread",
    "tools",
    "bad arguments",
    "caught",
    "question",
    "tool that asks",
    "tool that writes",
    "objects",
    "sub-agent",
    "memory",
    "tasks",
    "retried",
    "fan-out",
    "subgraph",
]


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(KINDS), min_size=1, max_size=3), min_size=1, max_size=3), st.booleans())
@example([KINDS[:8], KINDS[8:]], True)
def test_whatever_was_recorded_replays_the_same(project, layers, answers_one_at_a_time):
    numbers, failures = itertools.count(), itertools.cycle([True, False])

    def reply(request):
        return refuse(500) if "Fail" in json.dumps(request) and next(failures) else say(f"Reply {next(numbers)}.")

    project.server.otherwise = reply
    project.today(layers=layers)
    chat = project.chat("drawn")
    for topic in ("tea", "jam"):
        turn = chat.ask(json.dumps({"topic": topic}))
        while turn.pause:
            waiting = turn.pause.interrupts[: 1 if answers_one_at_a_time else None]
            answers = {each.id: f"Answer {next(numbers)}." for each in waiting}
            turn = chat.runner.resume(chat.thread, answers, "", RunControls()).finish()
        assert turn.answered, turn.end
    kind, report = project.replay(chat)
    assert (kind, report.count("The same ")) == ("same", 2), report


def test_a_node_that_outlives_a_failed_replay_runs_no_tool(project):
    project.today(layers=(layers := [["outlives the turn", "may crash"]]))
    assert (chat := project.chat("drawn")).ask('{"topic": "tea"}').answered
    (project.folder / "outlived").unlink()
    project.today(layers=layers, crash=True)
    before = project.activity
    assert project.replay(chat)[0] == "different"
    until((project.folder / "outlived").exists)
    assert project.activity == before


def test_a_node_that_fails_beside_one_that_finished_is_the_difference(project):
    project.today(layers=[["caught", "may crash"]])
    assert (chat := project.chat("drawn")).ask('{"topic": "tea"}').answered
    project.today(layers=[["caught", "may crash"]], crash=True)
    assert "The node may crash 0.1 failed. ZeroDivisionError" in project.replay(chat)[1]
