"""Replace the older messages of a long conversation with a summary, with SummarizationMiddleware."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, SummarizationMiddleware, wrap_tool_call
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AnyMessage, ToolCall, ToolMessage, get_buffer_string
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.graph.state import CompiledStateGraph

ASK = "<chat>\n{}\n</chat>\n\nIn a short paragraph, what did the user say and learn? Keep every name and number."


def summarizer(model: BaseChatModel, max_characters: int = 16_000) -> Runnable[list[AnyMessage], str]:
    """Optional: the middleware has its own. This one has a short prompt, and reports what it summarized."""

    def summarize(messages: list[AnyMessage]) -> str:
        text = get_buffer_string(messages)
        if len(text) > max_characters:  # keep both ends: the start holds the previous summary
            text = f"{text[: max_characters // 2]}\n[the middle is left out]\n{text[-max_characters // 2 :]}"
        summary = model.invoke(ASK.format(text)).text or text  # an empty reply must not wipe the history
        dispatch_custom_event("summary", {"messages": len(messages), "folded": text, "into": summary})
        return summary

    return RunnableLambda(summarize)


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[Any, Any, Any, Any]:
    middleware: list[AgentMiddleware[Any, Any]] = [
        SummarizationMiddleware(
            model,
            trigger=("messages", 5),  # low, to show the effect; ("tokens", 4000) is more usual
            keep=("messages", 3),  # the newest stay word for word
            summarizer=summarizer(model),
            trim_tokens_to_summarize=None,  # or only the last 4000 tokens would be read
        )
    ]
    if run_tool:
        middleware.append(wrap_tool_call(lambda request, _: run_tool(request.tool_call)))
    return create_agent(model, tools, system_prompt=system_prompt, middleware=middleware)
