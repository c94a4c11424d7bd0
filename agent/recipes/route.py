"""Route each question to a specialist. Every specialist is a whole agent, added as a subgraph."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

ASK = "Question: {}\n\nIs the topic of this question math, travel or general? Answer with that one word."

Topic = Literal["math", "travel", "general"]
SPECIALTIES: dict[Topic, set[str]] = {
    "math": {"calculator"},
    "travel": {"search_flights", "get_weather", "current_time"},
}


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[MessagesState]:
    classifier = model.with_config(tags=["nostream"])  # otherwise its choice is streamed as if it were the answer

    # The return type declares the targets. Without it the graph still runs, but its diagram has no edges from here.
    def router(state: MessagesState) -> Command[Topic]:
        reply = classifier.invoke(ASK.format(state["messages"][-1].text)).text.lower()
        named = [topic for topic in SPECIALTIES if topic in reply]
        return Command(goto=named[0] if named else "general")

    def specialist(own_tools: Sequence[BaseTool]) -> CompiledStateGraph[Any, Any, Any, Any]:
        def run(request: Any, handler: Any) -> Any:  # ToolNode itself refuses another specialist's tool
            return run_tool(request.tool_call) if run_tool and request.tool else handler(request)

        return create_agent(model, own_tools, system_prompt=system_prompt, middleware=[wrap_tool_call(run)])

    graph = StateGraph(MessagesState)
    graph.add_node("router", router)
    for name, tool_names in SPECIALTIES.items():  # a subgraph shares the channels that it has in common: `messages`
        graph.add_node(name, specialist([tool for tool in tools if tool.name in tool_names]))
    graph.add_node("general", specialist(tools))
    graph.add_edge(START, "router")
    return graph.compile()
