"""A server draws a graph with its edges running straight into subgraphs. Ours stop at the subgraph's own node."""

from collections.abc import Iterator
from typing import Any

from glassloop.log.shape import END, INSIDE, START, Edge, Shape, inside, parent_of


def shape_of(drawing: dict[str, Any]) -> Shape:
    nodes = [START]
    for node in drawing["nodes"]:
        path = str(node["id"]).split(INSIDE)
        for depth in range(1, len(path)):
            parent = INSIDE.join(path[:depth])
            nodes += [parent, inside(parent, START), inside(parent, END)]
        nodes.append(str(node["id"]))
    edges = [edge for drawn in drawing["edges"] for edge in _edges(drawn)]
    ordered = sorted(dict.fromkeys([*nodes, END]), key=lambda node: node.rpartition(INSIDE)[2] == END)
    return Shape(nodes=tuple(ordered), edges=tuple(dict.fromkeys(edges)))


def _edges(drawn: dict[str, Any]) -> Iterator[Edge]:
    source, target = str(drawn["source"]), str(drawn["target"])
    while (parent := parent_of(source)) and not target.startswith(parent + INSIDE):
        if source != inside(parent, END):
            yield Edge(source=source, target=inside(parent, END))
        source = parent
    while (parent := parent_of(target)) != parent_of(source):
        if target != inside(parent, START):
            yield Edge(source=inside(parent, START), target=target)
        target = parent
    label = drawn.get("data") if isinstance(drawn.get("data"), str) else ""
    yield Edge(source=source, target=target, conditional=bool(drawn.get("conditional")), label=label or "")
