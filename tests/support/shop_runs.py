"""Runs of a small real graph, which takes whatever route it is given, stored as a watched service's."""

import operator
from functools import cache
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph

from glassloop.config.agent_setup import AgentSetup
from glassloop.log import events as e
from glassloop.record.blueprint.read import blueprint_of
from glassloop.store.conversations import Conversation
from tests.support.recording import Recording

DESKS = ["answer", "refund", "sloppy", "broken"]  # `sloppy` drops a write, and `broken` fails


class State(TypedDict):
    route: list
    done: Annotated[list, operator.add]


def desk(name):
    def work(state):
        if name == "broken":
            raise KeyError(f"order {len(state['done'])}")
        return {"done": [name]} | ({"oops": 1} if name == "sloppy" else {})

    return work


@cache
def shop():
    graph = StateGraph(State).add_node("triage", lambda _: {}).add_edge(START, "triage")
    for name in [*DESKS, "unused"]:
        graph.add_node(name, desk(name)).add_edge(name, "triage")
    graph.add_conditional_edges("triage", lambda s: [*s["route"], END][len(s["done"])], [*DESKS, "unused", END])
    return graph.compile()


@cache
def _recorded(route):
    recording = Recording()
    recording.record(e.GraphBuilt(shape=blueprint_of(shop()).shape))
    return recording.run(shop(), {"route": list(route)}).turn.events


def events_of(route, at=None, question="Help", **labels):
    """With `at`, the run is moved to that time."""
    start, *rest = _recorded(tuple(route))
    start = start.model_copy(update={"question": question, "setup": AgentSetup(graph="shop")})
    events = [start, e.RunLabelled(at=start.at, **labels), *rest]
    return events if at is None else [each.model_copy(update={"at": each.at - start.at + at}) for each in events]


def add_run(store, name, route, project="shop", **how):
    events = events_of(route, **how)
    store.create(Conversation(name, events[0].question, origin="watched", project=project), [events])
    return events
