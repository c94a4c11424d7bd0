"""LangChain's HumanInTheLoopMiddleware, for the chosen tools or else those with side effects."""

from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware, InterruptOnConfig
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from ..tools import UNPARSED, has_side_effects
from . import Chosen

REVIEW = InterruptOnConfig(
    allowed_decisions=["approve", "edit", "reject"],
    when=lambda request: UNPARSED not in request.tool_call["args"],  # a broken call never runs
)


def create(chosen: Chosen, model: BaseChatModel, tools: Sequence[BaseTool]) -> list[AgentMiddleware[Any, Any]]:
    known = [tool.name for tool in tools]
    names = chosen.needs_approval
    if names is None:
        names = tuple(tool.name for tool in tools if has_side_effects(tool))
    for name in names:
        if name not in known:  # LangChain would accept it, and the tool that was meant would run unasked
            raise ValueError(f"There is no tool {name!r} to approve. The tools are: {', '.join(known) or 'none'}.")
    return [HumanInTheLoopMiddleware(dict.fromkeys(names, REVIEW))]
