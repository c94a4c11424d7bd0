"""What the model is told of a call that the user rejected or edited at the gate.

The words are those of `HumanInTheLoopMiddleware`, so that every implementation sends the same requests as
`create_agent`. LangChain has no public name for them; `tests/runtime/test_tool_gate.py` notices if these move.
"""

from typing import Any
from uuid import uuid4

from langchain_core.messages import ToolCall, ToolMessage

from glassloop.record import private_api


def rejection(call: ToolCall, decision: Any) -> ToolMessage:
    return private_api.decision_message(call, decision).model_copy(update={"id": uuid4().hex})


def with_edit_notice(result: ToolMessage, action: Any) -> ToolMessage:
    """Adds nothing if the middleware has added the notice, or is about to."""
    return private_api.with_edit_notice(result, action)
