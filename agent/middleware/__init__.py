"""The middleware that can be switched on for `create_agent`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool


class Chosen(Protocol):
    """Which middleware the user switched on, and with what settings."""

    @property
    def middleware(self) -> tuple[str, ...]: ...

    @property
    def needs_approval(self) -> tuple[str, ...] | None: ...

    @property
    def summarize_at(self) -> int: ...


@dataclass(frozen=True)
class Listing:
    summary: str
    holds_answers: bool = False  # it may replace an answer, so nothing is shown until the turn is over
    retries: bool = False  # Glassloop then turns its own retries off, and lets temporary errors through
    wraps: tuple[str, ...] = ()  # for middleware with no node of its own: the nodes that it runs inside


# Each name is a module here with a `create(chosen, model, tools)`. The order matters. `before_model` hooks run from the
# top, so the summariser reads only what the guardrail and `pii` have passed. `after_model` hooks run from the bottom,
# so nobody is asked to approve the calls of a withheld reply. Wrappers nest, so `logging` times all attempts as one.
MIDDLEWARE: dict[str, Listing] = {
    "guardrail": Listing("Blocks a message that gives a password or says to ignore previous instructions."),
    "pii": Listing("Redacts email addresses and card numbers before the model sees them."),
    "summarization": Listing("Replaces older messages with a summary once the history is long."),
    "approval": Listing("Pauses before a tool with side effects, so that you can approve, edit or reject the call."),
    "moderation": Listing("Withholds an answer that says “confidential” or “top secret”.", holds_answers=True),
    "logging": Listing("Records each tool call and its time.", wraps=("tools",)),
    "retry": Listing("Gives a model or tool call three attempts.", retries=True, wraps=("model", "tools")),
}


def create(chosen: Chosen, model: "BaseChatModel", tools: Sequence["BaseTool"]) -> list["AgentMiddleware[Any, Any]"]:
    """Raises `ValueError` for a name that it does not know."""
    for name in chosen.middleware:
        if name not in MIDDLEWARE:
            raise ValueError(f"There is no middleware {name!r}. Choose from {', '.join(MIDDLEWARE)}.")
    modules = [import_module(f".{name}", __package__) for name in MIDDLEWARE if name in chosen.middleware]
    return [middleware for module in modules for middleware in module.create(chosen, model, tools)]
