"""The same graph as the one from scratch, with LangGraph's ready-made state, tools node and router."""

from collections.abc import Callable, Sequence

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[MessagesState]:
    model_with_tools = model.bind_tools(tools)

    def call_model(state: MessagesState) -> MessagesState:
        reply = model_with_tools.invoke([SystemMessage(system_prompt), *state["messages"]])
        return {"messages": [reply]}

    # `wrap_tool_call` stands between ToolNode and each call. Without it, ToolNode runs the tool itself.
    tool_node = ToolNode(tools, wrap_tool_call=(lambda request, _: run_tool(request.tool_call)) if run_tool else None)

    graph = StateGraph(MessagesState)
    graph.add_node("agent", call_model)
    graph.add_node("tools", tool_node)
    graph.add_edge(START, "agent")
    graph.add_conditional_edges("agent", tools_condition)
    graph.add_edge("tools", "agent")
    return graph.compile()
