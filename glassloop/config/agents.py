"""Everything that `--agent` can name."""

from glassloop.agent.graphs import IMPLEMENTATIONS
from glassloop.agent.middleware import MIDDLEWARE
from glassloop.agent.recipes import RECIPES

from .agent_setup import AgentSetup
from .errors import UsageError

AGENTS = {entry.name: entry for entry in (*IMPLEMENTATIONS, *RECIPES)}
TAKES_MIDDLEWARE = "create_agent"


def check_agent(setup: AgentSetup) -> None:
    if setup.agent not in AGENTS:
        raise UsageError(f"There is no agent {setup.agent!r}. Choose from {', '.join(AGENTS)}.")
    for name in setup.middleware:
        if name not in MIDDLEWARE:
            raise UsageError(f"There is no middleware {name!r}. Choose from {', '.join(MIDDLEWARE)}.")
    if setup.middleware and (setup.graph or setup.agent != TAKES_MIDDLEWARE):
        raise UsageError(f"Middleware applies only to {TAKES_MIDDLEWARE}. Add --agent {TAKES_MIDDLEWARE}.")


def title_of(setup: AgentSetup) -> str:
    """What ran a turn. An imported turn may name an agent that we do not have."""
    return setup.graph or (AGENTS[setup.agent].title if setup.agent in AGENTS else setup.agent)
