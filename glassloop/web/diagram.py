"""The diagram. Mermaid draws it once; after that only its marks are sent, and `static/diagram.js` applies them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

import streamlit as st

from glassloop.log.diagram import PANE, Diagram, id_of, is_terminal
from glassloop.log.findings import Finding, title_of
from glassloop.log.shape import Shape
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step

from . import live, safe_html

STATES = {"active": "active", "held": "paused", "paused": "paused", "failed": "failed", "done": "done"}
PRECEDENCE = ["failed", "active", "paused", "done"]
TOOLS = [("zoom-in", "Zoom in", "+"), ("zoom-out", "Zoom out", "&minus;"), ("fit", "Fit the whole graph", "Fit")]
LARGE = 15  # nodes, from which one can be found by name; `static/viewport.js` opens such a graph zoomed in


def show(
    shape: Shape,
    key: str,
    height: int | None = None,
    turn: Callable[[], Turn | None] = lambda: None,
    folded: Collection[str] = (),
    chosen: Callable[[], Step | str] | None = None,
    breakpoints: Collection[str] = (),
    pane: tuple[int, int] = PANE,
    findings: Callable[[], Sequence[Finding]] = tuple,
) -> None:
    """Draws the graph, and keeps it marked with `turn()`. The page must call `bridge.mount`.

    With `chosen`, its nodes can be clicked, and the page needs the handlers "node", "breakpoint" and "fold".
    """
    diagram = Diagram(shape, frozenset(folded), pane)
    draw(diagram, key, height)

    def marks() -> dict[str, Any]:
        return _marks(diagram, turn(), chosen() if chosen else "", breakpoints, findings()) | {
            "clickable": bool(chosen)
        }

    live.marks(key, marks, changes_with=lambda: (live.progress_of(turn()), len(findings())))


def draw(diagram: Diagram, key: str, height: int | None = None) -> None:
    """The drawing and its tools. It stays plain until `live.marks` is given the same key."""
    from streamlit_mermaid import st_mermaid  # here, since it registers itself only if a page's script imports it

    with st.container(key=f"diagram-{key}", gap=None, height=height or "content", border=False):
        st_mermaid(diagram.mermaid(), height="100%", key=f"mermaid-{key}")
        buttons = "".join(
            f'<button type="button" data-diagram="{name}" aria-label="{title}" title="{title}">{sign}</button>'
            for name, title, sign in TOOLS
        )
        finder = _finder(diagram, key) if len(diagram.nodes) >= LARGE else ""
        safe_html.show(f'<div class="gl-zoom" data-size="{min(len(diagram.nodes) // 3, 3)}">{finder}{buttons}</div>')


def _finder(diagram: Diagram, key: str) -> str:
    names = "".join(f"<option>{safe_html.escape(node)}</option>" for node in diagram.nodes if not is_terminal(node))
    label = 'placeholder="Find a node" aria-label="Find a node"'
    return (
        f'<input type="search" data-find-node list="nodes-{key}" {label}><datalist id="nodes-{key}">{names}</datalist>'
    )


def revealed_by(turn: Turn | None) -> set[str]:
    """The sub-agents that only this run showed. They start folded, so that the graph around them stays readable."""
    if not turn or turn.trail.built is turn.trail.shape:
        return set()
    return Diagram(turn.trail.shape).subgraphs - Diagram(turn.trail.built).subgraphs


def _marks(
    diagram: Diagram, turn: Turn | None, chosen: Step | str, breakpoints: Collection[str], findings: Sequence[Finding]
) -> dict[str, Any]:
    steps = list(turn.steps.values()) if turn else []
    taken, newest = (turn.trail.taken, turn.trail.newest if turn.running else []) if turn else ([], [])
    if isinstance(chosen, Step):
        newest, chosen = chosen.came_by, chosen.node
    reached = {node for edge in taken for node in edge}
    runs, running = Counter(step.node for step in steps), Counter(step.node for step in steps if step.open)
    states = {(step.node, STATES.get(step.status)) for step in steps}
    subgraphs = diagram.subgraphs
    nodes = {}
    for node in diagram.nodes:
        state = next((state for state in PRECEDENCE if (node, state) in states), "idle")
        nodes[id_of(node)] = {
            "name": node,
            "state": "done" if is_terminal(node) and node in reached else state,
            "count": running[node] or runs[node],
            "runs": runs[node],
            "terminal": is_terminal(node),
            "subgraph": node in subgraphs,
            "breakpoint": node in breakpoints,
            "findings": ", ".join(title_of(each.kind) for each in findings if diagram.visible(each.step.node) == node),
            "chosen": node == diagram.visible(chosen),
        }
    edges = {
        "-".join(map(id_of, link)): state
        for state, listed in (("taken", taken), ("newest", newest))
        for edge in dict.fromkeys(listed)
        if (link := diagram.link(*edge))
    }
    return {"nodes": nodes, "edges": edges, "turn": turn and turn.start.at}
