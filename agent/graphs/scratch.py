"""The ReAct loop from primitives: a state, two nodes, a router and the edge back."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolCall, ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.graph import START, StateGraph, add_messages
from langgraph.graph.state import CompiledStateGraph


class State(TypedDict):
    messages: Annotated[list[Any], add_messages]  # the reducer appends what a node returns


def should_continue(state: State) -> Literal["tools", "__end__"]:
    return "tools" if state["messages"][-1].tool_calls else "__end__"


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[State]:
    model_with_tools = model.bind_tools(tools)
    tools_by_name = {tool.name: tool for tool in tools}

    def call_model(state: State) -> State:
        reply = model_with_tools.invoke([SystemMessage(system_prompt), *state["messages"]])
        return {"messages": [reply]}

    def answer(call: ToolCall) -> ToolMessage:
        result = tools_by_name[call["name"]].invoke(call["args"])
        return ToolMessage(str(result), tool_call_id=call["id"])  # the id says which call this answers

    def call_tools(state: State) -> State:
        calls = state["messages"][-1].tool_calls
        return {"messages": RunnableLambda(run_tool or answer).batch(calls)}  # in parallel

    graph = StateGraph(State)
    graph.add_node("agent", call_model)
    graph.add_node("tools", call_tools)
    graph.add_edge(START, "agent")
    graph.add_conditional_edges("agent", should_continue)
    graph.add_edge("tools", "agent")
    return graph.compile()
