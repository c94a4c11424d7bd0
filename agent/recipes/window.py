"""Keep only the last few messages, with a reducer of your own that never keeps a tool result without its call."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypedDict

from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import START, StateGraph, add_messages
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode, tools_condition

KEEP = 4  # low, to show the effect


def keep_last(old: list[Any], new: list[Any]) -> list[Any]:
    """`messages[-KEEP:]` could start on a result whose call is gone, which providers refuse. So cut at a question."""
    messages: Any = add_messages(old, new)
    questions = [index for index, message in enumerate(messages) if message.type == "human"] or [0]
    # The turn in progress stays whole, however long it is.
    start = next((index for index in questions if len(messages) - index <= KEEP), questions[-1])
    return list(messages[start:])


class State(TypedDict):
    messages: Annotated[list[Any], keep_last]  # every write to the channel goes through it


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[State]:
    model_with_tools = model.bind_tools(tools)

    def call_model(state: State) -> State:
        dispatch_custom_event("window", f"Messages in the state: {len(state['messages'])}")
        return {"messages": [model_with_tools.invoke([SystemMessage(system_prompt), *state["messages"]])]}

    tool_node = ToolNode(tools, wrap_tool_call=(lambda request, _: run_tool(request.tool_call)) if run_tool else None)

    graph = StateGraph(State)
    graph.add_node("agent", call_model)
    graph.add_node("tools", tool_node)
    graph.add_edge(START, "agent")
    graph.add_conditional_edges("agent", tools_condition)
    graph.add_edge("tools", "agent")
    return graph.compile()
