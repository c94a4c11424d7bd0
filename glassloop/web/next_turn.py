"""What a tab's next turn will run with, as it stands at one moment. It uses no Streamlit, so any thread may ask."""

import hashlib
from dataclasses import dataclass

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import middleware_for
from glassloop.config.model_spec import ModelAddress
from glassloop.runtime.engine import RunControls

from .preferences import Preferences
from .shared_workspace import workspace


@dataclass(frozen=True)
class NextTurn:
    chosen: AgentSetup  # as the page shows it, which needs no loaded tools
    preferences: Preferences
    server: ModelAddress

    @property
    def fingerprint(self) -> str:
        """It differs whenever a setting that shapes the request does."""
        shaping = self.preferences.model_dump_json(include={"base_url", "tools_off", "needs_approval"})
        return hashlib.sha256((self.chosen.model_dump_json() + shaping).encode()).hexdigest()[:16]

    def setup(self) -> AgentSetup:
        """It waits for the tools to load."""
        if not workspace().can(self.chosen).configure:
            return self.chosen.model_copy(update={"middleware": ()})
        return self.built_in_setup(self.chosen.agent, self.chosen.middleware)

    def built_in_setup(self, agent: str, middleware: tuple[str, ...]) -> AgentSetup:
        """For this implementation or recipe, with as much of the middleware as it takes."""
        off = self.preferences.tools_off
        tools = tuple(name for name in workspace().toolbox().tools if name not in off)
        asked = None
        if self.preferences.needs_approval or workspace().settings.setup.needs_approval:
            asked = tuple(name for name in self.needing_approval() if name not in off)
        changes = {"agent": agent, "middleware": middleware_for(agent, middleware), "graph": "", "context": ""}
        return self.chosen.model_copy(update=changes | {"tools": tools, "needs_approval": asked})

    def needing_approval(self) -> list[str]:
        """Those that `--needs-approval` names, or else those with side effects, with the user's own changes."""
        from glassloop.agent.tools import has_side_effects

        tools, changes = workspace().toolbox().tools, self.preferences.needs_approval
        named = workspace().settings.setup.needs_approval or [name for name in tools if has_side_effects(tools[name])]
        # A misspelt name stays in the list, so that the turn is refused rather than run without asking.
        return [name for name in dict.fromkeys([*tools, *named]) if changes.get(name, name in named)]

    def controls(self) -> RunControls:
        return RunControls(self.server, self.preferences.pace)
