"""Generated graphs give the same output with the recorder as without it, and every event is under its true parent.

Each piece of work is told its own path through the graph. It reports that path in every way that the recorder hears.
"""

import asyncio
import datetime
import operator
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Annotated, Any, TypedDict

import numpy
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_store, get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, Send, interrupt

from glassloop.log.tree import name_of
from glassloop.log.turn_parts import Reply, Step, ToolCall
from tests.support.recording import Recording


class Unprintable:
    def __str__(self):
        raise RuntimeError("no text")


def containing_itself():
    value = {"name": "loop"}
    value["self"] = value
    return value


SAVABLE = [{(1, 2): "pair"}, {datetime.date(2026, 1, 1): 1}, {1, 2}, b"\xff", float("inf"), "text"]
UNSAVABLE = [
    pandas.DataFrame({"a": [1]}),
    numpy.int64(3),
    threading.Lock(),
    Unprintable(),
    containing_itself(),
    "\ud800",
]


class State(TypedDict, total=False):
    done: Annotated[list[str], operator.add]
    odd: Annotated[Any, lambda old, new: new]


def plans(may_ask):
    leaves = ["work", "thread", "pool", *["ask"] * may_ask]
    odd = st.sampled_from(SAVABLE if may_ask else SAVABLE + UNSAVABLE)
    return st.recursive(
        st.tuples(st.sampled_from(leaves), odd),
        lambda inner: st.tuples(
            st.sampled_from(["chain", "parallel", "send", "route", "command", "called", "tool"]),
            st.lists(inner, min_size=1, max_size=3),
        ),
        max_leaves=6,
    )


def report(path):
    FakeListChatModel(responses=[path]).invoke("Where?")
    StructuredTool.from_function(lambda path: path, name="echo", description="Echoes.").invoke({"path": path})


def node_for(plan, path):
    kind, inner = plan
    if kind == "called":
        graph = graph_for(("parallel", inner), path)
        return lambda state: {"done": graph.invoke({"done": []})["done"]}
    if kind == "tool":
        graph = graph_for(("parallel", inner), f"{path}/delegate/helper", name="helper")
        tool = StructuredTool.from_function(lambda: graph.invoke({"done": []}), name="delegate", description="Runs.")
        return lambda state: {"done": tool.invoke({})["done"]}
    if kind not in ("work", "thread", "pool", "ask"):
        return graph_for(plan, path)

    def work(state):
        answer = interrupt(path) if kind == "ask" else ""
        get_stream_writer()(path)
        dispatch_custom_event("here", path)
        get_store().put(("paths",), path, {"seen": True})
        if kind == "thread":
            (thread := threading.Thread(target=report, args=[path])).start()
            thread.join()
        elif kind == "pool":
            with ThreadPoolExecutor(1) as pool:
                pool.submit(report, path).result()
        else:
            report(path)
        return {"done": [path + answer], "odd": inner}

    return work


def graph_for(plan, path, **options):
    kind, inner = plan
    builder, names = StateGraph(State), [f"n{place}" for place in range(len(inner))]
    for name, each in zip(names, inner, strict=True):
        builder.add_node(name, node_for(each, f"{path}/{name}"))
    if kind == "chain":
        for source, target in pairwise([START, *names, END]):
            builder.add_edge(source, target)
    elif kind == "parallel":
        for name in names:
            builder.add_edge(START, name)
    elif kind == "send":
        builder.add_conditional_edges(START, lambda state: [Send(name, {"done": []}) for name in [*names, names[0]]])
    else:
        builder.add_node("choose", lambda state: Command(goto=names[-1]) if kind == "command" else {})
        builder.add_edge(START, "choose")
        if kind == "route":
            builder.add_conditional_edges("choose", lambda state: names[-1], names)
    return builder.compile(**options)


def to_the_end(run):
    """Answers every interrupt. Gives the last output, and what each pause asked."""
    output, asked = run({"done": []}), []
    while waiting := output.get("__interrupt__"):
        asked.append(sorted(each.value for each in waiting))
        output = run(Command(resume={each.id: "!" for each in waiting}))
    return sorted(output["done"]), type(output.get("odd")), asked


def reports_under(part, path):
    """Each report in the tree, as where it is and where it says that it is."""
    for child in part.children:
        if isinstance(child, Reply):
            yield path, child.text
        elif isinstance(child, ToolCall) and child.name == "echo":
            yield path, child.result
        else:
            is_named = isinstance(child, Step | ToolCall) or isinstance(part, ToolCall)
            yield from reports_under(child, f"{path}/{name_of(child)}" if is_named else path)
    if isinstance(part, Step):
        yield from ((path, note.data) for note in part.notes)
        yield from ((path, use.key) for use in part.memories)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.data(), st.booleans(), st.booleans())
def test_a_generated_graph_runs_the_same_and_every_event_is_under_its_parent(data, may_ask, asynchronous):
    plan = ("parallel", data.draw(st.lists(plans(may_ask), min_size=1, max_size=2)))
    config, recording = {"configurable": {"thread_id": "1"}}, Recording()
    plain, graph = (
        graph_for(plan, "", store=InMemoryStore(), checkpointer=InMemorySaver() if may_ask else None) for _ in range(2)
    )

    def run_plain(given):
        return asyncio.run(plain.ainvoke(given, config)) if asynchronous else plain.invoke(given, config)

    def run_recorded(given):
        turn = recording.run(graph, given, config, asynchronous).turn
        assert turn.answered or turn.pause, turn.end.traceback
        for asked in turn.pause.interrupts if turn.pause else ():
            assert asked.node.rpartition(":")[2] == asked.value.rpartition("/")[2]
        return recording.output

    expected = to_the_end(run_plain)
    assert to_the_end(run_recorded) == expected
    reports = list(reports_under(recording.turn, ""))
    assert [(place, said) for place, said in reports if place != said] == []
    for path in {done.removesuffix("!") for done in expected[0]}:
        assert reports.count((path, path)) >= 5
    assert {step.status for step in recording.turn.steps.values()} == {"done"}
