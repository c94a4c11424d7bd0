"""A small graph that takes whatever route it is given."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph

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


builder = StateGraph(State).add_node("triage", lambda _: {}).add_edge(START, "triage")
for name in [*DESKS, "unused"]:
    builder.add_node(name, desk(name)).add_edge(name, "triage")
builder.add_conditional_edges("triage", lambda s: [*s["route"], END][len(s["done"])], [*DESKS, "unused", END])
graph = builder.compile(name="graph")
