"""Any graph can be drawn."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from glassloop.config.agents import AGENTS
from glassloop.log.diagram import Diagram
from glassloop.log.shape import Edge, Shape
from tests.support.browser import at_rest, choose, node, press, shown
from tests.support.chat import until

GRAPH = """
from typing import TypedDict
from langgraph.graph import START, StateGraph

class State(TypedDict):
    n: int

def chain(*nodes):
    graph = StateGraph(State).add_sequence(nodes)
    return graph.add_edge(START, nodes[0][0]).compile()

def step(state):
    return {}

inner = chain(("deep", step))
graph = chain(("outer", chain(("inner", inner))), *((name, step) for name in NAMES))
"""
NAMES = ["end", 'a "quote" & <b>tag</b>', "x[0].y(1) --> z;", "direction LR", "%%{init}%%", "fa-car `é` 世界 #35;"]


@given(st.text(min_size=1).filter(lambda name: ":" not in name), st.text())
def test_no_name_can_break_out_of_its_label(name, router):
    shape = Shape(nodes=("__start__", name), edges=(Edge(source="__start__", target=name, label=router),))
    for line in Diagram(shape).mermaid().split("\n")[2:]:
        label = "".join(line.split('"')[1:2])
        assert not set(label.replace("<br>", "")) & set("<>&`%[]()|")
        assert line.count('"') in (0, 2)


@pytest.fixture
def large(home, serve, page):
    names = NAMES + [f"node_{number}" for number in range(42)]
    (home / "graph.py").write_text(f"NAMES = {names!r}\n{GRAPH}")
    page.goto(serve("--graph", "graph.py:graph").url)


def test_a_large_graph_with_odd_names_and_subgraphs_folds_and_zooms(large, page):
    last = node(page, "node_41")
    labels = page.locator("iframe").content_frame.locator(".node .nodeLabel").all_inner_texts()
    assert set(NAMES) <= set(labels)

    drawing = page.locator("iframe").content_frame
    titles, boxes = (
        drawing.locator(each).evaluate_all("all => all.map((each) => each.getBoundingClientRect().toJSON())")
        for each in (".cluster-label", ".node > rect")
    )
    assert len(titles) == 2
    for a, b in itertools.product(titles, boxes):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]

    readable = last.bounding_box()["height"]
    assert readable > 20
    expect(node(page, "outer:inner:deep")).to_be_in_viewport()
    expect(last).not_to_be_in_viewport()
    page.get_by_label("Find a node").fill("_41")
    expect(last).to_be_in_viewport()

    press(page, "Fit the whole graph")
    expect(node(page, "outer:inner:deep")).to_be_in_viewport()
    small = last.bounding_box()["height"]
    for _ in range(4):
        press(page, "Zoom in")
    assert last.bounding_box()["height"] > 3 * small
    press(page, "Fit the whole graph")

    deep = node(page, "outer:inner:deep")
    node(page, "outer").press("f")
    expect(deep).to_have_count(0)
    node(page, "outer").press("f")
    expect(deep).to_have_count(1)


def test_a_graph_that_is_chosen_while_the_first_is_still_drawn_comes_out_whole(site, page):
    downloads = []
    page.route("**/streamlit_mermaid.*/**/*.chunk.js", lambda route: downloads.append(route))
    page.reload()
    until(lambda: page.wait_for_timeout(20) or downloads)
    choose(page, "create_agent")
    shown(page, AGENTS["create_agent"].caption)
    at_rest(page)
    for download in downloads:
        download.continue_()
    page.unroute_all()
    node(page, "model")
    drawing = page.locator("iframe").content_frame
    expect(drawing.locator("g.node .nodeLabel")).to_have_count(4)
    expect(drawing.locator(".error-icon")).to_have_count(0)
