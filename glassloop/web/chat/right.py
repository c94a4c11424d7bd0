"""The right pane: the diagram, and under it the steps, the messages or the timeline of the turn in focus."""

from collections.abc import Callable

import streamlit as st

from glassloop.config.agents import title_of
from glassloop.config.errors import ExplainedError
from glassloop.log.inspection import moments
from glassloop.log.to_json import state_of
from glassloop.web import messages, session, steps, text, transcript, waterfall
from glassloop.web.diagram import DiagramPane
from glassloop.web.live import Slot
from glassloop.web.widgets import bound

from . import actions
from .scene import Scene

SPEEDS = {"full": "Full speed", "slow": "Slow motion", "step": "Step by step"}
TABS = ["Steps", "Messages", "Timeline"]


def details(scene: Scene) -> Callable[[], None]:
    """Draws all but the diagram, and gives the function that paints it again."""
    view, turn = scene.view, scene.chosen
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        tab = st.segmented_control(
            "Show", TABS, default=TABS[0], required=True, label_visibility="collapsed", size="small", key="details-tab"
        )
        st.space("stretch")
        st.menu_button(
            SPEEDS[session.current().pace.speed],
            list(SPEEDS),
            format_func=SPEEDS.__getitem__,
            type="tertiary",
            size="small",
            key="pace",
            on_click=lambda: actions.set_pace(speed=st.session_state["pace"]),
        )
        if turn:
            scrubbing = bound("scrubbing", view.moment is not None, lambda on: _scrub(scene, 0 if on else None))
            st.toggle("Scrub", disabled=not (turn.end and len(moments(turn)) > 1), **scrubbing)
    with st.container(key="scrubber"):
        if turn and view.moment is not None:
            last = len(moments(turn)) - 1
            moment = bound("moment", min(view.moment, last), lambda moment: _scrub(scene, moment))
            st.slider("Moment of the turn", 0, last, label_visibility="collapsed", **moment)
    with st.container(key="details"):
        slot = Slot(_details(scene, tab))
    painted = len(turn.events) if turn else 0

    def paint() -> None:
        nonlocal painted
        if turn and len(turn.events) != painted:  # a token changes none of this
            painted = len(turn.events)
            slot.fill(_details(scene, tab))

    return paint


def diagram(scene: Scene) -> Callable[[], None]:
    if not scene.marked and isinstance(scene.blueprint, ExplainedError):
        text.show(text.alert(str(scene.blueprint)))
        return lambda: None
    breakpoints, view = session.current().pace.breakpoints, scene.view
    marks = {"chosen": (scene.marked and scene.step) or view.node, "breakpoints": breakpoints}
    pane = DiagramPane(scene.shape, "chat", None, view.folded, True, scene.marked, **marks)
    painted = len(scene.focus.events) if scene.focus else 0

    def paint() -> None:
        nonlocal painted
        if scene.focus and len(scene.focus.events) != painted:
            painted = len(scene.focus.events)
            pane.mark(scene.marked, **marks)

    return paint


def _scrub(scene: Scene, moment: int | None) -> None:
    scene.view.look_at(scene.chosen.number if scene.chosen and moment is not None else scene.view.turn)
    scene.view.moment = moment


def _details(scene: Scene, tab: str | None) -> str:
    if not (turn := scene.focus):
        return text.hint("Each step appears here as it runs. Click one to see its request, its reply and its state.")
    if tab == "Messages" and scene.inspection:
        if turn.withholds_text:
            return text.hint(transcript.UNCHECKED)
        return messages.state_view(state_of(scene.inspection.state()))
    if tab == "Timeline":
        return waterfall.waterfall(turn)
    about = f"Turn {turn.number + 1}, run by {title_of(turn.setup)}"
    about += f" · tokens: {steps.tokens(*turn.tokens)}" if any(turn.tokens) else ""
    return (
        f'<div class="gl-follows">{text.hint(about)}{steps.step_list(turn, scene.step.id if scene.step else "")}</div>'
    )
