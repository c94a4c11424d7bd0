"""Chat with a LangGraph agent and watch its graph run. What this module exports is public, and the rest is internal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

__all__ = ["Answer", "GlassloopError", "ask"]

# In a clone, `agent` here is a link to the folder beside this one. Git on Windows makes it a plain file.
if not Path(__file__).with_name("agent").is_dir():
    __path__.append(str(Path(__file__).parent.parent))


class GlassloopError(Exception):
    """Nothing was run: a setting or the message is wrong, the conversation is busy, or the store cannot be used."""


@dataclass(frozen=True)
class Answer:
    text: str
    outcome: str  # "answered", "waiting" for approval, or how else the turn ended, such as "failed" or "limit"
    detail: str  # why, if it was not answered
    thread: str
    steps: tuple[str, ...]  # the nodes that ran


def ask(
    message: str,
    *,
    thread: str | None = None,
    agent: str | None = None,
    model: str | None = None,
    tools: Sequence[str] = (),
    middleware: Sequence[str] = (),
) -> Answer:
    """Runs one turn, as `glassloop ask` does. What is not given comes from the environment and `.env`."""
    from . import api  # late, since a graph's own process imports this package and may lack our dependencies
    from .config.errors import ExplainedError

    options = {"agent": agent, "model": model, "tools": list(tools) or None, "middleware": list(middleware) or None}
    try:
        return Answer(**api.ask(message, thread, options))
    except ExplainedError as problem:
        raise GlassloopError(str(problem)) from problem
