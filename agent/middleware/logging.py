"""A `wrap_tool_call` hook that records each call and its time. It has no node: it runs inside `tools`."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest, wrap_tool_call
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from . import Chosen


@wrap_tool_call
def log_call(request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
    started, outcome = time.perf_counter(), "raised"
    try:
        result = handler(request)
        outcome = getattr(result, "status", "success")  # a tool may return a Command, which has none
        return result
    finally:
        milliseconds = (time.perf_counter() - started) * 1000
        dispatch_custom_event("logging", f"{request.tool_call['name']}: {outcome} in {milliseconds:.0f} ms")


def create(chosen: Chosen, model: BaseChatModel, tools: Sequence[BaseTool]) -> list[AgentMiddleware[Any, Any]]:
    return [log_call]
