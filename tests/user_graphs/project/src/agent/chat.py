from dataclasses import dataclass

from langchain_core.messages import SystemMessage, ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.runtime import Runtime

model = ChatOpenAI(model="scripted", max_retries=0)


@dataclass
class Context:
    prompt: str = "Be brief."
    patience: int = 3


@tool
def price(item: str) -> str:
    """Look up a price."""
    if item == "bug":
        raise KeyError("no such shelf")
    return f"{item}: 5"


async def think(state: MessagesState, runtime: Runtime[Context]):
    prompt = SystemMessage(runtime.context.prompt)
    return {"messages": [await model.bind_tools([price]).ainvoke([prompt, *state["messages"]])]}


def think_in_a_thread(state: MessagesState):
    return {"messages": [model.bind_tools([price]).invoke(state["messages"])]}


def run_by_hand(state: MessagesState):
    calls = state["messages"][-1].tool_calls
    return {"messages": [ToolMessage(price.invoke(call["args"]), tool_call_id=call["id"]) for call in calls]}


def answer_without_a_tool(state: MessagesState):
    return {"messages": [ToolMessage("free", tool_call_id=call["id"]) for call in state["messages"][-1].tool_calls]}


def loop(think, tools):
    builder = StateGraph(MessagesState, context_schema=Context).add_node("think", think).add_node("tools", tools)
    return builder.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge("tools", "think")


graph = loop(think, ToolNode([price], handle_tool_errors=False)).compile()
by_hand = loop(think_in_a_thread, run_by_hand)
no_tool = loop(think, answer_without_a_tool)
nested = StateGraph(MessagesState, context_schema=Context).add_node("clerk", graph).add_edge(START, "clerk").compile()
