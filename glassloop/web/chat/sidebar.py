"""The list of conversations, and the settings. A section is drawn only while it is open."""

from functools import lru_cache, partial

import streamlit as st

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agents import TAKES_MIDDLEWARE
from glassloop.web import live, session, share, signin, text
from glassloop.web.preferences import SET_BY
from glassloop.web.widgets import bound, literal, renewed

from . import actions
from .chat_list import chat_list
from .model_form import model_form
from .view import View


def sidebar(view: View) -> None:
    st.button(
        "New chat", "new-chat", icon=":material/add:", width="stretch", on_click=session.open_conversation, args=("",)
    )
    chat_list(view)
    writes = live.writes()
    saved = session.current().saved
    preferences = lru_cache(maxsize=1)(lambda _writes: saved.in_force())
    live.redraw_when(lambda: preferences(writes()))  # another tab changed a setting

    sections = {"Model": _model, "Tools": _tools, "Middleware": _middleware}
    sections = sections if session.workspace().can(session.current().chosen).configure else {}
    for title, draw in (sections | {"Import": share.import_form}).items():
        section = st.expander(title, key=f"section-{title}", type="compact", on_change="rerun")
        if section.open:
            with section:
                draw()
    _displaced_choices()
    signin.account()


def _model() -> None:
    if signin.is_hosted():
        text.show(text.hint(f"This server runs {session.current().chosen.model}."))
    else:
        model_form()
    prompt = bound(
        "prompt", session.current().chosen.system_prompt, lambda typed: session.choose(system_prompt=typed), "value"
    )
    st.text_area("System prompt", height=130, max_chars=session.workspace().settings.limits.max_message_chars, **prompt)


def _tools() -> None:
    off = session.preferences().tools_off
    for name in session.toolbox().tools:
        st.checkbox(literal(name), **bound(f"tool-{name}", name not in off, partial(_use_tool, name), "value"))


def _use_tool(name: str, on: bool) -> None:
    session.choose(tools_off=_with(session.preferences().tools_off, name, not on))


def _middleware() -> None:
    chosen = session.current().chosen
    if chosen.agent != TAKES_MIDDLEWARE:
        text.show(text.hint(f"Middleware applies only to {TAKES_MIDDLEWARE}."))
        st.button(f"Switch to {TAKES_MIDDLEWARE}", on_click=actions.switch, args=(TAKES_MIDDLEWARE,), size="small")
    for name, choice in MIDDLEWARE.items():
        is_on = name in chosen.middleware
        switch = renewed(f"middleware-{name}", is_on, partial(_use_middleware, name), "value")
        st.toggle(name, help=choice.summary, **switch)
    if "approval" in chosen.middleware:
        shown = [name for name in session.needing_approval() if name in session.toolbox().tools]
        picked = bound("approve", shown, partial(_need_approval, shown), "default")
        st.multiselect("Tools that need approval", list(session.toolbox().tools), **picked)
    if "summarization" in chosen.middleware:
        threshold = bound(
            "summarize-at", chosen.summarize_at, lambda tokens: session.choose(summarize_at=tokens), "value"
        )
        st.number_input("Summarize once the history has this many tokens", min_value=1, step=100, **threshold)


# Each of these saves only what was clicked: another tab may have changed the rest since this one was drawn.


def _use_middleware(name: str, on: bool) -> None:
    session.choose(middleware=_with(session.preferences().middleware, name, on))


def _need_approval(shown: list[str], picked: list[str]) -> None:
    changes = {name: name in picked for name in set(shown) ^ set(picked)}
    session.choose(needs_approval=session.preferences().needs_approval | changes)


def _with(names: tuple[str, ...], name: str, included: bool) -> tuple[str, ...]:
    return (*(other for other in names if other != name), *[name] * included)


def _displaced_choices() -> None:
    if displaced := session.current().saved.displaced():
        what = ", ".join(dict.fromkeys(SET_BY[name].replace("_", " ") for name in displaced))
        text.show(text.alert(f"A flag or variable given at the start overrides what you chose here: {what}.", "wait"))
        st.button("Use what I chose", on_click=session.choose, kwargs=displaced, size="small")
