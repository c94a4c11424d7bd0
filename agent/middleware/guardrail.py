"""Blocks a message before the model sees it. The hook itself is in the recipe `recipes/guard.py`."""

from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from ..recipes.guard import guardrail
from . import Chosen


def create(chosen: Chosen, model: BaseChatModel, tools: Sequence[BaseTool]) -> list[AgentMiddleware[Any, Any]]:
    return [guardrail]
