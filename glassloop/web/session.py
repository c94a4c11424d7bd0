"""One browser tab: who uses it, which conversation is open (named in the URL), and what its next turn runs with."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE
from glassloop.config.settings import option
from glassloop.record.commands import Pace
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner

from . import signin
from .model_choice import ModelChoice
from .preferences import Preferences, SavedPreferences
from .shared_workspace import workspace as workspace

if TYPE_CHECKING:
    from glassloop.runtime.toolbox import Toolbox

IN_URL = "c"


@dataclass
class TabSession:
    runner: Runner
    saved: SavedPreferences
    # Each tab has its own implementation or graph, so that two tabs can show two of them side by side.
    agent: str
    graph: str
    context: str
    opened_with: AgentSetup | None = None  # the open chat's last setup, until a setting is changed
    to_send: str = ""  # from a Try button
    last_open: str = ""  # the id of a conversation
    open_next: str = ""

    @property
    def chosen(self) -> AgentSetup:
        """The settings as the page shows them. Unlike `setup()`, this does not wait for the tools to load."""
        saved = self.saved.in_force()
        # Middleware that is on holds in every tab and every chat, and only one implementation can run it.
        agent = saved.agent if saved.middleware and saved.agent == TAKES_MIDDLEWARE else self.agent
        return AgentSetup(
            agent=agent,
            model=self.saved.at_start.model if signin.is_hosted() else saved.model,
            system_prompt=saved.system_prompt,
            middleware=saved.middleware,
            summarize_at=saved.summarize_at,
            graph=self.graph,
            context=self.context,
        )

    @property
    def pace(self) -> Pace:
        return self.saved.in_force().pace

    @pace.setter
    def pace(self, pace: Pace) -> None:
        self.saved.save(pace=pace)


def begin(runner: Runner) -> None:
    if "session" not in st.session_state or current().runner.store.owner != runner.store.owner:
        default = workspace().default_setup() if has_graphs() else workspace().settings.setup
        saved = SavedPreferences(runner.store, workspace().settings, signin.is_hosted())
        agent = saved.in_force().agent
        st.session_state["session"] = TabSession(runner, saved, agent, default.graph, default.context)
    current().runner = runner


def current() -> TabSession:
    session: TabSession = st.session_state["session"]
    return session


def runner() -> Runner:
    return current().runner


def has_graphs() -> bool:
    return bool(option(workspace().settings.flags, "graph"))


def toolbox() -> "Toolbox":
    return workspace().toolbox()


def wait_until_loaded() -> None:
    workspace().engine_for(AgentSetup())


def preferences() -> Preferences:
    return current().saved.in_force()


def model_choice() -> ModelChoice:
    return ModelChoice(runner().store.owner, current().saved)


def choose(**changes: Any) -> None:
    """Saves these preferences. `graph` and `context` belong to a conversation, and change only this tab."""
    tab = current()
    tab.graph, tab.context = changes.pop("graph", tab.graph), changes.pop("context", tab.context)
    if "middleware" in changes:  # a new tab must open on the implementation that the middleware was chosen for
        changes.setdefault("agent", tab.chosen.agent)
    tab.saved.save(**changes)
    tab.agent, tab.opened_with = changes.get("agent", tab.agent), None


def adopt(past: AgentSetup) -> None:
    """Goes on with the implementation or graph of a chat that was just opened. No saved preference changes."""
    tab = current()
    if past.agent in AGENTS and not past.graph:
        tab.agent, tab.opened_with = past.agent, past
    elif past.graph and has_graphs():
        tab.graph, tab.context = past.graph, past.context


def setup() -> AgentSetup:
    """What the next turn runs with. It waits for the tools to load."""
    chosen = current().chosen
    if not workspace().can(chosen).configure:
        return chosen.model_copy(update={"middleware": ()})
    return built_in_setup(chosen.agent, chosen.middleware)


def built_in_setup(agent: str, middleware: tuple[str, ...]) -> AgentSetup:
    """The settings in force, for this implementation or recipe. The middleware is left out if it takes none."""
    off = preferences().tools_off
    tools = tuple(name for name in toolbox().tools if name not in off)
    asked = None
    if preferences().needs_approval or workspace().settings.setup.needs_approval:
        asked = tuple(name for name in needing_approval() if name not in off)
    changes = {
        "agent": agent,
        "middleware": middleware if agent == TAKES_MIDDLEWARE else (),
        "graph": "",
        "context": "",
    }
    return current().chosen.model_copy(update=changes | {"tools": tools, "needs_approval": asked})


def needing_approval() -> list[str]:
    """Those that `--needs-approval` names, or else those with side effects, with the user's own changes."""
    from glassloop.agent.tools import has_side_effects

    tools, changes = toolbox().tools, preferences().needs_approval
    named = workspace().settings.setup.needs_approval or [name for name in tools if has_side_effects(tools[name])]
    # A misspelt name stays in the list, so that the turn is refused rather than run without asking.
    return [name for name in dict.fromkeys([*tools, *named]) if changes.get(name, name in named)]


def controls() -> RunControls:
    typed = None if signin.is_hosted() else model_choice().address
    return RunControls(typed or workspace().settings.server, current().pace)


def conversation() -> str:
    """The open conversation's id, or nothing in a new chat."""
    wanted, current().open_next = current().open_next, ""
    if wanted and IN_URL not in st.query_params:
        open_conversation(wanted)
    current().last_open = st.query_params.get(IN_URL, "")
    return current().last_open


def leave_chat() -> None:
    """Streamlit clears the URL's query between pages, and coming back should open the same conversation."""
    current().open_next = current().last_open


def open_conversation(conversation: str) -> None:
    if conversation != current().last_open:
        current().opened_with = None
    if conversation:
        st.query_params[IN_URL] = conversation
    else:
        st.query_params.pop(IN_URL, None)


def go_to_chat(conversation: str) -> None:
    """From any page. Not for use in a callback."""
    current().open_next = conversation
    st.switch_page("pages/chat.py")


def open_chat(setup: AgentSetup, prompt: str) -> None:
    """A new chat with a lesson's agent and middleware, which asks the prompt if there is one."""
    choose(agent=setup.agent, graph="")
    if setup.agent == TAKES_MIDDLEWARE:
        before = preferences().middleware
        kept = [name for name in before if name == "approval" or name in current().saved.at_start.middleware]
        choose(middleware=(*kept, *setup.middleware))
        if dropped := [name for name in before if name not in preferences().middleware]:
            st.toast(f"Switched off for this lesson: {', '.join(dropped)}. See Middleware in the sidebar.")
    current().to_send = prompt
    go_to_chat("")
