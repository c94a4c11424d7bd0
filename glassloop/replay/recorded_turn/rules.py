"""The rules by which a turn is replayed. This is the one place that asks whose graph ran."""

from dataclasses import dataclass

from glassloop.config.agent_setup import AgentSetup


@dataclass(frozen=True)
class Rules:
    # The graph calls through our model and tool boundaries. A call is then replayed whole, with its retries, and a
    # pause asks for approval. Otherwise each attempt is replayed, so that the graph's own retries run as they did.
    has_boundaries: bool
    # The same steps must run again, so routes, tool calls and the output are compared. Otherwise only the requests to
    # the model are, and another implementation can replay the turn.
    follows_steps: bool
    # The log holds the whole state, so a turn can start from the recorded history.
    has_whole_state: bool


BUILT_IN = Rules(has_boundaries=True, follows_steps=False, has_whole_state=True)
USER_GRAPH = Rules(has_boundaries=False, follows_steps=True, has_whole_state=False)


def rules_for(setup: AgentSetup) -> Rules:
    return USER_GRAPH if setup.graph else BUILT_IN
