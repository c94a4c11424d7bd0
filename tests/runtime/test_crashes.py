"""Each event is a commit, so a process that is killed at any moment leaves some first part of a turn's events."""

from glassloop.store.conversations import Conversation
from tests.support.server import calls, say


def test_the_next_turn_works_after_a_crash_at_any_moment(chat, server, agent):
    server.will(calls(("pay", {"to": "Sam"}), ("add", {"a": 1, "b": 2})), say("Paid."))
    events = chat.ask("First", agent=agent).events
    for length in range(2, len(events)):  # the first two are one commit
        chat.thread = f"killed after {length}"
        chat.store.create(Conversation(chat.thread, "First"), [events[:length]])
        assert chat.ask("Second", agent=agent).answered
        killed = chat.store.turns(chat.thread)[0]
        finished = [made.result for made in killed.tool_calls.values() if made.message]
        finished += [reply.text for reply in killed.replies if reply.text]
        sent = [message["content"] for message in server.requests[-1]["messages"]]
        assert killed.end.outcome == "interrupted" and sent[1].startswith("First")
        assert all(sent.count(text) == 1 for text in finished)
    assert len(chat.runs) == 2


def test_whoever_follows_an_abandoned_run_stops_waiting(chat, server, silence):
    server.will(say(silence, "Never"))
    feed = chat.start("First")
    feed.run.abandon()
    feed.wait(0)
    assert feed.turn.end.outcome == "interrupted"
    assert chat.store.last_turn(chat.thread).running
