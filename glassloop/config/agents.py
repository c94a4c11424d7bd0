"""Everything that `--agent` can name."""

from collections.abc import Iterable

from glassloop.agent.graphs import IMPLEMENTATIONS
from glassloop.agent.middleware import MIDDLEWARE
from glassloop.agent.recipes import RECIPES

from .agent_setup import AgentSetup
from .errors import UsageError

AGENTS = {entry.name: entry for entry in (*IMPLEMENTATIONS, *RECIPES)}
TAKES_MIDDLEWARE = "create_agent"
APPROVAL = "approval"  # the one middleware that holds under every agent: the others wait at the tool boundary


def check_agent(setup: AgentSetup) -> None:
    if setup.agent not in AGENTS:
        raise UsageError(f"There is no agent {setup.agent!r}. Choose from {', '.join(AGENTS)}.")
    for name in setup.middleware:
        if name not in MIDDLEWARE:
            raise UsageError(f"There is no middleware {name!r}. Choose from {', '.join(MIDDLEWARE)}.")
    if setup.middleware and setup.graph:
        raise UsageError("Middleware does not apply to a graph of your own. Add it in that graph's code.")
    if unusable := [name for name in setup.middleware if name not in middleware_for(setup.agent, setup.middleware)]:
        cure = f"Add --agent {TAKES_MIDDLEWARE}."
        raise UsageError(f"The middleware {unusable[0]} applies only to {TAKES_MIDDLEWARE}. {cure}")


def middleware_for(agent: str, chosen: Iterable[str]) -> tuple[str, ...]:
    """Those of the chosen middleware that apply to this implementation or recipe."""
    return tuple(name for name in chosen if agent == TAKES_MIDDLEWARE or name == APPROVAL)


def title_of(setup: AgentSetup) -> str:
    """What ran a turn. An imported turn may name an agent that we do not have."""
    return setup.graph or (AGENTS[setup.agent].title if setup.agent in AGENTS else setup.agent)
