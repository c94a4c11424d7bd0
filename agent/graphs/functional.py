"""The ReAct loop as ordinary Python. There is no graph to declare: each `@task` is a step, and `while` is the edge."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.func import entrypoint, task
from langgraph.graph import add_messages
from langgraph.pregel import Pregel


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> Pregel[Any, Any, Any, Any]:
    model_with_tools = model.bind_tools(tools)
    tools_by_name = {tool.name: tool for tool in tools}

    @task(name="agent")
    def call_model(messages: list[Any]) -> AIMessage:
        return model_with_tools.invoke([SystemMessage(system_prompt), *messages])

    @task(name="tools")
    def call_tool(call: ToolCall) -> ToolMessage:
        return run_tool(call) if run_tool else tools_by_name[call["name"]].invoke(call)

    @entrypoint()
    def react(state: dict[str, Any]) -> dict[str, Any]:
        messages: Any = add_messages([], state["messages"])  # without a StateGraph, we call the reducer ourselves
        while True:
            reply = call_model(messages).result()
            if not reply.tool_calls:
                return {"messages": add_messages(messages, reply)}
            futures = [call_tool(call) for call in reply.tool_calls]  # each starts at once, in parallel
            messages = add_messages(messages, [reply, *(future.result() for future in futures)])

    return react
