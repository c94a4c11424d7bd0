"""One browser tab: who uses it, which conversation is open, and what its next turn runs with.

The functions find the tab through Streamlit, so only a page's script may call them. Any thread may use a `TabSession`.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, APPROVAL, TAKES_MIDDLEWARE
from glassloop.config.settings import option
from glassloop.record.turn_commands import Pace
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import new_id

from . import chat_settings, signin
from .chat_settings import ChatSettings, without_approval
from .model_choice import ModelChoice
from .next_turn import NextTurn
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
    open: str = ""  # the conversation's id; empty in a new chat
    new_id: str = field(default_factory=new_id)  # the id that a new chat gets with its first message
    in_address: str = ""  # the conversation that the browser was last told to put in its address
    on_chat_page: bool = False
    chat: str = ""  # the id that all versions of the open conversation share
    chats_agent: str = ""  # what ran its last turn, until the switch is used
    opened_with: AgentSetup | None = None  # its last setup, until a setting is changed
    to_send: str = ""  # from a Try button

    @property
    def chat_settings(self) -> ChatSettings | None:
        return chat_settings.load(self.runner.store, self.chat) if self.on_chat_page else None

    @property
    def chosen(self) -> AgentSetup:
        """The settings as the page shows them. Unlike `setup()`, this does not wait for the tools to load."""
        return self._chosen(self.saved.in_force())

    @property
    def pace(self) -> Pace:
        return self.saved.in_force().pace

    def next_turn(self) -> NextTurn:
        saved = self.saved.in_force()
        typed = None if signin.is_hosted() else ModelChoice(self.runner.store.owner, self.saved, saved).address
        return NextTurn(self._chosen(saved), saved, typed or workspace().settings.server)

    def to_approve(self) -> list[str]:
        """The tools that this person wants to be asked about now."""
        now = self.next_turn()
        return now.needing_approval() if APPROVAL in now.preferences.middleware else []

    def _chosen(self, saved: Preferences) -> AgentSetup:
        chosen = AgentSetup(
            agent=self._agent(saved),
            model=self.saved.at_start.model if signin.is_hosted() else saved.model,
            system_prompt=saved.system_prompt,
            middleware=saved.middleware,
            summarize_at=saved.summarize_at,
            graph=self.graph,
            context=self.context,
        )
        if not (own := self.chat_settings):
            return chosen
        prompt = saved.system_prompt if own.system_prompt is None else own.system_prompt
        changes = {"agent": own.agent, "middleware": own.middleware_over(saved.middleware), "system_prompt": prompt}
        return chosen.model_copy(update=changes | {"graph": "", "context": ""})

    def _agent(self, saved: Preferences) -> str:
        if saved.agent == TAKES_MIDDLEWARE and without_approval(saved.middleware):
            return saved.agent  # middleware that is on holds in every tab and chat, and only this one can run it
        return self.chats_agent if self.on_chat_page and self.chats_agent else self.agent


def begin(runner: Runner) -> None:
    if "session" not in st.session_state or current().runner.store.owner != runner.store.owner:
        default = workspace().default_setup() if has_graphs() else workspace().settings.setup
        saved = SavedPreferences(runner.store, workspace().settings, signin.is_hosted())
        agent = saved.in_force().agent
        st.session_state["session"] = TabSession(runner, saved, agent, default.graph, default.context)
    tab = current()
    tab.runner, runner.needs_approval = runner, tab.to_approve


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
    return ModelChoice(runner().store.owner, current().saved, preferences())


def setup() -> AgentSetup:
    """What the next turn runs with. It waits for the tools to load."""
    return current().next_turn().setup()


def built_in_setup(agent: str, middleware: tuple[str, ...]) -> AgentSetup:
    return current().next_turn().built_in_setup(agent, middleware)


def needing_approval() -> list[str]:
    return current().next_turn().needing_approval()


def controls() -> RunControls:
    return current().next_turn().controls()


def choose(**changes: Any) -> None:
    """Saves preferences that the user has just changed. They hold in the open chat too, whatever settings it has."""
    tab = current()
    if "agent" in changes:
        changes["switched_in"] = tab.open
        tab.agent, tab.chats_agent = changes["agent"], ""
        _change_chat_settings(agent=tab.agent)
    if "system_prompt" in changes:
        _change_chat_settings(system_prompt=None)
    tab.saved.save(**changes)
    tab.opened_with = None


def choose_middleware(name: str, on: bool) -> None:
    """Saves only this one, since the others on show may be the chat's own, or changed in another tab."""

    def changed(names: tuple[str, ...]) -> tuple[str, ...]:
        others = tuple(other for other in names if other != name)
        return (*others, name) if on else others

    tab, middleware = current(), changed(preferences().middleware)
    if (own := tab.chat_settings) and own.middleware is not None:
        _change_chat_settings(middleware=without_approval(changed(own.middleware)))
    if on and name != APPROVAL:  # a new tab must open on the implementation that it was chosen for
        choose(middleware=middleware, agent=tab.chosen.agent)
    else:
        choose(middleware=middleware)


