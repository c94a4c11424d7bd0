"""What a turn runs with. It is recorded with the turn, so it never holds a key or a server's address."""

from pydantic import Field

from glassloop.agent.prompt import SYSTEM_PROMPT

from .frozen import Frozen


class AgentSetup(Frozen):
    agent: str = "scratch"
    model: str = "local"
    system_prompt: str = SYSTEM_PROMPT
    tools: tuple[str, ...] = ()
    middleware: tuple[str, ...] = ()
    needs_approval: tuple[str, ...] | None = None  # None: the tools that have side effects
    summarize_at: int = Field(default=2000, gt=0)  # tokens of history
    graph: str = ""  # the name of a user's own graph, which then runs in place of `agent`
    context: str = ""  # that graph's context, as JSON
