"""The form that forks a conversation from a step, and the way back from a fork."""

from collections.abc import Callable

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE
from glassloop.config.errors import ExplainedError
from glassloop.log import words
from glassloop.log.parts import Step, ToolCall
from glassloop.log.turn import Turn
from glassloop.replay.fork import Changes, editable_results, fork, result_text
from glassloop.store.conversations import new_id
from glassloop.user_graphs.inputs import object_in

from . import session, signin, text
from .widgets import literal

ABOUT = "A new chat goes on from here. Nothing earlier runs again, and this chat is kept."
PROBLEM = "fork-problem"


def fork_form(conversation: str, turn: Turn, step: Step) -> None:
    can = session.workspace().can(turn.setup)
    if step.parent and not can.fork_inside:
        text.show(text.hint("A fork of this graph cannot start inside a subgraph. Choose the subgraph's own step."))
        return
    key, typed = f"fork-{session.runner().store.key(conversation)}-{turn.number}-{step.id}", st.session_state
    calls = editable_results(session.runner(), turn, step)

    def start(new: str) -> None:
        try:
            setup = chosen_setup()
            if can.configure:
                session.workspace().check(setup)
            results = {call.id: typed[f"{key}-result-{call.id}"] for call in calls}
            update = object_in(typed.get(f"{key}-update", ""), "update")
            changes = Changes(setup, typed[f"{key}-question"], results, update, typed.get(f"{key}-again", False))
            session.open_conversation(
                fork(session.runner(), conversation, turn, step, changes, session.controls(), new)
            )
        except ExplainedError as problem:
            typed[PROBLEM] = str(problem)

    with st.form(key, border=False), st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.show(text.hint(ABOUT))
            # The fork's id is chosen now, so that a double click makes one fork.
            icon = ":material/call_split:"
            st.form_submit_button("Fork and run", icon=icon, type="primary", on_click=start, args=(new_id(),))
        text.show(text.alert(typed.pop(PROBLEM)) if PROBLEM in typed else "")
        if can.take_inputs:
            _graph_choice(key, turn)
        for call in calls:
            _text_area(f"Result of {literal(_call_label(call))}", result_text(call), f"{key}-result-{call.id}")
        if can.configure and calls:
            st.checkbox("Run this step's tools again instead, for real", key=f"{key}-again")
        elif not can.configure and turn.tool_calls:
            st.checkbox("Let tools run again without asking", key=f"{key}-again")
        _text_area("The question (a new one starts the whole turn afresh)", turn.question, f"{key}-question")
        chosen_setup = _agent_fields(key, turn.setup) if can.configure else _graph_fields(key, turn.setup, step)


def origin_link(conversation: str) -> None:
    store = session.runner().store
    if not (found := store.find(conversation)) or not found.parent or found.version_of not in ("", found.id):
        return
    if not (original := store.find(found.parent)):
        text.show(text.hint(f"Forked at turn {found.parent_turn + 1} of a chat that has been deleted."))
        return
    link = text.button(f"<u>{text.escape(words.shorten(original.title, 32))}</u>", "open", original.id, "gl-link")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        text.show(f'<div class="gl-row">{text.hint(f"Forked at turn {found.parent_turn + 1} of")}{link}</div>')
        st.page_link(
            "pages/compare.py", label="Compare them", icon=":material/compare_arrows:", query_params={"fork": found.id}
        )


def _call_label(call: ToolCall) -> str:
    return words.shorten(f"{call.name}({words.arguments(call.args)})", 70)


def _text_area(label: str, shown: str, key: str) -> None:
    st.text_area(label, shown, key=key, height=min(200, 68 + 22 * max(len(shown) // 70, shown.count("\n"))))


def _agent_fields(key: str, past: AgentSetup) -> Callable[[], AgentSetup]:
    """The model, the tools and what needs approval come from the page, since an imported turn must not choose them."""
    now, names, typed = session.setup(), list(AGENTS), st.session_state
    with st.container(horizontal=True):
        chosen = names.index(past.agent if past.agent in AGENTS else now.agent)
        st.selectbox("Implementation", names, chosen, lambda name: AGENTS[name].title, key=f"{key}-agent")
        if not signin.is_hosted():
            st.text_input("Model", now.model, key=f"{key}-model")
    _text_area("System prompt", past.system_prompt, f"{key}-prompt")
    middleware = tuple(dict.fromkeys([*past.middleware, *session.current().chosen.middleware]))

    def read() -> AgentSetup:
        agent, model = typed[f"{key}-agent"], typed.get(f"{key}-model", now.model).strip()
        changes = {"agent": agent, "model": model, "system_prompt": typed[f"{key}-prompt"], "graph": ""}
        changes |= {"summarize_at": past.summarize_at, "middleware": middleware if agent == TAKES_MIDDLEWARE else ()}
        return now.model_copy(update=changes)

    return read


def _graph_choice(key: str, turn: Turn) -> None:
    """A watched graph has a name of its own, which does not tell which of the loaded graphs it is."""
    from glassloop.replay.offline import graph_of

    graphs = session.workspace().graphs()
    if turn.setup.graph not in (names := graphs.names()) and names[1:]:
        label, likely = "Which of your graphs made this run?", graph_of(turn, graphs)
        st.selectbox(label, names, names.index(likely) if likely in names else 0, key=f"{key}-graph")


def _graph_fields(key: str, past: AgentSetup, step: Step) -> Callable[[], AgentSetup]:
    """Like `_agent_fields`, it draws the fields and gives a function that reads them."""
    if not signin.is_hosted():
        st.text_input("Context, as JSON", past.context, key=f"{key}-context", placeholder='{"name": "value"}')
        label = f"Update the state before {literal(step.node)}, as JSON"
        st.text_input(label, key=f"{key}-update", placeholder='{"channel": "value"}')
    recorded = {"graph": past.graph, "context": past.context}
    return lambda: past.model_copy(
        update={name: st.session_state.get(f"{key}-{name}", was) for name, was in recorded.items()}
    )
