"""The list of conversations, and the settings. A section is drawn only while it is open."""

from functools import partial

import streamlit as st

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agents import APPROVAL, TAKES_MIDDLEWARE
from glassloop.web import export_and_import, safe_html, session, signin
from glassloop.web.chat_settings import without_approval
from glassloop.web.preferences import SET_BY
from glassloop.web.widgets import bound, literal

from . import actions
from .chat_list import chat_list
from .model_form import model_form


def sidebar() -> None:
    st.button(
        "New chat", "new-chat", icon=":material/add:", width="stretch", on_click=session.open_conversation, args=("",)
    )
    chat_list()

    sections = {"Model": _model, "Tools": _tools, "Middleware": _middleware}
    sections = sections if session.workspace().can(session.current().chosen).configure else {}
    for title, draw in (sections | {"Import": export_and_import.import_form}).items():
        section = st.expander(title, key=f"section-{title}", type="compact", on_change="rerun")
        if section.open:
            with section:
                draw()
    _displaced_choices()
    signin.account()


def _model() -> None:
    if signin.is_hosted():
        safe_html.show(safe_html.hint(f"This server runs {session.current().chosen.model}."))
    else:
        model_form()
    prompt = bound("prompt", session.current().chosen.system_prompt, lambda typed: session.choose(system_prompt=typed))
    st.text_area("System prompt", height=130, max_chars=session.workspace().settings.limits.max_message_chars, **prompt)


def _tools() -> None:
    off = session.preferences().tools_off
    for name in session.toolbox().tools:
        st.checkbox(literal(name), **bound(f"tool-{name}", name not in off, partial(_use_tool, name)))


def _use_tool(name: str, on: bool) -> None:
    others = [other for other in session.preferences().tools_off if other != name]
    session.choose(tools_off=others if on else [*others, name])


def _middleware() -> None:
    """Approval comes first, as it holds under every implementation."""
    chosen = session.current().chosen

    def toggle(name: str) -> None:
        switch = bound(f"middleware-{name}", name in chosen.middleware, partial(session.choose_middleware, name))
        st.toggle(name, help=MIDDLEWARE[name].summary, **switch)

    toggle(APPROVAL)
    if APPROVAL in chosen.middleware:
        shown = [name for name in session.needing_approval() if name in session.toolbox().tools]
        picked = bound("approve", shown, partial(_need_approval, shown), "default")
        st.multiselect("Tools that need approval", list(session.toolbox().tools), **picked)
    if chosen.agent != TAKES_MIDDLEWARE:
        safe_html.show(safe_html.hint(f"Approval holds everywhere. The rest applies only to {TAKES_MIDDLEWARE}."))
        st.button(f"Switch to {TAKES_MIDDLEWARE}", on_click=actions.switch, args=(TAKES_MIDDLEWARE,), size="small")
    for name in without_approval(MIDDLEWARE):
        toggle(name)
    if "summarization" in chosen.middleware:
        threshold = bound("summarize-at", chosen.summarize_at, lambda tokens: session.choose(summarize_at=tokens))
        st.number_input("Summarize once the history has this many tokens", min_value=1, step=100, **threshold)


def _need_approval(shown: list[str], picked: list[str]) -> None:
    """Saves only what was clicked: another tab may have changed the rest since this one was drawn."""
    changes = {name: name in picked for name in set(shown) ^ set(picked)}
    session.choose(needs_approval=session.preferences().needs_approval | changes)


def _displaced_choices() -> None:
    if displaced := session.current().saved.displaced():
        what = ", ".join(dict.fromkeys(SET_BY[name].replace("_", " ") for name in displaced))
        safe_html.show(
            safe_html.alert(f"A flag or variable given at the start overrides what you chose here: {what}.", "wait")
        )
        st.button("Use what I chose", on_click=session.choose, kwargs=displaced, size="small")
