"""The ReAct loop in one call: `create_agent` builds the graph for you."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph.state import CompiledStateGraph


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
    middleware: Sequence[AgentMiddleware[Any, Any]] = (),
) -> CompiledStateGraph[Any, Any, Any, Any]:
    if run_tool:  # last in the list, so that it is the innermost wrapper of each call
        middleware = [*middleware, wrap_tool_call(name="run_tool")(lambda request, _: run_tool(request.tool_call))]

    return create_agent(model, tools, system_prompt=system_prompt, middleware=middleware)
