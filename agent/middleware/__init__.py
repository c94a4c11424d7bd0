"""The middleware that can be switched on for `create_agent`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..problem import UsageProblem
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
    wraps: tuple[str, ...] = ()  # the nodes that it wraps, having none of its own


# Each name is a module here with a `create(setup, model, tools)`. The order matters. `before_model` hooks run from the
# top, so the summariser reads only what the guardrail and `pii` have passed. `after_model` hooks run from the bottom,
# so nobody is asked to approve the calls of a withheld reply. Wrappers nest, so `logging` times all attempts as one.
MIDDLEWARE: dict[str, Choice] = {
    "guardrail": Choice("Blocks a message that gives a password or says to ignore previous instructions."),
    "pii": Choice("Redacts email addresses and card numbers before the model sees them."),
    "summarization": Choice("Folds older messages into a summary once the history is long."),
    "approval": Choice("Pauses before a tool with side effects, so that you can approve, edit or reject the call."),
    "moderation": Choice("Withholds an answer that says “confidential” or “top secret”.", holds_answers=True),
    "logging": Choice("Records each tool call and its time.", wraps=("tools",)),
    "retry": Choice("Gives a model or tool call three attempts.", retries=True, wraps=("model", "tools")),
}


def create(setup: Setup, model: "BaseChatModel", tools: Sequence["BaseTool"]) -> list["AgentMiddleware[Any, Any]"]:
    for name in setup.middleware:
        if name not in MIDDLEWARE:
            raise UsageProblem(f"There is no middleware {name!r}. Choose from {', '.join(MIDDLEWARE)}.")
    modules = [import_module(f".{name}", __package__) for name in MIDDLEWARE if name in setup.middleware]
    return [middleware for module in modules for middleware in module.create(setup, model, tools)]
