import pytest
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph

from glassloop.agent import middleware
from glassloop.agent.graphs import prebuilt
from glassloop.agent.tools import BUILT_IN
from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS
from glassloop.record.blueprint.read import blueprint_of
from tests.agent.fake import Fake

TOOLS = list(BUILT_IN.values())


def blueprint(name):
    return blueprint_of(AGENTS[name].load().build(Fake("unused"), TOOLS))


def arrows(shape):
    """Solid arrows are always taken, and dotted ones are a choice."""
    return {f"{e.source} {'..>' if e.conditional else '->'} {e.target}".replace("__", "") for e in shape.edges}


@pytest.mark.parametrize("name", ["scratch", "toolnode", "functional", "pregel"])
def test_every_hand_built_loop_has_the_same_shape(name):
    shape = blueprint(name).shape
    assert shape.nodes == ("__start__", "agent", "tools", "__end__")
    assert arrows(shape) == {"start -> agent", "agent ..> tools", "agent ..> end", "tools -> agent"}


@pytest.mark.parametrize(
    ("name", "label"),
    [("scratch", "tools"), ("create_agent", "tools"), ("pregel", "calls"), ("check", "Command")],
)
def test_a_choice_is_labelled_with_its_branch(name, label):
    assert [edge.label for edge in blueprint(name).shape.edges if edge.target == "tools"] == [label]


@pytest.mark.parametrize("name", AGENTS)
def test_every_node_has_a_way_in_and_a_way_out(name):
    shape = blueprint(name).shape
    assert {edge.target for edge in shape.edges} == {node for node in shape.nodes if not node.endswith("__start__")}
    assert {edge.source for edge in shape.edges} == {node for node in shape.nodes if not node.endswith("__end__")}


@pytest.mark.parametrize("name", ["scratch", "functional", "pregel"])
def test_a_node_shows_the_function_that_was_written_for_it(name):
    assert "def call_model(" in blueprint(name).sources["agent"]


def test_a_subgraph_is_drawn_inside_its_node():
    assert {"router ..> math", "math:start -> math:model", "math:model ..> math:tools"} < arrows(
        blueprint("route").shape
    )


def test_a_hook_adds_its_node_and_shows_its_source():
    hooks = middleware.create(AgentSetup(middleware=("guardrail",)), Fake("unused"), TOOLS)
    read = blueprint_of(prebuilt.build(Fake("unused"), TOOLS, middleware=hooks))
    assert "guardrail.before_model ..> end" in arrows(read.shape)
    assert "def guardrail(" in read.sources["guardrail.before_model"]


def test_an_entrypoint_is_drawn_as_the_orders_in_which_its_tasks_can_run():
    shape = blueprint("workflow").shape
    assert shape.entrypoints == ("write",)
    assert arrows(shape) == {
        "start -> brainstorm",
        "brainstorm -> draft",
        "draft ..> shorten",
        "draft ..> end",
        "shorten ..> shorten",
        "shorten ..> end",
    }


@task
def fetch():
    pass


@task
def fall_back():
    pass


def fetch_or_fall_back():
    try:
        return fetch().result()
    except OSError:
        return fall_back().result()


def test_tasks_are_found_through_helpers_and_handlers():
    @entrypoint()
    def graph(_):
        return fetch_or_fall_back()

    expected = {"start -> fetch", "fetch ..> fall_back", "fetch ..> end", "fall_back -> end"}
    assert arrows(blueprint_of(graph).shape) == expected


def test_an_entrypoint_with_no_tasks_is_one_node():
    @entrypoint()
    def echo(value):
        return value

    assert arrows(blueprint_of(echo).shape) == {"start -> echo", "echo -> end"}


def test_a_router_that_declares_no_targets_gets_no_made_up_edges():
    graph = StateGraph(MessagesState)
    graph.add_node("first", lambda state: None).add_node("second", lambda state: None)
    graph.add_edge(START, "first").add_conditional_edges("first", lambda state: "second")
    assert arrows(blueprint_of(graph.compile()).shape) == {"start -> first", "second -> end"}
