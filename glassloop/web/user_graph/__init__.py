"""The chat page's parts for a user's own graph."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.log.question import message_and_inputs, with_inputs
from glassloop.user_graphs.inputs import check, input_of, object_in
from glassloop.user_graphs.protocol import Description, Schema
from glassloop.web import session, signin, text
from glassloop.web.widgets import renewed

from . import fields

Values = dict[str, Any]


def chooser(setup: AgentSetup) -> None:
    """The graph, its context, and any inputs that it takes besides messages."""
    names = session.workspace().graphs().names()
    if names != [setup.graph]:
        choices = list(dict.fromkeys([*names, setup.graph]))
        chosen = renewed("chosen-graph", setup.graph, lambda name: session.choose(graph=name, context=""))
        st.selectbox("Graph", choices, choices.index(setup.graph), label_visibility="collapsed", width=200, **chosen)
    else:
        st.html(f'<div class="gl"><h3>{text.escape(setup.graph)}</h3></div>', width="content")
    with st.spinner("Loading the graph…"):
        description = _description(setup.graph)
    if description and (description.context.get("properties") or setup.context) and not signin.is_hosted():
        _popover("Context", description.context, _object_in(setup.context), _set_context)
    if description and description.chats and (others := _without_messages(description.input))["properties"]:
        _popover("Inputs", others, _other_inputs(), _set_other_inputs, "These are sent to the graph with each message.")


def with_other_inputs(message: str, setup: AgentSetup) -> str:
    """The question to ask for a chat message. Raises `UsageError`."""
    description = _description(setup.graph) if session.workspace().can(setup).take_inputs else None
    if not (description and description.chats and message.strip()) or input_of(message, description):
        return message
    asked = fields.fields_of(_without_messages(description.input))
    given = {field.name: value for field in asked if (value := _other_inputs().get(field.name)) is not None}
    return with_inputs(message, given | fields.emptied(asked, message_and_inputs(_last_question())[1], given))


def input_form(setup: AgentSetup, send: Callable[[str], None]) -> bool:
    """Draws the form of a graph without messages. False if the graph takes messages, and so has the chat input."""
    description = _description(setup.graph)
    if not description or description.chats:
        return False
    key, asked = f"graph-input-{setup.graph}", fields.fields_of(description.input)

    def submit() -> None:
        with _explained("Input"):
            given = fields.read(asked, key)
            check(given, description.input if asked else {}, "input")
            given |= fields.emptied(asked, _object_in(_last_question()), given)
            send(json.dumps(given, ensure_ascii=False) if asked else st.session_state[key])

    last = session.runner().store.last_turn(session.conversation())
    has_room = not (last and (last.pause or last.held))  # the card that asks what to do needs the space
    form = st.expander("Input", has_room).form("graph-input", border=False)
    with form, st.container(gap="xsmall", key="under-turns" if last else None):
        fields.draw(asked, key, _object_in(_last_question()))
        if not asked:
            st.text_input("Input, as JSON or text", key=key)
        _show_problem("Input")
        st.form_submit_button("Run", type="primary", icon=":material/play_arrow:", on_click=submit)
    return True


def revision() -> object:
    return session.workspace().graphs().revision()


def _description(graph: str) -> Description | None:
    """The last one that loaded, so that saving a file with a mistake in it does not empty the forms."""
    known: dict[str, Description] = st.session_state.setdefault("graph-descriptions", {})
    with suppress(ExplainedError):
        known[graph] = session.workspace().graphs().description(graph)
    return known.get(graph)


def _popover(title: str, schema: Schema, values: Values, keep: Callable[[Values], None], about: str = "") -> None:
    """Values that stay in force from turn to turn."""
    asked = fields.fields_of(schema)
    key = f"{title}-{hash(json.dumps([session.current().graph, values, schema]))}"  # new values need new widgets

    def apply() -> None:
        """Only what differs from its default is kept, so that the graph's own fallbacks still apply."""
        defaults = {field.name: field.default for field in asked}
        with _explained(title):
            given = {name: value for name, value in fields.read(asked, key).items() if value != defaults[name]}
            check(given, schema, title.lower().removesuffix("s"))
            keep(given)

    missing = [field for field in asked if field.required and field.name not in values]
    count = f" ({len(missing)} required)" if missing else f" ({len(values)} set)" if values else ""
    with st.popover(title + count, type="tertiary", key=f"graph-{title}"), st.form(title, border=False, width=460):
        if about:
            text.show(text.hint(about))
        fields.draw(asked, key, values)
        _show_problem(title)
        with st.container(horizontal=True):
            st.form_submit_button("Apply", type="primary", on_click=apply)
            st.form_submit_button("Reset", on_click=keep, args=({},), disabled=not values)


def _set_context(context: Values) -> None:
    session.choose(context=json.dumps(context, ensure_ascii=False) if context else "")


def _other_inputs() -> Values:
    """Those of the chat's last message, until they are changed. So a reload keeps them."""
    chat, kept = (session.current().graph, session.conversation()), st.session_state.get("graph-other-inputs")
    if not kept or kept[0] != chat:
        kept = st.session_state["graph-other-inputs"] = chat, message_and_inputs(_last_question())[1]
    return {name: value for name, value in kept[1].items() if value not in (None, "", [], {})}


def _set_other_inputs(values: Values) -> None:
    st.session_state["graph-other-inputs"] = (session.current().graph, session.conversation()), values


def _without_messages(schema: Schema) -> Schema:
    return schema | {"properties": {name: field for name, field in schema["properties"].items() if name != "messages"}}


def _last_question() -> str:
    last = session.runner().store.last_turn(session.conversation())
    return last.question if last and last.setup.graph == session.current().graph else ""


def _object_in(typed: str) -> Values:
    with suppress(ExplainedError):
        return object_in(typed, "input")
    return {}


@contextmanager
def _explained(form: str) -> Iterator[None]:
    try:
        yield
    except ExplainedError as problem:
        st.session_state[f"problem-in-{form}"] = str(problem)


def _show_problem(form: str) -> None:
    if problem := st.session_state.pop(f"problem-in-{form}", ""):
        text.show(text.alert(problem))
