"""Skip an expensive node when the same question comes again, with a CachePolicy."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.cache.memory import InMemoryCache
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import CachePolicy


class State(MessagesState):
    notes: str


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[State]:
    def research(state: State) -> dict[str, Any]:
        ask = f"List three short facts that help to answer this: {state['messages'][-1].text}"
        # Cache plain data. A cached message keeps its id, so it would replace its first copy and not be appended.
        return {"notes": model.invoke(ask, {"tags": ["nostream"]}).text}

    def answer(state: State) -> dict[str, Any]:
        prompt = SystemMessage(f"{system_prompt}\nYour notes:\n{state['notes']}")
        return {"messages": [model.invoke([prompt, *state["messages"]])]}

    def key(state: State) -> str:
        """All that the notes depend on. The default key is the whole state, which in a chat never repeats."""
        return f"{model.asdict()} {state['messages'][-1].text}"

    graph = StateGraph(State)
    graph.add_node("research", research, cache_policy=CachePolicy(key_func=key, ttl=600))
    graph.add_node("answer", answer)
    graph.add_edge(START, "research")
    graph.add_edge("research", "answer")
    return graph.compile(cache=InMemoryCache())  # with no cache here, the policy does nothing
