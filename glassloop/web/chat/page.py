"""Lays out the chat page, and keeps it painted while a turn runs."""

from functools import partial

import streamlit as st

from glassloop.web import bridge, live, session, text, user_graph

from . import actions, header, left, local_model, right, sidebar, view
from .scene import Scene, scene_of


def show() -> None:
    if st.session_state.pop("compare_next", False):
        st.switch_page("pages/compare.py")
    if question := session.current().to_send:
        session.current().to_send = ""
        actions.send(question)
    scene, is_own = scene_of(view.current()), bool(session.current().chosen.graph)

    with st.container(key="stage"):
        top = st.container(key="header", gap="xxsmall")
        with st.container(key="left", gap="xxsmall"):  # first, since it is what the user waits for
            paint_chat = left.left_pane(scene)
        with st.container(key="right", gap="xsmall"):
            graph = st.container(key="graph")
            paint_details = right.details(scene)
    with top:
        header.header(scene)
    bridge.mount(actions.CLICKS | {"older": sidebar.list_older})
    with st.sidebar, st.container(gap="xsmall"):
        sidebar.sidebar(scene.view.conversation)

    with graph:  # last, since on a cold start it waits for LangGraph to load
        paint_diagram = right.diagram(scene)
    for problem in [] if is_own else session.toolbox().problems:
        text.show(text.alert(problem, "wait"), st.sidebar)
    local_model.warm()

    def paint() -> None:
        paint_diagram()
        paint_chat()
        paint_details()

    if scene.feed and scene.running:
        live.follow(scene.feed, paint, partial(_phase, scene), _phase(scene))
    elif is_own:
        _reload_on_save(user_graph.revision())


def _phase(scene: Scene) -> object:
    """What decides the page's widgets, and the inspector. The rest is painted without running the page again."""
    turn, step = scene.newest, scene.step
    inspected = step and (step.status, len(step.replies), [call.status for call in step.tool_calls])
    return turn and (turn.running, [held.id for held in turn.held], turn.refusal, scene.shape, inspected)


@st.fragment(run_every=0.5)
def _reload_on_save(shown: object) -> None:
    if user_graph.revision() != shown:
        st.rerun()
