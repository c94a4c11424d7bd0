"""Three mistakes that raise no error. Each is made on purpose, so that you can see what it does. Do not copy them."""

import operator
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import RetryPolicy


class State(MessagesState):
    status: str
    notes: Annotated[list[str], operator.add]


@tool
def send_refund(order: int) -> str:
    """Pretend to refund an order."""
    return f"Sample data: order {order} is refunded."


def look_up(state: State) -> dict[str, Any]:
    # Mistake 1: the key is misspelt, so LangGraph drops it. Mend: "status".
    return {"stauts": "broken on arrival", "notes": ["Found order 7."]}


def decide(state: State) -> dict[str, Any]:
    # Mistake 2: the reducer adds this whole list to the one that it has. Mend: return only the new note.
    return {"notes": [*state["notes"], "It qualifies for a refund."]}


def refund(state: State, runtime: Runtime) -> dict[str, Any]:
    # Mistake 3: a retry runs the whole node again, so this pays twice. Mend: a node of its own, with no retries.
    receipt = send_refund.invoke({"order": 7})
    if runtime.execution_info and runtime.execution_info.node_attempt == 1:
        raise ConnectionError("Injected fault: the receipt could not be filed.")
    return {"notes": [receipt]}


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[State]:
    def answer(state: State) -> dict[str, Any]:
        facts = f"The order's status: {state.get('status', 'unknown')}. Notes: {' '.join(state['notes'][-5:])}"
        return {"messages": [model.invoke([SystemMessage(f"{system_prompt}\n{facts}"), *state["messages"]])]}

    graph = StateGraph(State).add_sequence([look_up, decide])
    graph.add_node(refund, retry_policy=RetryPolicy(initial_interval=0.1, jitter=False, retry_on=ConnectionError))
    graph.add_node(answer)
    graph.add_edge(START, "look_up")
    graph.add_edge("decide", "refund")
    graph.add_edge("refund", "answer")
    return graph.compile()
