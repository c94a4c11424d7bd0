"""The switch between implementations, and the open conversation's menu."""

import streamlit as st

from glassloop.agent.graphs import IMPLEMENTATIONS
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE
from glassloop.log import words
from glassloop.log.diagram import Diagram
from glassloop.web import session, share, steps, text, user_graph
from glassloop.web.widgets import bound, once

from . import actions, local_model
from .scene import Scene

ON_THE_SWITCH = ["scratch", "create_agent"]


def header(scene: Scene) -> None:
    chosen, view = session.current().chosen, scene.view
    with st.container(horizontal=True, vertical_alignment="center"):
        if chosen.graph:
            session.current().chosen = user_graph.chooser(chosen)
        else:
            _switch(chosen.agent)
            st.button(
                "Source",
                icon=":material/code:",
                type="secondary" if view.source else "tertiary",
                on_click=once(lambda: view.look_at(view.turn, source=not view.source)),
            )
        st.space("stretch")
        if not chosen.graph:
            st.html(f'<div class="gl">{text.hint(words.shorten(local_model.title(), 40))}</div>', width="content")
        menu = st.popover("This chat", type="tertiary", key="chat-menu", on_change="rerun")
    if menu.open:
        with menu:
            _menu(scene)
    text.show("" if chosen.graph else _caption())


def _switch(agent: str) -> None:
    st.segmented_control(
        "Implementation",
        list(dict.fromkeys([*ON_THE_SWITCH, agent])),
        format_func=lambda name: AGENTS[name].title,
        required=True,
        label_visibility="collapsed",
        **bound("agent", agent, actions.switch),
    )
    st.menu_button(
        "More",
        [name for name in AGENTS if name not in ON_THE_SWITCH],
        format_func=lambda name: ("" if AGENTS[name] in IMPLEMENTATIONS else "Recipe: ") + AGENTS[name].title,
        key="more",
        type="tertiary",
        on_click=lambda: actions.switch(st.session_state["more"]),
    )


def _caption() -> str:
    chosen = session.current().chosen
    caption = text.hint(AGENTS[chosen.agent].caption)
    if chosen.middleware and chosen.agent != TAKES_MIDDLEWARE:
        caption += text.tag(f"Middleware is off: it applies only to {TAKES_MIDDLEWARE}", "wait")
        caption += text.button("<u>Switch to it</u>", "switch", TAKES_MIDDLEWARE, "gl-link")
    elif AGENTS[chosen.agent] in IMPLEMENTATIONS:
        caption += text.button("<u>Is it really the same loop?</u>", "compare", kind="gl-link")
    return f'<div class="gl-row">{caption}</div>'


def _menu(scene: Scene) -> None:
    store = session.runner().store
    if conversation := store.find(scene.view.conversation):
        st.text_input("Name", **bound("title", conversation.title, lambda title: store.rename(conversation.id, title)))
        turns = store.turns(conversation.id)
        totals = steps.tokens(sum(turn.tokens[0] for turn in turns), sum(turn.tokens[1] for turn in turns))
        text.show(text.hint(f"{words.count(len(turns), 'turn')} · tokens: {totals}"))
        share.export_buttons(conversation.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        mermaid = Diagram(scene.shape, scene.view.folded).mermaid()
        st.download_button("Diagram as Mermaid", mermaid, "graph.mmd", on_click="ignore")
        save = '<button type="button" class="gl-button" data-diagram="save">Diagram as SVG</button>'
        st.html(f'<div class="gl">{save}</div>', width="content")
    if conversation:
        delete_button(conversation.id)


def delete_button(conversation: str) -> None:
    if st.checkbox("I want to delete this chat", key=f"sure-{session.runner().store.key(conversation)}"):
        st.button("Delete for good", icon=":material/delete:", on_click=_delete, args=(conversation,))


def _delete(conversation: str) -> None:
    with actions.explained():
        session.runner().delete(conversation)
        session.open_conversation("")
        st.session_state["chat-menu"] = False
