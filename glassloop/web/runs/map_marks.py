"""The graph's diagram as a map of many runs. These are its marks, which `static/diagram.js` applies."""

from typing import Any

from glassloop.log import captions
from glassloop.log.diagram import Diagram, id_of, is_terminal
from glassloop.log.shape import Shape
from glassloop.log.summary import NodeTotals
from glassloop.store.graph_totals import GraphTotals
from glassloop.store.turn_labels import edge_value

from .address import Address
from .shading import Shade, Shading

ROOM_FOR_A_COUNT = "\N{FIGURE SPACE}" * 4


def with_room_for_counts(shape: Shape) -> Shape:
    """Where the graph branches, an edge shows how often it was taken, in place of its label."""
    edges = [edge.model_copy(update={"label": ROOM_FOR_A_COUNT if edge.conditional else ""}) for edge in shape.edges]
    return shape.model_copy(update={"edges": tuple(edges)})


def map_marks(diagram: Diagram, totals: GraphTotals, shading: Shading, now: Address) -> dict[str, Any]:
    """The marks of each node and edge. The page must handle the clicks "node", "edge" and "fold"."""
    shades = {node: shading.nodes.get(node, Shade()) for node in diagram.nodes}
    darkest = max(shades, key=lambda node: shades[node].amount, default="")
    reached, subgraphs = {*totals.nodes, *(node for edge in totals.edges for node in edge)}, diagram.subgraphs
    nodes = {
        id_of(node): {
            "name": node,
            "state": "reached" if node in reached else "unreached",
            "heat": shade.amount and round(shade.amount / shades[darkest].amount, 2),
            "hottest": node == darkest and shade.amount > 0,
            "figure": shade.figure,
            "about": _about(totals.nodes.get(node)),
            "terminal": is_terminal(node),
            "subgraph": node in subgraphs,
            "chosen": node == now["node"],
        }
        for node, shade in shades.items()
    }
    busiest, edges = max(totals.edges.values(), default=1), {}
    for edge in totals.shape.edges:
        if link := diagram.link(edge.source, edge.target):
            taken, name = totals.edges[edge.source, edge.target], edge_value(edge.source, edge.target)
            edges["-".join(map(id_of, link))] = {
                "name": name,
                "share": taken / busiest,
                "figure": f"{taken:,}" if edge.conditional else "",
                "about": f"taken {captions.count(taken, 'time')}" if taken else "never taken",
                "chosen": name == now["edge"],
            }
    return {"map": shading.colour, "nodes": nodes, "edges": edges, "clickable": True}


def _about(node: NodeTotals | None) -> str:
    if not node:
        return "never ran"
    mean = captions.duration(node.seconds / node.runs)
    return f"ran {captions.count(round(node.runs), 'time')}, {node.failures:,.0f} failed, {mean} on average"
