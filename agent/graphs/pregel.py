"""The ReAct loop on Pregel, the engine that runs every LangGraph graph.

There are no edges. A node (an "actor") runs when a channel it subscribes to is written. When none runs, the run ends.
"""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.channels import BinaryOperatorAggregate, EphemeralValue, Topic
from langgraph.constants import START, TAG_HIDDEN
from langgraph.graph import add_messages
from langgraph.pregel import NodeBuilder, Pregel


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> Pregel[Any, Any, Any, Any]:
    model_with_tools = model.bind_tools(tools)
    tools_by_name = {tool.name: tool for tool in tools}

    def call_model(state: dict[str, Any]) -> AIMessage:
        return model_with_tools.invoke([SystemMessage(system_prompt), *state["messages"]])

    def call_tools(state: dict[str, Any]) -> list[ToolMessage]:
        answer = run_tool or (lambda call: tools_by_name[call["name"]].invoke(call))
        return RunnableLambda(answer).batch(state["messages"][-1].tool_calls)  # in parallel

    start = NodeBuilder().subscribe_only(START).meta(TAG_HIDDEN)  # StateGraph adds this same actor for you
    agent = NodeBuilder().subscribe_to("wake").read_from("messages").do(call_model)
    runner = NodeBuilder().subscribe_to("calls").read_from("messages").do(call_tools)

    return Pregel(
        nodes={
            START: start.write_to(messages=lambda given: given["messages"], wake=True),
            "agent": agent.write_to(messages=lambda reply: [reply], calls=lambda reply: reply.tool_calls),
            "tools": runner.write_to("messages", wake=True),
        },
        channels={
            START: EphemeralValue(dict),
            "messages": BinaryOperatorAggregate[Any](list, add_messages),  # a reducer is a kind of channel
            "wake": EphemeralValue(bool),  # lasts for one step
            "calls": Topic(dict),  # with no tool calls nothing is written, so the loop ends
        },
        input_channels=START,
        output_channels=["messages"],
        stream_channels=["messages"],
    )
