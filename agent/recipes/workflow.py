"""Brainstorm, draft and shorten, as plain Python. `@task` makes a step of a function, and `if` is the router."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.func import entrypoint, task
from langgraph.graph import add_messages
from langgraph.pregel import Pregel

ANGLES = ("benefit", "surprising fact")
MAX_WORDS = 25


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> Pregel[Any, Any, Any, Any]:
    def ask(*messages: Any) -> str:
        return model.invoke([SystemMessage(system_prompt), *messages], {"tags": ["nostream"]}).text

    @task
    def brainstorm(request: str, angle: str) -> str:
        return ask(f"In one short sentence, give one {angle} to use in this task: {request}")

    @task
    def draft(messages: list[Any], ideas: list[str]) -> str:
        return ask(*messages[:-1], f"{messages[-1].text}\n\nUse these ideas: {' '.join(ideas)}")

    @task
    def shorten(text: str) -> str:
        return ask(f"{text}\n\nRewrite the text above as one sentence of under {MAX_WORDS} words.")

    # A resumed run starts again from the top, and finished tasks give their saved results. So effects belong in tasks.
    @entrypoint()
    def write(state: dict[str, Any]) -> dict[str, Any]:
        messages: Any = add_messages([], state["messages"])
        ideas = [brainstorm(messages[-1].text, angle) for angle in ANGLES]  # futures, so these run in parallel
        text = draft(messages, [idea.result() for idea in ideas]).result()
        for _ in range(2):  # bound your own loops: the recursion limit does not count tasks
            if len(text.split()) <= MAX_WORDS:
                break
            text = shorten(text).result()
        return {"messages": add_messages(messages, AIMessage(text))}

    return write
