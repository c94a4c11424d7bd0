"""Give a flaky node three attempts, with a RetryPolicy. The fault is injected, so that you can watch it."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import RetryPolicy


class State(MessagesState):
    status: str


def fetch_status(state: State, runtime: Runtime) -> dict[str, Any]:
    attempt = runtime.execution_info.node_attempt if runtime.execution_info else 1
    if attempt < 3:
        dispatch_custom_event("injected fault", f"Attempt {attempt} of 3 fails on purpose.")  # retries are silent
        raise ConnectionError("Injected fault: the order service is down.")
    dispatch_custom_event("recovered", f"Attempt {attempt} of 3 works.")
    return {"status": "The user's order has been shipped, and arrives on Friday."}


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[State]:
    def answer(state: State) -> dict[str, Any]:
        prompt = SystemMessage(f"{system_prompt}\nSample data from the order service: {state['status']}")
        return {"messages": [model.invoke([prompt, *state["messages"]])]}

    # Name what to retry: the default skips TimeoutError, and retries a bug such as AttributeError.
    # The whole node runs again, so it must do nothing that is unsafe to repeat.
    policy = RetryPolicy(max_attempts=3, initial_interval=0.3, jitter=False, retry_on=(ConnectionError, TimeoutError))

    graph = StateGraph(State)
    graph.add_node("fetch_status", fetch_status, retry_policy=policy)
    graph.add_node("answer", answer)
    graph.add_edge(START, "fetch_status")
    graph.add_edge("fetch_status", "answer")
    return graph.compile()
