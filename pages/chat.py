"""The chat, beside the live graph."""

import streamlit as st

from ui import bridge, entrance, live, own, session, text
from ui.chat import actions, header, left, local_model, right, sidebar, view
from ui.chat.scene import scene_of

entrance.through_the_app()
if question := session.current().to_send:
    session.current().to_send = ""
    actions.send(question)
scene = scene_of(view.current())


def phase() -> object:
    """What decides the page's widgets. The rest is painted without running the page again."""
    turn, step = scene.newest, scene.step
    return turn and (turn.running, [held.id for held in turn.held], turn.refusal, scene.shape, step and step.status)


with st.container(key="stage"):
    with st.container(key="header", gap="xxsmall"):
        header.header(scene)
    with st.container(key="left", gap="xxsmall"):
        paint_chat = left.left_pane(scene)
    with st.container(key="right", gap="xsmall"):
        graph = st.container(key="graph")
        paint_details = right.details(scene)
bridge.mount(actions.CLICKS | {"older": sidebar.list_older})
with st.sidebar, st.container(gap="xsmall"):
    sidebar.sidebar(scene.view.conversation)

with graph:  # last, since on a cold start it waits for LangGraph to load
    paint_diagram = right.diagram(scene)
for problem in [] if session.current().chosen.graph else session.toolbox().problems:
    text.show(text.alert(problem, "wait"), st.sidebar)
local_model.warm()


def paint() -> None:
    paint_diagram()
    paint_chat()
    paint_details()


@st.fragment(run_every=0.5)
def reload_on_save(shown: object) -> None:
    if own.revision() != shown:
        st.rerun()


if scene.feed and scene.running:
    live.follow(scene.feed, paint, phase, phase())
elif session.current().chosen.graph:
    reload_on_save(own.revision())
