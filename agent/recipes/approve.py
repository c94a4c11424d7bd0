"""Ask a person before a sensitive tool runs, with HumanInTheLoopMiddleware.

config = {"configurable": {"thread_id": "1"}}
graph.invoke({"messages": [...]}, config)  # returns early, with the request under "__interrupt__"
graph.invoke(Command(resume={"decisions": [{"type": "approve"}]}), config)
"""

from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware, InterruptOnConfig, wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.state import CompiledStateGraph


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[Any, Any, Any, Any]:
    # Take the names from the tools themselves: a misspelt one is accepted, and then nothing pauses.
    sensitive = [tool.name for tool in tools if (tool.metadata or {}).get("side_effects")]
    review = InterruptOnConfig(allowed_decisions=["approve", "edit", "reject"])

    middleware: list[AgentMiddleware[Any, Any]] = [HumanInTheLoopMiddleware(dict.fromkeys(sensitive, review))]
    if run_tool:
        middleware.append(wrap_tool_call(lambda request, _: run_tool(request.tool_call)))

    # The checkpointer holds the paused run. To wait through a restart, use one that writes to disk.
    return create_agent(model, tools, system_prompt=system_prompt, middleware=middleware, checkpointer=InMemorySaver())
