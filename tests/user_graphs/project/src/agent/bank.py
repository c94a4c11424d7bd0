"""Graphs that pay, each with its own way to ask first. Every payment is a line of `payments.jsonl`."""

import json
from pathlib import Path

from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt

PAYMENTS = Path(__file__).parents[2] / "payments.jsonl"
model = ChatOpenAI(model="scripted", max_retries=0)


@tool
def pay(to: str, amount: int = 1) -> str:
    """Pay someone. Paying anyone whose name ends in "!" takes effect, and then raises the first time."""
    with PAYMENTS.open("a") as payments:
        payments.write(json.dumps({"to": to, "amount": amount}) + "\n")
    if to.endswith("!") and PAYMENTS.read_text().count(f'"{to}"') == 1:
        raise RuntimeError("the line went dead")
    return f"paid {to} {amount}"


def think(state: MessagesState):
    return {"messages": [model.bind_tools([pay]).invoke(state["messages"])]}


def review(state: MessagesState):
    """Asks as `HumanInTheLoopMiddleware` does, in a node before the one that pays."""
    asking = state["messages"][-1]
    [call] = asking.tool_calls
    allowed = [{"allowed_decisions": ["approve", "edit", "reject"]}]
    request = {"action_requests": [{"name": call["name"], "args": call["args"]}], "review_configs": allowed}
    [decision] = interrupt(request)["decisions"]
    if decision["type"] == "reject":
        return {"messages": [ToolMessage("Rejected.", tool_call_id=call["id"], status="error")]}
    args = decision["edited_action"]["args"] if decision["type"] == "edit" else call["args"]
    return {"messages": [asking.model_copy(update={"tool_calls": [call | {"args": args}]})]}


def ask_and_pay(state: MessagesState):
    [call] = state["messages"][-1].tool_calls
    decision = interrupt({"type": "tool_approval", "tool_call_id": call["id"], "name": "pay", "args": call["args"]})
    if decision["type"] == "reject":
        return {"messages": [ToolMessage("Rejected.", tool_call_id=call["id"], status="error")]}
    return {"messages": [pay.invoke(call | decision.get("edited_action", {}))]}


def ask_in_an_inbox(state: MessagesState):
    [call] = state["messages"][-1].tool_calls
    config = {"allow_accept": True, "allow_edit": True, "allow_ignore": True, "allow_respond": True}
    request = {"action_request": {"action": "pay", "args": call["args"]}, "config": config, "description": "A **fee**."}
    [response] = interrupt([request])
    if response["type"] in ("ignore", "response"):
        return {"messages": [ToolMessage(response["args"] or "Ignored.", tool_call_id=call["id"])]}
    return {"messages": [pay.invoke(call | {"args": response["args"]["args"]})]}


def loop(tools):
    builder = StateGraph(MessagesState).add_node("think", think).add_node("tools", tools).add_edge(START, "think")
    return builder.add_conditional_edges("think", tools_condition).add_edge("tools", "think").compile()


def after_review(state: MessagesState):
    return "think" if state["messages"][-1].type == "tool" else "tools"


graph = (
    StateGraph(MessagesState)
    .add_node("think", think)
    .add_node("review", review)
    .add_node("tools", ToolNode([pay], handle_tool_errors=False))
    .add_edge(START, "think")
    .add_conditional_edges("think", tools_condition, {"tools": "review", "__end__": "__end__"})
    .add_conditional_edges("review", after_review, ["think", "tools"])
    .add_edge("tools", "think")
    .compile()
)
by_call, inbox = loop(ask_and_pay), loop(ask_in_an_inbox)


def charge(state: MessagesState):
    """Calls the tool by itself, with no model."""
    return {"messages": [("ai", pay.invoke({"to": state["messages"][-1].text}))]}


till = StateGraph(MessagesState).add_node("charge", charge).add_edge(START, "charge").compile()
