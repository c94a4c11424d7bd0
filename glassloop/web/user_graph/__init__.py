"""The chat page's parts for a user's own graph."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError, UsageError
from glassloop.log.question import message_and_inputs, with_inputs
from glassloop.user_graphs.check_inputs import check, input_of, object_in
from glassloop.user_graphs.protocol import Description, Schema
from glassloop.web import safe_html, session, signin
from glassloop.web.drafts import Draft
from glassloop.web.session import TabSession
from glassloop.web.widgets import bound_choice

from . import fields

Values = dict[str, Any]


def chooser(setup: AgentSetup) -> None:
    """The graph, its context, and any inputs that it takes besides messages."""
    names = session.workspace().graphs().names()
    if names != [setup.graph]:
        choices = list(dict.fromkeys([*names, setup.graph]))
        chosen = bound_choice("chosen-graph", choices, setup.graph, lambda name: session.choose_graph(name, ""))
        st.selectbox("Graph", label_visibility="collapsed", width=200, **chosen)
    else:
        st.html(f'<div class="gl"><h3>{safe_html.escape(setup.graph)}</h3></div>', width="content")
    with st.spinner("Loading the graph…"):
        description = _description(setup.graph)
    if description and (description.context.get("properties") or setup.context) and not signin.is_hosted():
        _popover("Context", description.context, _object_in(setup.context), _set_context)
    if description and description.chats and (others := _without_messages(description.input))["properties"]:
        applied = _applied_inputs()
        values, keep = _other_inputs(session.current(), applied), partial(applied.__setitem__, "values")
        _popover("Inputs", others, values, keep, "These are sent to the graph with each message.")


def input_adder() -> Callable[[str], str]:
    """Gives the function that makes the question for a chat message, or raises `UsageError`. Any thread may call it."""
    tab, applied = session.current(), _applied_inputs()
    description = _description(tab.graph) if session.workspace().can(tab.chosen).take_inputs else None

    def with_other_inputs(message: str) -> str:
        if not (description and description.chats and message.strip()) or input_of(message, description):
            return message
        asked, values = fields.fields_of(_without_messages(description.input)), _other_inputs(tab, applied)
        given = {field.name: values[field.name] for field in asked if field.name in values}
        return with_inputs(message, given | fields.emptied(asked, message_and_inputs(_last_question(tab))[1], given))

    return with_other_inputs


def input_form(setup: AgentSetup, send: Callable[[str], None]) -> bool:
    """Draws the form of a graph without messages. False if the graph takes messages, and so has the chat input."""
    description = _description(setup.graph)
    if not description or description.chats:
        return False
    tab, draft, asked = session.current(), _draft("Input"), fields.fields_of(description.input)

    def submit() -> None:
        with draft.explained():
            given = _checked_values(asked, draft)
            check(given, description.input if asked else {}, "input")
            given |= fields.emptied(asked, _object_in(_last_question(tab)), given)
            send(json.dumps(given, ensure_ascii=False) if asked else draft["input"])

    last = session.runner().store.last_turn(session.conversation())
    has_room = not (last and (last.pause or last.held))  # the card that asks what to do needs the space
    with st.expander("Input", has_room), st.container(key="under-turns" if last else "no-turns"), draft.form():
        fields.draw(asked, draft, _object_in(_last_question(tab)))
        if not asked:
            st.text_input("Input, as JSON or text", **draft.field("input"))
        draft.show_problem()
        st.button("Run", f"run-{draft.key}", type="primary", icon=":material/play_arrow:", on_click=submit)
    return True


def revision() -> object:
    return session.workspace().graphs().revision()


def _description(graph: str) -> Description | None:
    """The last one that loaded, so that saving a file with a mistake in it does not empty the forms."""
    known: dict[str, Description] = st.session_state.setdefault("graph-descriptions", {})
    with suppress(ExplainedError):
        known[graph] = session.workspace().graphs().description(graph)
    return known.get(graph)


def _draft(form: str) -> Draft:
    return Draft.of(form, session.current().graph, session.conversation_or_new())


def _checked_values(asked: list[fields.Field], draft: Draft) -> Values:
    given = fields.read(asked, draft)
    if missing := fields.missing(asked, given):
        raise UsageError(f"The graph needs a value for {', '.join(missing)}. Fill in each required field.")
    return given


def _popover(title: str, schema: Schema, values: Values, keep: Callable[[Values], None], about: str = "") -> None:
    """Values that stay in force from turn to turn."""
    asked, draft = fields.fields_of(schema), _draft(title)

    def put_in_force(given: Values) -> None:
        keep(given)
        draft.reset()

    def apply() -> None:
        """Only what differs from its default is kept, so that the graph's own fallbacks still apply."""
        defaults = {field.name: field.default for field in asked}
        with draft.explained():
            given = {name: value for name, value in _checked_values(asked, draft).items() if value != defaults[name]}
            check(given, schema, title.lower().removesuffix("s"))
            put_in_force(given)

    missing = fields.missing(asked, values)
    count = f" ({len(missing)} required)" if missing else f" ({len(values)} set)" if values else ""
    with st.popover(title + count, type="tertiary", key=f"graph-{title}"), draft.form(width=460):
        if about:
            safe_html.show(safe_html.hint(about))
        fields.draw(asked, draft, values)
        draft.show_problem()
        with st.container(horizontal=True):
            st.button("Apply", f"apply-{title}", type="primary", on_click=apply)
            st.button("Reset", f"reset-{title}", on_click=put_in_force, args=({},), disabled=not values)


def _set_context(context: Values) -> None:
    session.choose_graph(session.current().graph, json.dumps(context, ensure_ascii=False) if context else "")


def _applied_inputs() -> Draft:
    return _draft("inputs in force")


def _other_inputs(tab: TabSession, applied: Draft) -> Values:
    """Those of the chat's last message, until others are applied. So a reload keeps them."""
    if (values := applied.get("values", None)) is None:
        values = message_and_inputs(_last_question(tab))[1]
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


def _without_messages(schema: Schema) -> Schema:
    return schema | {"properties": {name: field for name, field in schema["properties"].items() if name != "messages"}}


def _last_question(tab: TabSession) -> str:
    last = tab.runner.store.last_turn(tab.open)
    return last.question if last and last.setup.graph == tab.graph else ""


def _object_in(typed: str) -> Values:
    with suppress(ExplainedError):
        return object_in(typed, "input")
    return {}
