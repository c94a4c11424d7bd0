"""The lab's experiment: real tools that fail on purpose, run by a stock ToolNode under each of its settings."""

from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import ToolException, tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode


@tool
def order_total(order: int) -> int:
    """Get the total of an order."""
    if order == 1:
        raise ConnectionError("The order service is busy.")
    if order == 2:
        raise ToolException("There is no order 2. Ask the user to check the number.")
    row = {"total": 40}
    return row["totl"]  # the bug


BUG = "A bug"
# For each kind of failure, the `order` that causes it.
FAULTS: dict[str, Any] = {"Transient": 1, "Permanent": 2, "Bad arguments": "three", BUG: 3}
SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    "True": {"handle_tool_errors": True},
    "False": {"handle_tool_errors": False},
    "ToolException": {"handle_tool_errors": ToolException},
    '"Try again."': {"handle_tool_errors": "Try again."},
}


def call_for(fault: str) -> ToolCall:
    return ToolCall(name=order_total.name, args={"order": FAULTS[fault]}, id="call_1", type="tool_call")


def run(fault: str, setting: str) -> ToolMessage | Exception:
    """What the model would be sent, or else what ended the run."""
    graph = StateGraph(MessagesState)
    graph.add_node("tools", ToolNode([order_total], **SETTINGS[setting]))
    graph.add_edge(START, "tools")
    try:
        state = graph.compile().invoke({"messages": [AIMessage("", tool_calls=[call_for(fault)])]})
    except Exception as error:
        return error
    result: ToolMessage = state["messages"][-1]
    return result
