"""An `after_model` hook that withholds an answer.

The hook runs when the reply is complete. A page that streams tokens has shown it by then, so ours holds them back.
"""

import re
from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, AgentState, after_model
from langchain_core.callbacks import dispatch_custom_event
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime

from . import Chosen

FLAGGED = re.compile(r"\b(confidential|top[\s-]+secret)\b", re.IGNORECASE)  # a stand-in for your own classifier


@after_model
def moderation(state: AgentState[Any], runtime: Runtime) -> dict[str, Any] | None:
    reply = state["messages"][-1]
    if not FLAGGED.search(reply.text):
        return None
    dispatch_custom_event("withheld", "The answer had a flagged word.")
    return {"messages": [AIMessage("This answer was withheld by moderation.", id=reply.id)]}  # same id: replaces it


def create(chosen: Chosen, model: BaseChatModel, tools: Sequence[BaseTool]) -> list[AgentMiddleware[Any, Any]]:
    return [moderation]
