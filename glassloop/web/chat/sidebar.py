"""The list of conversations, and the settings. A section is drawn only while it is open."""

from functools import partial

import streamlit as st

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agents import TAKES_MIDDLEWARE
from glassloop.web import session, share, signin, text
from glassloop.web.widgets import bound, literal

from . import actions
from .model_form import model_form

LISTED = 30


def sidebar(conversation: str) -> None:
    st.button("New chat", icon=":material/add:", width="stretch", on_click=session.open_conversation, args=("",))
    limit = st.session_state.get("listed", LISTED)
    chats = session.runner().store.newest(limit + 1)
    rows = [text.button(text.escape(c.title), "open", c.id, "gl-chat", c.id == conversation) for c in chats[:limit]]
    rows += [text.button("Show older chats", "older", kind="gl-link")] if chats[limit:] else []
    text.show(f'<nav class="gl-chats" aria-label="Conversations">{"".join(rows)}</nav>' if rows else "")

    sections = {"Model": _model, "Tools": _tools, "Middleware": _middleware}
    sections = {} if session.current().chosen.graph else sections
    for title, draw in (sections | {"Import": share.import_form}).items():
        section = st.expander(title, key=f"section-{title}", type="compact", on_change="rerun")
        if section.open:
            with section:
                draw()
    signin.account()


def list_older(_: object) -> None:
    st.session_state["listed"] = st.session_state.get("listed", LISTED) + LISTED


def _model() -> None:
    if signin.is_hosted():
        text.show(text.hint(f"This server runs {session.current().connection.model}."))
    else:
        model_form()
    prompt = bound("prompt", session.current().chosen.system_prompt, lambda typed: session.choose(system_prompt=typed))
    st.text_area("System prompt", height=130, max_chars=session.workspace().settings.limits.max_message_chars, **prompt)


def _tools() -> None:
    off = session.current().connection.tools_off
    for name in session.toolbox().tools:
        st.checkbox(literal(name), **bound(f"tool-{name}", name not in off, partial(_use_tool, name)))


def _use_tool(name: str, on: bool) -> None:
    connection = session.current().connection
    connection.tools_off = connection.tools_off - {name} if on else connection.tools_off | {name}


def _middleware() -> None:
    chosen = session.current().chosen

    def toggle(_: bool) -> None:
        session.choose(middleware=tuple(name for name in MIDDLEWARE if st.session_state[f"middleware-{name}"]))

    if chosen.agent != TAKES_MIDDLEWARE:
        text.show(text.hint(f"Middleware applies only to {TAKES_MIDDLEWARE}."))
        st.button(f"Switch to {TAKES_MIDDLEWARE}", on_click=actions.switch, args=(TAKES_MIDDLEWARE,), size="small")
    for name, choice in MIDDLEWARE.items():
        st.toggle(name, help=choice.summary, **bound(f"middleware-{name}", name in chosen.middleware, toggle))
    if "approval" in chosen.middleware:
        from glassloop.agent.tools import has_side_effects

        tools = session.toolbox().tools
        names = chosen.needs_approval
        names = tuple(name for name, tool in tools.items() if has_side_effects(tool)) if names is None else names
        picked = bound(
            "approve", [n for n in names if n in tools], lambda now: session.choose(needs_approval=tuple(now))
        )
        st.multiselect("Tools that need approval", list(tools), **picked)
    if "summarization" in chosen.middleware:
        threshold = bound("summarize-at", chosen.summarize_at, lambda tokens: session.choose(summarize_at=tokens))
        st.number_input("Summarize from, in tokens", min_value=1, step=100, **threshold)
