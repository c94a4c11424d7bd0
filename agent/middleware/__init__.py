"""The middleware that can be switched on for `create_agent`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..setup import Setup

if TYPE_CHECKING:
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool


@dataclass(frozen=True)
class Choice:
    summary: str
    holds_answers: bool = False  # it may replace an answer, so nothing is shown until the turn is over
    retries: bool = False  # the boundaries then make one attempt, and raise what is worth another


MIDDLEWARE: dict[str, Choice] = {}


def create(setup: Setup, model: "BaseChatModel", tools: Sequence["BaseTool"]) -> list["AgentMiddleware[Any, Any]"]:
    return []
