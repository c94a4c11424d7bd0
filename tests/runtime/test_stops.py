"""Stop ends a turn whatever it is waiting for, and a conversation runs in one place at a time."""

import json
import threading

import pytest

from glassloop.config.errors import Busy
from glassloop.log.events import Token
from glassloop.log.inspection import Inspection
from glassloop.log.repair_history import UNKNOWN, WITHDRAWN
from glassloop.log.to_json import messages_of, state_of
from glassloop.record.turn_commands import Go, Pace
from tests.support.chat import Chat, reach, until
from tests.support.server import call, calls, refuse, say


def contents(request):
    return [message["content"] for message in request["messages"][1:]]


def threads_have_ended(before):
    return not any(thread.name == "turn" for thread in set(threading.enumerate()) - before)


def test_stop_while_the_model_is_silent(chat, server, silence, agent):
    before, late = set(threading.enumerate()), call("pay", {"to": "Sam"})
    late.parts.insert(0, silence)
    server.will(late)
    feed = chat.start("First", agent=agent)
    until(lambda: server.bodies)
    chat.stop()
    assert feed.finish().end.outcome == "stopped"
    assert chat.ask("Second", agent=agent).answered
    assert contents(server.requests[-1]) == ["First", WITHDRAWN, "Second"]
    silence.set()
    until(lambda: threads_have_ended(before))
    assert chat.runs == []


def test_stop_keeps_and_marks_partial_text(chat, server, silence, agent):
    server.will(say("Once ", "upon", silence, " a time"))
    feed = chat.start("First", agent=agent)
    reach(feed, lambda turn: sum(isinstance(event, Token) for event in feed.run.events) >= 2)
    chat.stop()
    [reply] = chat.store.last_turn(chat.thread).replies
    assert (reply.text, reply.cut_off) == ("Once upon", "")
    chat.ask("Second", agent=agent)
    assert contents(server.requests[-1]) == ["First", f"Once upon\n\n{WITHDRAWN}", "Second"]


def test_stop_in_a_tool_keeps_its_finished_sibling(chat, server, home, agent):
    before = set(threading.enumerate())
    server.will(calls(("wait_for", {"file": "late"}), ("pay", {"to": "Sam"})))
    feed = chat.start(agent=agent)
    reach(feed, lambda turn: [made.status for made in turn.tool_calls.values()] == ["running", "success"])
    chat.stop()
    assert [made.status for made in feed.finish().tool_calls.values()] == ["unknown", "success"]
    (home / "late").touch()
    until(lambda: threads_have_ended(before))
    assert chat.ask(agent=agent).answered
    assert server.told() == [UNKNOWN, "paid Sam"]
    assert (len(chat.runs), len(server.bodies)) == (2, 2)


def test_stop_during_a_backoff_ends_the_attempts(chat, server):
    before = set(threading.enumerate())
    server.will(refuse(429, Retry_After=59))
    reach(chat.start(), lambda turn: turn.replies and turn.replies[0].retries)
    chat.stop()
    until(lambda: threads_have_ended(before), seconds=30)
    assert len(server.bodies) == 1


def test_stop_with_nothing_running_changes_nothing(chat):
    chat.stop()
    chat.ask()
    chat.stop()
    assert chat.store.last_turn(chat.thread).answered and chat.ask().answered


def test_a_second_tab_is_told_that_it_is_busy_and_can_watch(chat, server, silence):
    server.will(say("One ", silence, "two"))
    first = chat.start()
    reach(first, lambda turn: turn.answer)
    with pytest.raises(Busy):
        chat.ask("Me too")
    second = chat.workspace.runner().follow(chat.thread)
    assert second.turn.answer == "One "
    silence.set()
    assert first.finish().answer == second.finish().answer == "One two"
    assert chat.store.turn_count(chat.thread) == 1


def test_a_slow_tool_holds_up_no_other_conversation(chat, server, home, agent):
    server.will(*[call("wait_for", {"file": "late"})] * 8)
    feeds = []
    for number in range(8):
        chat.thread = f"slow {number}"
        feeds.append(chat.start(agent=agent))
        until(lambda: len(chat.runs) == len(feeds))
    server.will(call("add", {"a": 1, "b": 2}))
    chat.thread = "quick"
    assert chat.ask(agent=agent).answered
    assert all(reach(feed, lambda turn: turn.tool_calls).running for feed in feeds)
    (home / "late").touch()
    assert all(feed.finish().answered for feed in feeds)


def test_deleting_a_running_conversation_stops_it_and_leaves_nothing(chat, server, silence):
    server.will(say("One ", silence))
    feed = chat.start()
    reach(feed, lambda turn: turn.answer)
    watcher = Chat().runner.follow(chat.thread)
    chat.runner.delete(chat.thread)
    assert feed.finish().end.outcome == watcher.finish().end.outcome == "stopped"
    assert chat.store.turn_count(chat.thread) == 0


def test_an_answer_that_is_stopped_before_its_check_is_neither_shown_nor_sent_on(chat, server):
    server.will(say("This is confidential"))
    pace = Pace(breakpoints=("moderation.after_model",))
    feed = chat.start(agent="create_agent", middleware=("moderation",), controls={"pace": pace})
    reach(feed, lambda turn: turn.held)
    chat.stop()
    assert feed.finish().answer == ""
    chat.ask("Next")
    assert "confidential" not in str(server.requests[-1])


def test_a_held_question_can_be_edited_and_the_turn_run_to_its_end(chat, server):
    server.will(call("add", {"a": 1, "b": 2}))
    feed = chat.start("Before", controls={"pace": Pace(speed="step")})
    reach(feed, lambda turn: turn.held)
    [question] = messages_of(state_of(Inspection(feed.turn, [], []).state()))
    chat.send(Go(edits={question["id"]: "After"}, to_the_end=True))
    assert (feed.finish().edited_question, feed.turn.answered) == ("After", True)
    assert server.requests[0]["messages"][-1]["content"] == "After"


def test_an_edit_that_could_not_be_stored_is_refused_or_mended(chat, server):
    server.will(call("echo", {"value": 1}))
    feed = chat.start(controls={"pace": Pace(breakpoints=("tools",))})
    [target] = reach(feed, lambda turn: turn.held).tool_calls
    chat.send(Go(edits={target: {"value": json.loads("[" * 220 + "]" * 220)}}))
    assert "JSON object" in reach(feed, lambda turn: turn.refusal).refusal
    chat.send(Go(edits={target: {"value": "\ud83d"}}))
    assert feed.finish().answered
    assert server.told() == ["\ufffd"]
    assert chat.ask().answered


def test_a_message_that_is_edited_twice_makes_two_events_and_stop_still_ends_the_turn(chat, server):
    server.will(call("add", {"a": 1, "b": 2}), call("add", {"a": 3, "b": 4}))
    feed = chat.start("One", controls={"pace": Pace(speed="step")})
    reach(feed, lambda turn: turn.held)
    [question] = messages_of(state_of(chat.store.before(chat.thread)[0]))
    for edits in [{question["id"]: "Two"}, {question["id"]: "Three"}, {}, {}]:
        chat.send(Go(pause=(pause := feed.turn.pause_id), edits=edits))
        reach(feed, lambda turn, pause=pause: turn.pause_id not in ("", pause))
    chat.stop()
    assert [event.value for event in feed.finish().events if event.kind == "edited"] == ["Two", "Three"]
    assert contents(server.requests[-1])[0] == "Three"
