"""Lays out the chat page."""

from functools import lru_cache

import streamlit as st

from glassloop.web import browser_bridge, chat_view, live, safe_html, save_test, session, user_graph

from . import actions, chat_list, conversation_pane, graph_pane, header, local_model, sidebar
from .scene import Scene
from .sending import fingerprint

LOOK_FOR_SAVES = 0.5  # seconds


def show() -> None:
    if st.session_state.pop("compare_next", False):
        st.switch_page("pages/compare.py")
    if question := session.current().to_send:
        session.current().to_send = ""
        actions.send(question)
    scene = Scene(chat_view.current())
    live.follow(scene.source.catch_up)
    live.hurry_when(lambda: scene.model_is_writing)
    tab, writes = session.current(), live.writes()
    # Another tab can change a setting, and a message can open a fork.
    settings = lru_cache(maxsize=1)(lambda _writes: (tab.saved.in_force(), tab.chat_settings))
    live.redraw_when(lambda: settings(writes()))
    live.redraw_when(lambda: tab.open == scene.view.conversation, True)
    shown = fingerprint(tab, tab.next_turn())

    with st.container(key="stage"):
        top = st.container(key="header", gap="xxsmall")
        with st.container(key="left", gap="xxsmall"):  # first, since it is what the user waits for
            conversation_pane.show(scene)
        with st.container(key="right", gap="xsmall"):
            graph = st.container(key="graph")
            graph_pane.details(scene)
    with top:
        header.header(scene)
    save_test.dialog_if_open()
    with st.sidebar, st.container(gap="xsmall"):
        sidebar.sidebar()
    sender = actions.sender()
    live.on_socket("send", sender.take_from_socket)
    live.on_socket("stop", sender.stop)
    browser_bridge.mount(actions.CLICKS | chat_list.CLICKS, scene.view.id, shown)

    is_kept = scene.use_kept_shape()
    with graph:  # last, since without a kept shape it waits for LangGraph to load
        graph_pane.graph(scene)
    if is_kept:
        scene.load_real_graph()
        live.wake()  # the diagram is drawn again if it differs, as it does with no tools
    if session.workspace().can(scene.chosen_setup).take_inputs:
        _reload_on_save(scene)
    else:
        for problem in session.toolbox().problems:
            safe_html.show(safe_html.alert(problem, "wait"), st.sidebar)
    local_model.warm()


def _reload_on_save(scene: Scene) -> None:
    shown = user_graph.revision()
    live.look_every(LOOK_FOR_SAVES)
    live.redraw_when(lambda: shown if scene.running else user_graph.revision(), shown)
