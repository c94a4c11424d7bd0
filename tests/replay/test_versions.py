import pytest

from glassloop.replay.edit_and_regenerate import edit_message, regenerate, versions_of_turn
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import new_id
from tests.support.chat import IMPLEMENTATIONS, reach
from tests.support.server import call, say


def version(chat, number, question=None, **setup):
    """Edits or regenerates a turn, and goes on in the new version."""
    [turn] = chat.store.turns(chat.thread, number, number)
    how = turn.setup.model_copy(update=setup), RunControls(chat.settings.server), new_id()
    if question:
        chat.thread = edit_message(chat.runner, chat.thread, turn, question, *how)
    else:
        chat.thread = regenerate(chat.runner, chat.thread, turn, *how)
    return reach(chat.runner.follow(chat.thread), lambda now: now.end or now.pause_id)


def versions(chat, number):
    return versions_of_turn(chat.store.versions(chat.store.find(chat.thread)), chat.thread, number)


@pytest.mark.parametrize("agent", IMPLEMENTATIONS)
def test_regenerate_keeps_side_effects_and_does_the_rest_again(chat, server, agent):
    add = call("add", {"a": 1, "b": 2})
    server.will(call("pay", {"to": "Bo"}), add, say("Old."), add, say("New."))
    chat.ask(agent=agent)
    assert version(chat, 0).answer == "New."
    assert [name for name, _ in chat.runs] == ["pay", "add", "add"]
    assert chat.store.last_turn("test").answer == "Old."


def test_a_rejection_stands_when_the_answer_is_regenerated_without_approval(chat, server):
    server.will(call("pay", {"to": "Bo"}), say("Not paid."), call("pay", {"to": "Bo"}))
    chat.ask(agent="create_agent", middleware=("approval",))
    chat.answer({"decisions": [{"type": "reject"}]})
    again = version(chat, 0, agent="scratch", middleware=())
    assert (again.pause.interrupts[0].earlier[0].outcome, chat.runs) == ("rejected", [])
    chat.stop()


def test_a_version_of_a_version_still_asks(chat, server):
    server.will(call("pay", {"to": "Bo"}), say("Paid."), say("No need."), call("pay", {"to": "Cy"}))
    chat.ask("Pay Bo")
    assert version(chat, 0, "Pay nobody").answered
    assert version(chat, 0, "Pay Cy").pause and len(chat.runs) == 1
    chat.stop()


def test_each_turn_has_its_own_versions(chat):
    chat.ask("One")
    chat.ask("Two")
    version(chat, 1, "Second")
    second = chat.thread
    version(chat, 1)
    third = chat.thread
    assert (versions(chat, 0), versions(chat, 1)) == ([third], ["test", second, third])

    version(chat, 0, "First")
    chat.ask("Then")
    assert (versions(chat, 0), versions(chat, 1)) == ([third, chat.thread], [chat.thread])
    assert [chat.store.find(each).title for each in versions(chat, 0)] == ["First", "First"]  # one chat, one name

    chat.runner.delete(second)
    assert not any(map(chat.store.find, ["test", second, third, chat.thread]))
