"""The tree of a turn that was stored in version 1, or that a file has tangled."""

from glassloop.config.agent_setup import AgentSetup
from glassloop.log import events as e
from glassloop.log.tree import rows
from glassloop.log.turn import Turn


def outline(*events):
    turn = Turn(0, [e.TurnStarted(question="Go", setup=AgentSetup()), *events])
    return ["  " * row.depth + row.name for row in rows(turn)]


def test_a_subgraph_of_version_1_is_under_its_step():
    assert outline(
        e.StepStarted(step="1", node="team"),
        e.StepStarted(step="2", node="other"),
        e.StepStarted(step="3", node="team:tools", parent="1"),
        e.ToolStarted(call="a", step="3", name="add", args={}),
    ) == ["team", "  tools", "    add", "other"]


def test_a_call_that_is_inside_itself_is_opened_once():
    lines = outline(
        e.StepStarted(step="1", node="tools"),
        e.ToolStarted(call="a", step="1", name="task", args={}),
        e.GraphStarted(graph="g", name="helper", node="tools:helper", step="1", tool="a"),
        e.StepStarted(step="2", node="tools:helper:flow", parent="1", graph="g"),
        e.StepStarted(step="3", node="inner", caller="2"),
        e.ToolStarted(call="a", step="3", name="task", args={}),
    )
    assert [line.strip() for line in lines] == ["tools", "task", "helper", "flow", "inner", "task"]


def test_a_subgraph_of_version_1_that_was_resumed_gets_no_empty_row():
    assert outline(
        e.StepStarted(step="1", node="team"),
        e.StepStarted(step="2", node="team:ask", parent="1"),
        e.GraphStarted(graph="g", name="LangGraph", node="team", step="1"),
        e.StepStarted(step="2", node="team:ask", parent="1", graph="g"),
    ) == ["team", "  ask"]