def choose_graph(graph: str, context: str) -> None:
    """For this tab only."""
    current().graph, current().context = graph, context


def use_in_this_chat(settings: ChatSettings | None) -> None:
    """With None, the chat goes back to the person's own settings."""
    chat_settings.save(runner().store, current().chat, settings)
    current().opened_with = None


def _change_chat_settings(**changes: Any) -> None:
    if own := current().chat_settings:
        use_in_this_chat(own.model_copy(update=changes))


def adopt(chat: str, past: AgentSetup | None) -> None:
    """Goes on with the implementation or graph of a chat that was just opened. No saved preference changes."""
    tab = current()
    tab.chat, tab.chats_agent, tab.opened_with = chat, "", None
    if past and past.graph and has_graphs():
        choose_graph(past.graph, past.context)
    elif past and past.agent in AGENTS and not past.graph:
        saved = preferences()
        tab.chats_agent, tab.opened_with = saved.agent if saved.switched_in == tab.open else past.agent, past


def conversation() -> str:
    """The open conversation's id, or nothing in a new chat."""
    return current().open


def conversation_or_new() -> str:
    """The id that the open conversation has, or that a new chat will have."""
    return current().open or current().new_id


def enter_chat() -> None:
    """The chat page calls it first. The address says which conversation to open only when the user came by it.

    A click carries the address of its moment, which is out of date if the click before it opened another chat.
    """
    tab, named = current(), st.query_params.get(IN_URL, "")
    if (named and not tab.on_chat_page) or went_back():
        tab.open = tab.in_address = named
    tab.on_chat_page = True
    open_conversation(tab.open)


def went_back() -> bool:
    """Whether the browser's Back or Forward led here, so that even an empty address is meant."""
    run = get_script_run_ctx()
    return bool(run and run.is_history_navigation)


def leave_chat() -> None:
    current().on_chat_page = False


def open_conversation(conversation: str) -> None:
    tab = current()
    tab.open = conversation
    if not (conversation == tab.in_address == st.query_params.get(IN_URL, "")):
        others = {name: value for name, value in st.query_params.items() if name != IN_URL}
        st.query_params.from_dict({IN_URL: conversation, **others} if conversation else others)
        tab.in_address = conversation


def go_to_chat(conversation: str) -> None:
    """From any page. Not for use in a callback."""
    current().open = conversation
    st.switch_page("pages/chat.py")


def open_lesson(setup: AgentSetup, prompt: str) -> None:
    """A new chat that has a lesson's agent and middleware as its own settings, and asks the prompt."""
    tab, chat = current(), new_id()
    middleware = (*setup.middleware, *tab.saved.at_start.middleware)
    chat_settings.save(tab.runner.store, chat, ChatSettings.of(setup.agent, middleware))
    tab.to_send = prompt
    go_to_chat(chat)
