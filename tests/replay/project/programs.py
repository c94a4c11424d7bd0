"""A script that calls its graph in one of the ways in which programs do. Today's `way` names the function to run."""

import operator
from dataclasses import dataclass
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from today import today

model = ChatOpenAI(model="scripted", max_retries=0)
THREAD = {"configurable": {"thread_id": "room-1"}}


@dataclass
class Parcel:
    kilos: int


class TooHeavyError(Exception):
    pass


class State(TypedDict):
    messages: Annotated[list, operator.add]
    parcel: Parcel
    draft: str


@tool
def weigh(kilos: int) -> Parcel:
    """Weigh a parcel."""
    if kilos > 9:
        raise TooHeavyError(kilos)
    return Parcel(kilos)


def write(state, config):
    draft = today("draft", "Dear Ann")
    if parcel := state.get("parcel"):
        try:
            draft += f" {weigh.invoke({'kilos': parcel.kilos}).kilos}"
        except TooHeavyError:
            draft += " too heavy"
    if today("reads_config"):
        given = config["configurable"]
        draft += f" {given['thread_id']} {given.get('user_id', 'guest')} {config['metadata']['plan']}"
    if today("reads_dicts"):
        draft += " " + state["messages"][-1]["content"]
    return {"draft": draft}


def send(state):
    if today("asks"):
        interrupt("Send it?")
    return {"messages": [model.invoke([("system", state["draft"]), *state["messages"]])]}


def build():
    builder = StateGraph(State).add_sequence([write, send]).add_edge(START, "write")
    builder.add_conditional_edges("send", lambda state: "write" if today("loops") else END)
    return builder.compile(InMemorySaver(), interrupt_before=today("stops_before"))


def asking(text="Hi", **more):
    return {"messages": [HumanMessage(text)], **more}


def starts_again():
    for _ in range(2):
        graph = build()
        graph.invoke(asking(), THREAD)
        graph.invoke(asking("More"), THREAD)


def passes_its_history():
    graph = build().copy({"checkpointer": None})
    history = graph.invoke(asking(), THREAD)["messages"]
    graph.invoke({"messages": [*history, HumanMessage("More")]}, THREAD)


def passes_dicts():
    build().invoke({"messages": [{"role": "user", "content": "Hi"}]}, THREAD)


def passes_objects():
    graph = build()
    for kilos in (2, 20):
        graph.invoke(asking(parcel=Parcel(kilos)), THREAD)


def passes_a_config():
    build().invoke(asking(), THREAD | {"metadata": {"plan": "gold"}})


def sets_a_limit():
    try:
        build().invoke(asking(), THREAD | {"recursion_limit": 3})
    except GraphRecursionError:
        return


def has_older_turns():
    graph = build()
    graph.update_state(THREAD, {"messages": [HumanMessage("Before"), AIMessage("Yes")]}, "send")
    graph.invoke(asking(), THREAD)
    graph.update_state(THREAD, {"messages": [AIMessage("Put in")]})
    graph.invoke(asking("More"), THREAD)


def edits_at_a_breakpoint():
    graph = build()
    graph.invoke(asking(), THREAD)
    graph.update_state(THREAD, {"draft": "Dear Bob"})
    graph.invoke(None, THREAD)


def edits_with_its_answer():
    graph = build()
    graph.invoke(asking(), THREAD)
    graph.invoke(Command(resume="Yes", update={"draft": "Dear Bob"}), THREAD)


def leaves_it_waiting():
    build().invoke(asking(), THREAD)


def goes_on_from_elsewhere():
    graph = build()
    graph.update_state(THREAD, asking(draft="Dear Bob"), "write")
    graph.invoke(None, THREAD)


if __name__ == "__main__":
    globals()[today("way")]()
