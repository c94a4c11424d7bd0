"""The right pane: the diagram, and under it the steps, the messages or the timeline of the turn in focus."""

from functools import lru_cache

import streamlit as st

from glassloop.config.agents import title_of
from glassloop.config.errors import ExplainedError
from glassloop.log.diagram import Diagram
from glassloop.log.inspection import moments
from glassloop.log.to_json import state_of
from glassloop.web import diagram, live, messages, safe_html, session, timeline_tab, tool_call_cards, transcript
from glassloop.web.step_tree import StepTree
from glassloop.web.widgets import bound

from . import actions, memory_tab, watched
from .scene import Scene
from .turn_findings import findings_of

SPEEDS = {"full": "Full speed", "slow": "Slow motion", "step": "Step by step"}
TABS = ["Steps", "Messages", "Timeline"]


def details(scene: Scene) -> None:
    """All but the diagram."""
    view, turn = scene.view, scene.chosen
    tabs = [*TABS, "Memory"] if memory_tab.in_use(scene) else TABS
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        tab = st.segmented_control(
            "Show", tabs, default=TABS[0], required=True, label_visibility="collapsed", size="small", key="details-tab"
        )
        st.space("stretch")
        if not (scene.watched or watched.is_following()):
            _pace_menu()
        live.region("scrub", lambda: _scrub_button(scene), width="content")
    with st.container(key="scrubber"):
        if turn and view.moment is not None:
            last = max(1, len(moments(turn)) - 1)
            moment = bound("moment", min(view.moment, last), lambda moment: actions.scrub(turn, moment))
            st.slider("Moment of the turn", 0, last, label_visibility="collapsed", **moment)
    with st.container(key="details"):
        if tab == "Memory":
            memory_tab.tab(scene)
            return
        tree = StepTree(view.folded)
        with st.container(key=None if tab == "Timeline" else "follows"):  # stays scrolled to the newest
            live.region("details", lambda: _details(scene, tab, tree), lambda: live.progress_of(scene.focus))


def graph(scene: Scene) -> None:
    drawn = scene.diagram
    if not scene.marked and isinstance(scene.blueprint, ExplainedError):
        safe_html.show(safe_html.alert(str(scene.blueprint)))
    else:
        diagram.show(
            drawn.shape,
            "chat",
            turn=lambda: scene.marked,
            folded=drawn.folded,
            chosen=lambda: (scene.marked and scene.step) or scene.view.node,
            breakpoints=session.current().pace.breakpoints,
            findings=lambda: findings_of(scene) if scene.marked else [],
        )
    # Mermaid must draw a node or an edge that the graph did not declare.
    mermaid = lru_cache(maxsize=1)(Diagram.mermaid)
    live.redraw_when(lambda: mermaid(scene.diagram), mermaid(drawn))


def _pace_menu() -> None:
    st.menu_button(
        SPEEDS[session.current().pace.speed],
        list(SPEEDS),
        format_func=SPEEDS.__getitem__,
        type="tertiary",
        size="small",
        key="pace",
        on_click=lambda: actions.set_pace(speed=st.session_state["pace"]),
    )


def _scrub_button(scene: Scene) -> str:
    if not scene.chosen:
        return ""
    return safe_html.button("Scrub", "scrub", kind="gl-button gl-switch", current=scene.view.moment is not None)


def _details(scene: Scene, tab: str | None, tree: StepTree) -> str | dict[str, str]:
    if not (turn := scene.focus):
        return safe_html.hint(
            "Each step appears here as it runs. Click one to see its request, its reply and its state."
        )
    if tab == "Messages" and scene.inspection:
        if turn.withholds_text:
            return safe_html.hint(transcript.UNCHECKED)
        return messages.state_view(state_of(scene.inspection.state()))
    if tab == "Timeline":
        return timeline_tab.waterfall(turn)
    about = f"Turn {turn.number + 1}, run by {title_of(turn.setup)}"
    about += f" · tokens: {tool_call_cards.tokens(*turn.tokens)}" if any(turn.tokens) else ""
    return {"": safe_html.hint(about)} | tree.blocks(turn, scene.step.id if scene.step else "", findings_of(scene))
