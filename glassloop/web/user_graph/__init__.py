"""The chat page's parts for a user's own graph."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.user_graphs.inputs import check, object_in
from glassloop.user_graphs.protocol import Description, Schema
from glassloop.web import session, signin, text
from glassloop.web.widgets import bound

from . import fields

FITS = 2  # fields that the input form shows without scrolling


def chooser(setup: AgentSetup) -> AgentSetup:
    """The graph and its context."""
    names = session.workspace().graphs().names()
    if names != [setup.graph]:
        choices = list(dict.fromkeys([*names, setup.graph]))
        chosen = bound("own-graph", setup.graph, lambda name: session.choose(graph=name, context=""))
        st.selectbox("Graph", choices, label_visibility="collapsed", width=200, **chosen)
    else:
        st.html(f'<div class="gl"><h3>{text.escape(setup.graph)}</h3></div>', width="content")
    with st.spinner("Loading the graph…"):
        description = _description(setup.graph)
    if description and (description.context.get("properties") or setup.context) and not signin.is_hosted():
        changed = len(_context(setup))
        with st.popover(f"Context ({changed} set)" if changed else "Context", type="tertiary", key="own-context"):
            _context_form(setup, description.context)
    return setup


def input_form(setup: AgentSetup, send: Callable[[str], None]) -> bool:
    """False if the graph takes messages, and so needs no form."""
    description = _description(setup.graph)
    if not description or description.chats:
        return False
    key, asked = f"own-input-{setup.graph}", fields.fields_of(description.input)

    def submit() -> None:
        try:
            given = fields.read(asked, key)
            if asked:
                check(given, description.input, "input")
        except ExplainedError as problem:
            st.session_state["own-input-fault"] = str(problem)
        else:
            send(json.dumps(given, ensure_ascii=False) if asked else st.session_state[key])

    last = session.runner().store.last_turn(session.conversation())
    has_room = not (last and (last.pause or last.held))  # the turn's own card needs it then
    with st.expander("Input", has_room), st.form("own-input", border=False), st.container(gap="xsmall"):
        with st.container(height=190 if len(asked) > FITS else "content", border=False, gap="xsmall"):
            fields.draw(asked, key, {})
            if not asked:
                st.text_input("Input, as JSON or text", key=key)
        _show_fault("own-input-fault")
        st.form_submit_button("Run", type="primary", icon=":material/play_arrow:", on_click=submit)
    return True


def notices(turn: Any) -> None:
    from glassloop.web.chat.open_call import notice

    notice(turn)


def revision() -> object:
    return session.workspace().graphs().revision()


def _description(graph: str) -> Description | None:
    """The last one that loaded, so that a bad save does not empty the forms. The fault shows in the diagram's place."""
    known: dict[str, Description] = st.session_state.setdefault("own-descriptions", {})
    with suppress(ExplainedError):
        known[graph] = session.workspace().graphs().description(graph)
    return known.get(graph)


def _context(setup: AgentSetup) -> dict[str, Any]:
    with suppress(ExplainedError):
        return object_in(setup.context, "context")
    return {}


def _context_form(setup: AgentSetup, schema: Schema) -> None:
    asked = fields.fields_of(schema)
    key = f"own-context-{hash((setup.graph, setup.context, json.dumps(schema)))}"  # new values need new widgets

    def apply() -> None:
        """Only what differs from its default is sent, so that the graph's own fallbacks still apply."""
        defaults = {field.name: field.default for field in asked}
        try:
            context = {name: value for name, value in fields.read(asked, key).items() if value != defaults[name]}
            check(context, schema, "context")
        except ExplainedError as problem:
            st.session_state["own-context-fault"] = str(problem)
        else:
            session.choose(context=json.dumps(context, ensure_ascii=False) if context else "")

    with st.form("own-context-form", border=False, width=420):
        with st.container(height=380 if len(asked) > 4 else "content", border=False, gap="xsmall"):
            fields.draw(asked, key, _context(setup))
        _show_fault("own-context-fault")
        with st.container(horizontal=True):
            st.form_submit_button("Apply", type="primary", on_click=apply)
            st.form_submit_button("Reset", on_click=session.choose, kwargs={"context": ""}, disabled=not setup.context)


def _show_fault(key: str) -> None:
    if fault := st.session_state.pop(key, ""):
        text.show(text.alert(fault))
