"""A support agent with a router, tools, a memory and a question for the user."""

import socket
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import httpx
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt
from today import ran, today

model = ChatOpenAI(model="scripted", max_retries=0)
pooled = httpx.Client()


@dataclass
class Context:
    tone: str = "kind"


class State(MessagesState):
    total: int


@tool
def refund(amount: int, call: Annotated[str, InjectedToolCallId]) -> Command:
    """Pay money back."""
    ran("refund")
    return Command(update={"total": amount, "messages": [ToolMessage("Paid.", tool_call_id=call, artifact={"id": 7})]})


@tool
def research(topic: str) -> str:
    """Ask a colleague."""
    colleague = create_agent(model, [look_up], system_prompt=today("colleague", "You research."), name="colleague")
    return colleague.invoke({"messages": [("user", topic)]})["messages"][-1].text


@tool
def look_up(order: str) -> str:
    """Find an order."""
    ran("look_up")
    return f"Order {order} is late."


def triage(state: State, runtime: Runtime[Context]):
    if address := today("connect"):
        with suppress(OSError):  # a replay must notice all the same
            socket.create_connection(tuple(address)).close()
    if url := today("fetch"):
        pooled.get(url)
    if note := today("note_first"):
        runtime.store.put(("notes",), "first", {"text": note})
    if today("crash"):
        raise ValueError("No such customer.")
    if question := today("ask"):
        return {"messages": [("user", interrupt(question))]}
    if order := today("look_up"):
        look_up.invoke({"order": order})
    if note := today("remember"):
        runtime.store.put(("notes",), "last", {"text": note})
    return {}


def agent(state: State, runtime: Runtime[Context]):
    notes = [item.value["text"] for item in runtime.store.search(("notes",))] if today("recall") else []
    facts = {"now": datetime.now().isoformat(), "id": uuid.uuid4(), "tone": runtime.context.tone, "notes": notes}
    prompt = today("prompt", "You work in a shop. Be {tone}.").format(**facts)
    return {"messages": model.bind_tools(TOOLS).invoke([("system", prompt), *state["messages"]])}


def bill(state: State):
    return {"total": state.get("total", 0) + today("fee", 0)}


TOOLS = [refund, research, look_up]
builder = StateGraph(State, context_schema=Context)
builder.add_node(triage).add_node(agent).add_node(bill).add_node("tools", ToolNode(TOOLS))
builder.add_edge(START, "triage")
builder.add_conditional_edges("triage", lambda state: today("route", "agent"), ["agent", "bill"])
builder.add_conditional_edges("agent", tools_condition, {"tools": "tools", END: "bill"})
builder.add_edge("tools", "agent")
shop = builder.compile()


def clerk():
    approval = HumanInTheLoopMiddleware({"look_up": True})
    return create_agent(model, [look_up], system_prompt=today("clerk", "You file."), middleware=[approval])
