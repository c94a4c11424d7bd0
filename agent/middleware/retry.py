"""LangChain's model and tool retries. They are silent, so each is given a handler that reports its attempts."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelRetryMiddleware,
    ToolCallRequest,
    ToolRetryMiddleware,
)
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from ..setup import Setup

ATTEMPTS = 3
FIRST_DELAY = 0.5  # seconds; it doubles


def reporting(name: str, handler: Callable[[Any], Any]) -> Callable[[Any], Any]:
    attempts = count(1)

    def attempt(request: Any) -> Any:
        try:
            return handler(request)
        except ConnectionError:
            dispatch_custom_event("retry", f"{name}: attempt {next(attempts)} of {ATTEMPTS} failed")
            raise

    return attempt


class RetryModel(ModelRetryMiddleware[Any, Any]):
    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Any]) -> Any:
        return super().wrap_model_call(request, reporting("model", handler))


class RetryTool(ToolRetryMiddleware[Any, Any]):
    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[Any], Any]) -> Any:
        return super().wrap_tool_call(request, reporting(request.tool_call["name"], handler))


def create(setup: Setup, model: BaseChatModel, tools: Sequence[BaseTool]) -> list[AgentMiddleware[Any, Any]]:
    # The defaults would retry a bug too, show the model its text, and pass off a failed model call as an answer.
    policy: dict[str, Any] = {"max_retries": ATTEMPTS - 1, "retry_on": (ConnectionError,), "initial_delay": FIRST_DELAY}
    gave_up = f"The tool could not be reached in {ATTEMPTS} attempts. Tell the user to try again later."
    return [RetryModel(**policy, on_failure="error"), RetryTool(**policy, on_failure=lambda _: gave_up)]
