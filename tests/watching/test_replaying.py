"""A watched run has no checkpoints here, and its graph has another name. It replays and forks all the same."""

import os
from contextlib import closing

import pytest

from glassloop.replay.fork import Changes, fork
from glassloop.runtime.engine import RunControls
from tests.support.chat import COMMAND, Chat

PROGRAM = """
    from langgraph.checkpoint.memory import InMemorySaver
    from shop import asking, builder

    graph = builder.compile(InMemorySaver())
    for item in ("tea", "jam"):
        graph.invoke(asking(item), {"configurable": {"thread_id": "1", "user": "bo"}})
"""


@pytest.fixture
def watched(project):
    project.write(PROGRAM)
    assert project.watch().returncode == 0
    [(conversation, turns)] = project.recorded()
    return conversation.id, turns


@pytest.mark.slow
def test_it_replays_until_the_prompt_changes(project, watched, server):
    (project.folder / "chat.json").write_bytes(project.run(COMMAND, "export", watched[0]).stdout)
    replay = (COMMAND, "replay", "chat.json", "--graph", "shop.py:graph")
    assert project.run(*replay).stdout.count(b"The same 2 requests, 1 tool call, route and output.") == 2
    changed = project.run(*replay, env=os.environ | {"PROMPT": "Be rude."})
    assert changed.returncode == 1 and b"Be {+rude+}." in changed.stdout and len(server.bodies) == 4


@pytest.mark.slow
def test_it_forks_at_a_step_with_the_mended_code(watched, server):
    os.environ["PROMPT"] = "Be brief."
    chat, (conversation, [_, turn]) = Chat("--graph", "shop.py:graph"), watched
    with closing(chat.workspace.graphs()):
        changes = Changes(turn.setup, results=dict.fromkeys(turn.tool_calls, "jam is sold out"))
        new = fork(chat.runner, conversation, turn, list(turn.steps.values())[-1], changes, RunControls())
        assert chat.runner.follow(new).finish().answer == "jam is sold out"
    [request] = server.requests[4:]
    assert request["messages"][0]["content"] == "Be brief." and server.told() == ["tea costs 3", "jam is sold out"]
    assert chat.store.find(new).parent == conversation
