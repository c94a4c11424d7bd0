"""The map, and the switch that says what it shows."""

from collections.abc import Callable
from functools import lru_cache

import streamlit as st

from glassloop.log import captions
from glassloop.log.diagram import Diagram
from glassloop.store.conversations import Store
from glassloop.store.graph_totals import GraphTotals, graph_totals, nodes_reached
from glassloop.store.run_filter import RunFilter
from glassloop.web import diagram, live, safe_html, session, signin
from glassloop.web.widgets import bound

from . import address, saved_tests, shading
from .address import Address
from .cases import Cases
from .map_marks import map_marks, with_room_for_counts
from .shading import Shading

FOLDED, DRAWN = "map-folded", "map-drawn"
PANE = (620, 270)  # pixels, on a small laptop
MOST_OTHERS = 4  # graphs that are offered under the map
HOW_TO_READ = "An edge is as thick as its traffic. Click a node or an edge to filter."
SHADINGS = {"failures": shading.by_failures, "time": shading.by_time, "cost": shading.by_cost}
TITLES = {"cases": "Failed cases", "failures": "Failures", "time": "Time", "cost": "Cost", "tests": "Saved tests"}


def show(store: Store, wanted: RunFilter, now: Address, cases: Cases | None) -> None:
    offered = (["cases"] if cases else []) + list(SHADINGS)
    offered += ["tests"] if session.has_graphs() and not signin.is_hosted() else []
    shade = now["shade"] if now["shade"] in offered else offered[0]
    switch = bound("runs-shade", shade, lambda chosen: address.change(shade=chosen, page=now["page"]), "default")
    title = TITLES.__getitem__
    st.segmented_control(
        "Shade by", offered, format_func=title, required=True, label_visibility="collapsed", size="small", **switch
    )
    st.session_state[DRAWN] = {}
    if shade == "tests":
        tested, about = saved_tests.totals(now["graph"])
        _draw(lambda: tested, shading.by_saved_tests, now, lambda: f"<b>{safe_html.escape(about)}</b>")
        return
    writes, cached = live.writes(), lru_cache(maxsize=1)(lambda _writes: graph_totals(store, wanted))

    def busiest() -> GraphTotals | None:
        return next(iter(cached(writes())), None)

    if len(graphs := cached(writes())) > 1:  # a click on a node is meant for this graph, and not for a namesake
        st.session_state[DRAWN] = {"project": graphs[0].project, "graph": graphs[0].graph}

    def shaded(totals: GraphTotals) -> Shading:
        if cases and shade == "cases":
            return shading.by_failed_cases(nodes_reached(store, wanted), cases.failed)
        return SHADINGS[shade](totals)

    _draw(busiest, shaded, now, lambda: _names(cached(writes())))


def choose(field: str, value: str) -> None:
    """For a click on a node or an edge. Another click on it undoes the first."""
    is_on = st.session_state[address.REMEMBERED].get(field) == value
    address.change(**{field: ""} if is_on else {field: value, **st.session_state.get(DRAWN, {})})


def fold(node: str) -> None:
    st.session_state[FOLDED] = st.session_state.get(FOLDED, frozenset()) ^ {node}


def _draw(
    totals: Callable[[], GraphTotals | None],
    shaded: Callable[[GraphTotals], Shading],
    now: Address,
    about: Callable[[], str],
) -> None:
    first = totals()
    live.redraw_when(lambda: (newest := totals()) and newest.shape, first and first.shape)
    if not first:
        return
    drawn = Diagram(with_room_for_counts(first.shape), st.session_state.get(FOLDED, frozenset()), PANE)
    diagram.draw(drawn, "map")
    writes = live.writes()
    live.marks("map", lambda: map_marks(drawn, newest := totals() or first, shaded(newest), now), writes)
    live.region("map-names", about, writes)
    live.region("map-legend", lambda: safe_html.hint(f"{shaded(totals() or first).legend} {HOW_TO_READ}"), writes)


def _names(graphs: list[GraphTotals]) -> str:
    """The graph on the map, and buttons for the other graphs that the runs belong to."""
    names = [
        safe_html.escape(
            f"{' / '.join(filter(None, [each.project, each.graph]))} ({captions.count(each.turns, 'run')})"
        )
        for each in graphs[: 1 + MOST_OTHERS]
    ]
    others = [
        safe_html.button(f"<u>{name}</u>", "filter", {"project": each.project, "graph": each.graph}, "gl-link")
        for each, name in zip(graphs[1:], names[1:], strict=False)
    ]
    also = safe_html.hint("Also:") + "".join(others) if others else ""
    return f'<div class="gl-row"><b>{names[0]}</b>{also}</div>' if names else ""
