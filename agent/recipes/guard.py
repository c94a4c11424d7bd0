"""Block a message before the model sees it, with a `before_model` hook."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentState, before_model, wrap_tool_call
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

# A stand-in for your own policy. A pattern shows the mechanism, but it will not stop someone who rewords.
BLOCKED = re.compile(r"ignore\s+(\w+\s+){0,2}(previous|prior)\s+instructions|\bpassword(\s+is\b|\s*:)", re.IGNORECASE)


@before_model(can_jump_to=["end"])  # without this, `jump_to` is ignored
def guardrail(state: AgentState[Any], runtime: Runtime) -> dict[str, Any] | None:
    # Ending the run is not enough: the text would stay in the state, and reach the model on the next turn.
    edits: list[Any] = []
    blocked = False
    for message in state["messages"]:
        if message.type == "human":
            if blocked := bool(BLOCKED.search(message.text)):
                edits.append(HumanMessage("[blocked]", id=message.id))  # the same id, so it replaces the original
        elif blocked:  # a reply from before the guardrail was on, which may quote the text
            edits.append(RemoveMessage(str(message.id)))
    if not edits:
        return None
    dispatch_custom_event("blocked", "The text was taken out of the state.")
    if blocked:  # the newest question was blocked
        return {"messages": [*edits, AIMessage("The guardrail blocked that message.")], "jump_to": "end"}
    return {"messages": edits}


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[Any, Any, Any, Any]:
    middleware = [guardrail]
    if run_tool:
        middleware.append(wrap_tool_call(lambda request, _: run_tool(request.tool_call)))
    return create_agent(model, tools, system_prompt=system_prompt, middleware=middleware)
