"""The user's graph that made the conversation "shop". It remembers each order, and asks before it pays."""

import operator
from typing import Annotated

from langchain_core.messages import AIMessage
from langgraph.config import get_store
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt


class State(MessagesState):
    basket: Annotated[dict, operator.or_]


def order(state):
    item = state["messages"][-1].text
    get_store().put(("orders",), item, {"price": len(item)})
    return {"basket": {item: len(item)}}


def pay(state):
    total = sum(state["basket"].values())
    if total > 10:
        request = {"action_requests": [{"name": "pay", "args": {"amount": total}}]}
        allowed = {"review_configs": [{"action_name": "pay", "allowed_decisions": ["approve", "reject"]}]}
        if interrupt(request | allowed)["decisions"][0]["type"] != "approve":
            return {"messages": [AIMessage("Not paid.")]}
    remembered = sorted(each.key for each in get_store().search(("orders",)))
    return {"messages": [AIMessage(f"Paid {total} for {' and '.join(remembered)}.")]}


graph = StateGraph(State).add_sequence([order, pay]).add_edge(START, "order").compile()
