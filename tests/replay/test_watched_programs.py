"""A watched program's runs replay as the program made them, whatever it gave its graph and did to its state."""

import runpy
from contextlib import closing

import pytest

from glassloop.config.errors import UsageError
from glassloop.replay.check_conversation import Replay, ReplayOptions
from glassloop.replay.fork import Changes, fork
from glassloop.replay.update import recorded_again
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import Conversation

pytestmark = pytest.mark.slow

ITS_GRAPH = {"graph": "programs"}


@pytest.fixture
def run(project, watched, monkeypatch):
    def script(way, **code):
        project.today(way=way, **code)
        monkeypatch.syspath_prepend(project.folder)
        return watched(lambda: runpy.run_path(str(project.folder / "programs.py"), run_name="__main__"))

    return script


def copied(project, turns):
    chat = project.chat("programs")
    chat.store.create(Conversation(chat.thread, "Copy"), [turn.events for turn in turns])
    return chat


@pytest.mark.parametrize(
    ("way", "code"),
    [
        ("starts_again", {}),
        ("passes_its_history", {}),
        ("passes_dicts", {"reads_dicts": True}),
        ("passes_objects", {}),
        ("passes_a_config", {"reads_config": True}),
        ("sets_a_limit", {"loops": True}),
        ("has_older_turns", {}),
        ("edits_at_a_breakpoint", {"stops_before": ["send"]}),
        ("edits_with_its_answer", {"asks": True}),
        ("leaves_it_waiting", {"asks": True}),
    ],
)
def test_it_passes_unchanged_and_fails_once_changed(project, run, way, code):
    chat = run(way, **code)
    kind, report = project.replay(chat, changes=ITS_GRAPH)
    assert kind == "same", report
    project.today(draft="Dear Sir", **code)
    kind, report = project.replay(chat, changes=ITS_GRAPH)
    assert kind == "different" and "{+Sir+}" in report, report


def test_a_run_that_goes_on_from_an_unrecorded_checkpoint_is_refused(project, run):
    with pytest.raises(UsageError, match="Turn 1 goes on from a checkpoint that is not in the recording"):
        project.replay(run("goes_on_from_elsewhere"), changes=ITS_GRAPH)


@pytest.mark.parametrize("way", ["starts_again", "has_older_turns"])
def test_an_updated_recording_still_replays(project, run, way):
    chat = run(way)
    project.today(draft="Dear Sir")
    turns, options = chat.store.turns(chat.thread), ReplayOptions(ITS_GRAPH)
    with closing(Replay(turns, project.workspace, chat.runner, options)) as replay:
        updated = copied(project, recorded_again(replay, 0, None))
    sent = [len(request["messages"]) for request in project.server.requests[-2 * len(turns) :]]
    assert sent[: len(turns)] == sent[len(turns) :]
    kind, report = project.replay(updated)
    assert kind == "same", report


@pytest.mark.parametrize(("way", "number", "sent"), [("starts_again", 2, 2), ("passes_its_history", 1, 4)])
@pytest.mark.parametrize("how", ["at a step", "from the start", "with another question"])
def test_a_fork_sends_as_many_messages_as_the_run_did(project, run, way, number, sent, how):
    original = run(way)
    chat = copied(project, original.store.turns(original.thread))
    turn = chat.store.turns(chat.thread)[number]
    step = [*turn.steps.values()][-1] if how == "at a step" else None
    changes = Changes(chat.setup, "Other" if how == "with another question" else None)
    asked = len(project.server.requests)
    new = fork(chat.runner, chat.thread, turn, step, changes, RunControls())
    assert chat.runner.follow(new).finish().answered
    assert [len(request["messages"]) for request in project.server.requests[asked:]] == [sent]
