"""The form that forks a conversation from a step, and the way back from a fork."""

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS
from glassloop.log import captions
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step, ToolCall
from glassloop.replay.fork import Changes, editable_results, fork, result_text
from glassloop.store.conversations import new_id
from glassloop.user_graphs.check_inputs import object_in

from . import safe_html, session, signin
from .drafts import Draft
from .widgets import literal

ABOUT = "A new chat goes on from here. Nothing earlier runs again, and this chat is kept."


def fork_form(conversation: str, turn: Turn, step: Step) -> None:
    can = session.workspace().can(turn.setup)
    if step.parent and not can.fork_inside:
        safe_html.show(
            safe_html.hint("A fork of this graph cannot start inside a subgraph. Choose the subgraph's own step.")
        )
        return
    draft, calls = Draft.of("fork", conversation, turn.number, step.id), editable_results(session.runner(), turn, step)

    def start(new: str) -> None:
        with draft.explained():
            setup = _agent_setup(draft, turn.setup) if can.configure else _graph_setup(draft, turn.setup)
            if can.configure:
                session.workspace().check(setup)
            results = {call.id: draft[f"result-{call.id}"] for call in calls}
            update = object_in(draft.get("update"), "update")
            changes = Changes(setup, draft["question"], results, update, draft.get("again", False))
            session.open_conversation(
                fork(session.runner(), conversation, turn, step, changes, session.controls(), new)
            )

    with draft.form():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            safe_html.show(safe_html.hint(ABOUT))
            # The fork's id is chosen now, so that a double click makes one fork.
            st.button("Fork and run", icon=":material/call_split:", type="primary", on_click=start, args=(new_id(),))
        draft.show_problem()
        if can.take_inputs:
            _graph_choice(draft, turn)
        for call in calls:
            _text_area(f"Result of {literal(_call_label(call))}", draft, f"result-{call.id}", result_text(call))
        if can.configure and calls:
            st.checkbox("Run this step's tools again instead, for real", **draft.field("again", False))
        elif not can.configure and turn.tool_calls:
            st.checkbox("Let tools run again without asking", **draft.field("again", False))
        _text_area("The question (a new one starts the whole turn afresh)", draft, "question", turn.question)
        if can.configure:
            _agent_fields(draft, turn.setup)
        elif not signin.is_hosted():
            _graph_fields(draft, turn.setup, step)


def origin_link(conversation: str) -> None:
    store = session.runner().store
    if not (found := store.find(conversation)) or not found.parent or found.version_of not in ("", found.id):
        return
    if not (original := store.find(found.parent)):
        safe_html.show(safe_html.hint(f"Forked at turn {found.parent_turn + 1} of a chat that has been deleted."))
        return
    is_a_sequel = store.turn_count(original.id) <= found.parent_turn  # so no turn of the original stands beside it
    where = "Forked from the end of" if is_a_sequel else f"Forked at turn {found.parent_turn + 1} of"
    link = safe_html.button(
        f"<u>{safe_html.escape(captions.shorten(original.title, 32))}</u>", "open", original.id, "gl-link"
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        safe_html.show(f'<div class="gl-row">{safe_html.hint(where)}{link}</div>')
        if is_a_sequel:
            return
        st.page_link(
            "pages/compare.py", label="Compare them", icon=":material/compare_arrows:", query_params={"fork": found.id}
        )


def _call_label(call: ToolCall) -> str:
    return captions.shorten(f"{call.name}({captions.arguments(call.args)})", 70)


def _text_area(label: str, draft: Draft, name: str, original: str) -> None:
    lines = max(len(original) // 70, original.count("\n"))
    st.text_area(label, height=min(200, 68 + 22 * lines), **draft.field(name, original))


def _agent_fields(draft: Draft, past: AgentSetup) -> None:
    now = session.current().chosen
    with st.container(horizontal=True):
        agent = draft.choice("agent", list(AGENTS), past.agent if past.agent in AGENTS else now.agent)
        st.selectbox("Implementation", format_func=lambda name: AGENTS[name].title, **agent)
        if not signin.is_hosted():
            st.text_input("Model", **draft.field("model", now.model))
    _text_area("System prompt", draft, "prompt", past.system_prompt)


def _agent_setup(draft: Draft, past: AgentSetup) -> AgentSetup:
    """The model, the tools and what needs approval come from the page, since an imported turn must not choose them."""
    middleware = tuple(dict.fromkeys([*past.middleware, *session.current().chosen.middleware]))
    now = session.built_in_setup(draft["agent"], middleware)
    model = draft.get("model", now.model).strip()
    return now.model_copy(update={"model": model, "system_prompt": draft["prompt"], "summarize_at": past.summarize_at})


def _graph_choice(draft: Draft, turn: Turn) -> None:
    """A watched graph has a name of its own, which does not tell which of the loaded graphs it is."""
    from glassloop.replay.check_conversation import graph_of

    graphs = session.workspace().graphs()
    if turn.setup.graph not in (names := graphs.names()) and names[1:]:
        likely = graph_of(turn, graphs)
        graph = draft.choice("graph", names, likely if likely in names else names[0])
        st.selectbox("Which of your graphs made this run?", **graph)


def _graph_fields(draft: Draft, past: AgentSetup, step: Step) -> None:
    st.text_input("Context, as JSON", placeholder='{"name": "value"}', **draft.field("context", past.context))
    label = f"Update the state before {literal(step.node)}, as JSON"
    st.text_input(label, placeholder='{"channel": "value"}', **draft.field("update"))


def _graph_setup(draft: Draft, past: AgentSetup) -> AgentSetup:
    return past.model_copy(
        update={"graph": draft.get("graph", past.graph), "context": draft.get("context", past.context)}
    )
