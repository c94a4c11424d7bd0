"""Check each tool call in a node of your own, between `agent` and `tools`, and collect the errors in a channel."""

import operator
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, Send


class State(MessagesState):
    errors: Annotated[list[str], operator.add]  # the reducer appends, so errors pile up over steps and turns


def objection(call: ToolCall) -> str | None:
    recipients = str(call["args"].get("to", "")).split(",") if call["name"] == "send_email" else []
    if all(address.strip().lower().endswith("@example.com") for address in recipients):
        return None
    return "The email was not sent. Only addresses at example.com are allowed. Tell the user."


def check(state: State) -> Command[Literal["tools", "agent"]]:
    allowed, refusals = [], []
    for call in getattr(state["messages"][-1], "tool_calls", []):
        if reason := objection(call):  # a refused call needs a result too, or the next request is invalid
            refusals.append(ToolMessage(reason, tool_call_id=call["id"], name=call["name"], status="error"))
        else:
            allowed.append(Send("tools", [call]))
    errors = [f"{refusal.name}: {refusal.text}" for refusal in refusals]
    return Command(update={"messages": refusals, "errors": errors}, goto=allowed or "agent")


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[State]:
    model_with_tools = model.bind_tools(tools)

    def call_model(state: State) -> dict[str, Any]:
        return {"messages": [model_with_tools.invoke([SystemMessage(system_prompt), *state["messages"]])]}

    tool_node = ToolNode(tools, wrap_tool_call=(lambda request, _: run_tool(request.tool_call)) if run_tool else None)

    graph = StateGraph(State)
    graph.add_node("agent", call_model)
    graph.add_node("check", check)
    graph.add_node("tools", tool_node)
    graph.add_edge(START, "agent")
    graph.add_conditional_edges("agent", tools_condition, {"tools": "check", "__end__": "__end__"})
    graph.add_edge("tools", "agent")
    return graph.compile()
