"""What one browser tab has chosen. Conversations are in the store, and the open one is named in the URL."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE
from glassloop.config.model_spec import ModelAddress
from glassloop.config.settings import option
from glassloop.record.commands import Pace
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner

from .shared_workspace import workspace as workspace

if TYPE_CHECKING:
    from glassloop.runtime.toolbox import Toolbox

IN_URL = "c"


@dataclass
class Connection:
    """Outlives a reload, in memory only."""

    model: str
    typed: ModelAddress | None = None
    tools_off: set[str] = field(default_factory=set)
    last_pace: Pace = field(default_factory=Pace)


@dataclass
class Session:
    runner: Runner
    chosen: AgentSetup  # its model and tools are in `connection`
    connection: Connection
    pace: Pace = field(default_factory=Pace)
    to_send: str = ""  # from a Try button
    last_open: str = ""  # conversation
    open_next: str = ""


_connections: dict[str, Connection] = {}


def begin(runner: Runner) -> None:
    if "session" not in st.session_state or current().runner.store.owner != runner.store.owner:
        default = workspace().default_setup() if has_graphs() else workspace().settings.setup
        connection = _connections.setdefault(runner.store.owner, Connection(default.model))
        st.session_state["session"] = Session(runner, default, connection)
    current().runner = runner


def current() -> Session:
    session: Session = st.session_state["session"]
    return session


def runner() -> Runner:
    return current().runner


def has_graphs() -> bool:
    return bool(option(workspace().settings.flags, "graph"))


def toolbox() -> "Toolbox":
    return workspace().toolbox()


def wait_until_loaded() -> None:
    workspace().engine_for(AgentSetup())


def choose(**changes: Any) -> None:
    current().chosen = current().chosen.model_copy(update=changes)


def adopt(past: AgentSetup) -> None:
    """Goes on as a conversation left off, as far as we can. Its model is never taken from the log."""
    if past.agent in AGENTS and not past.graph:
        choose(agent=past.agent, middleware=_with_launched(past.middleware))
        choose(system_prompt=past.system_prompt, needs_approval=past.needs_approval, summarize_at=past.summarize_at)
    elif past.graph and has_graphs():
        choose(graph=past.graph, context=past.context)


def _with_launched(middleware: tuple[str, ...]) -> tuple[str, ...]:
    """Only the user's own hand switches off what the command line switched on."""
    return tuple(name for name in MIDDLEWARE if name in (*workspace().settings.setup.middleware, *middleware))


def setup() -> AgentSetup:
    """What the next turn runs with. It waits for the tools to load."""
    chosen, connection = current().chosen, current().connection
    tools = tuple(name for name in (() if chosen.graph else toolbox().tools) if name not in connection.tools_off)
    changes: dict[str, Any] = {"model": connection.model, "tools": tools}
    if chosen.graph or chosen.agent != TAKES_MIDDLEWARE:
        changes["middleware"] = ()
    if chosen.needs_approval:  # a tool that is off needs none, but a misspelt name must still be refused
        changes["needs_approval"] = tuple(name for name in chosen.needs_approval if name not in connection.tools_off)
    return chosen.model_copy(update=changes)


def controls() -> RunControls:
    return RunControls(current().connection.typed or workspace().settings.server, current().pace)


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
    if conversation:
        st.query_params[IN_URL] = conversation
    else:
        st.query_params.pop(IN_URL, None)


def go_to_chat(conversation: str) -> None:
    """From any page. Not for use in a callback."""
    current().open_next = conversation
    st.switch_page("pages/chat.py")


def open_chat(setup: AgentSetup, prompt: str) -> None:
    """A new chat with this agent and middleware, which asks the prompt if there is one."""
    choose(agent=setup.agent, middleware=_with_launched(setup.middleware), summarize_at=setup.summarize_at, graph="")
    current().to_send = prompt
    go_to_chat("")
