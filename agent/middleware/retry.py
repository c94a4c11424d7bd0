"""LangChain's model and tool retries. While they are on, Glassloop does not also retry."""

from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRetryMiddleware, ToolRetryMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from . import Chosen

ATTEMPTS = 3
FIRST_DELAY = 0.5  # seconds; it doubles


def create(chosen: Chosen, model: BaseChatModel, tools: Sequence[BaseTool]) -> list[AgentMiddleware[Any, Any]]:
    # The defaults would retry a bug too, show the model its text, and show a failed model call as an answer.
    policy: dict[str, Any] = {"max_retries": ATTEMPTS - 1, "retry_on": (ConnectionError,), "initial_delay": FIRST_DELAY}
    gave_up = f"The tool could not be reached in {ATTEMPTS} attempts. Tell the user to try again later."
    return [
        ModelRetryMiddleware(**policy, on_failure="error"),
        ToolRetryMiddleware(**policy, on_failure=lambda _: gave_up),
    ]
