"""Everything about one step, or one node."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from glassloop.log import captions
from glassloop.log.diagram import is_terminal
from glassloop.log.findings import Finding
from glassloop.log.inspection import Inspection
from glassloop.log.turn_parts import Step
from glassloop.web import fork, live, outside_calls, safe_html, session
from glassloop.web.findings import cards
from glassloop.web.widgets import bound

from . import request, resend, step_views


def inspector(
    conversation: str,
    inspection: Inspection | None,
    node: str,
    step: Step | None,
    source: Callable[[], str],
    toggle_breakpoint: Callable[[str], None],
    findings: Sequence[Finding],
) -> None:
    """Without a step, the node has not run in this turn, and only its source can be shown."""
    with st.container(horizontal=True, vertical_alignment="center"):
        about = captions.doing(step) if step else "has not run in this turn"
        marker = safe_html.attribute([node, step and step.id])
        safe_html.show(
            f'<div class="gl-row" data-view="{marker}"><h2>{safe_html.escape(node)}</h2>{safe_html.escape(about)}</div>'
        )
        if not is_terminal(node) and session.workspace().can(session.current().chosen).hold:
            breaks = node in session.current().pace.breakpoints
            st.toggle("Breakpoint", **bound(f"breakpoint-{node}", breaks, lambda _: toggle_breakpoint(node)))
    if not (inspection and step):
        safe_html.show(step_views.source(source()))
        return

    turn = inspection.turn
    safe_html.show(cards([finding for finding in findings if finding.step.node == node]))
    tabs = [] if step.status in ("active", "done") else ["Error" if step.status == "failed" else "Input"]
    tabs += ["Request", "Reply"] * bool(step.replies) + ["Calls"] * bool(step.tool_calls)
    tabs += ["Documents"] * outside_calls.has_lookups(step) + ["Network"] * outside_calls.has_requests(step)
    tabs += ["State", "Route", "Source"]
    tabs += ["Resend"] if resend.is_offered(turn, step) else []
    tabs += ["Fork"] if conversation and not turn.running else []
    # The tab stays the same from step to step, except that a step that failed or waits opens on its first tab.
    chosen_for, wanted = st.session_state.get("inspector-tab", ("", ""))
    wanted = tabs[0] if step.status in ("failed", "held") and chosen_for != step.id else wanted
    remember = bound(
        "inspector-tabs", wanted if wanted in tabs else tabs[0], partial(_remember_tab, step.id), "default"
    )
    match st.segmented_control("Inspect", tabs, required=True, label_visibility="collapsed", size="small", **remember):
        case "Error" | "Input":
            safe_html.show(step_views.step_input(inspection, step))
        case "Request":
            request.requests_of(inspection, step)
        case "Reply":
            live.region("reply", lambda: step_views.replies(step, turn))
        case "Resend":
            resend.resend_form(conversation, inspection, step)
        case "Calls":
            safe_html.show(step_views.calls(step))
        case "Documents":
            safe_html.show(outside_calls.lookups(step))
        case "Network":
            safe_html.show(outside_calls.network(step, shows_bodies=not session.runner().store.for_visitor))
        case "State":
            safe_html.show(step_views.state(inspection, step))
        case "Route":
            safe_html.show(step_views.route(turn, step))
        case "Source":
            safe_html.show(step_views.source(source()))
        case "Fork":
            fork.fork_form(conversation, turn, step)


def _remember_tab(step: str, tab: str) -> None:
    st.session_state["inspector-tab"] = step, tab
