"""Everything that `--agent` can name."""

from .graphs import IMPLEMENTATIONS
from .middleware import MIDDLEWARE
from .problem import UsageProblem
from .recipes import RECIPES
from .setup import Setup

AGENTS = {entry.name: entry for entry in (*IMPLEMENTATIONS, *RECIPES)}
TAKES_MIDDLEWARE = "create_agent"


def check_agent(setup: Setup) -> None:
    if setup.agent not in AGENTS:
        raise UsageProblem(f"There is no agent {setup.agent!r}. Choose from {', '.join(AGENTS)}.")
    for name in setup.middleware:
        if name not in MIDDLEWARE:
            raise UsageProblem(f"There is no middleware {name!r}. Choose from {', '.join(MIDDLEWARE)}.")
    if setup.middleware and (setup.graph or setup.agent != TAKES_MIDDLEWARE):
        raise UsageProblem(f"Middleware applies only to {TAKES_MIDDLEWARE}. Add --agent {TAKES_MIDDLEWARE}.")


def title_of(setup: Setup) -> str:
    """What ran a turn. An imported turn may name an agent that we do not have."""
    return setup.graph or (AGENTS[setup.agent].title if setup.agent in AGENTS else setup.agent)
