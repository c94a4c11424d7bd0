"""A user's graph, as the watched programs import it."""

import os

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


@tool
def price(item: str) -> str:
    """Look up a price."""
    return f"{item} costs 3"


model = ChatOpenAI(model="scripted", max_retries=0).bind_tools([price])


def clerk(state: MessagesState):
    return {"messages": model.invoke([("system", os.environ.get("PROMPT", "Be polite.")), *state["messages"]])}


builder = StateGraph(MessagesState).add_node(clerk).add_node("tools", ToolNode([price]))
builder.add_edge(START, "clerk").add_conditional_edges("clerk", tools_condition).add_edge("tools", "clerk")
graph = builder.compile()


def asking(text):
    return {"messages": [{"role": "user", "content": text}]}
