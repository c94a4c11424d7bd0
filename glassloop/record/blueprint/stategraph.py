"""The edges of a StateGraph, as its builder declared them."""

from collections.abc import Iterator
from typing import Any

from langgraph.graph import StateGraph

from glassloop.log.shape import END, Edge


def edges_of(builder: StateGraph[Any, Any, Any, Any]) -> list[Edge]:
    edges = list(_declared(builder))
    # A router that declares no targets is still a way out. Its edges are learnt when a run takes them.
    have_way_out = {edge.source for edge in edges} | {node for node, routers in builder.branches.items() if routers}
    for name, node in builder.nodes.items():
        if name not in have_way_out:
            edges.append(Edge(source=name, target=END))
        if handler := getattr(node, "error_handler_node", None):  # a user's project may have an older LangGraph
            edges.append(Edge(source=name, target=handler, conditional=True, label="on error"))
    return edges


def _declared(builder: StateGraph[Any, Any, Any, Any]) -> Iterator[Edge]:
    joins = {(source, target) for sources, target in builder.waiting_edges for source in sources}
    for source, target in sorted(builder.edges | joins):
        yield Edge(source=source, target=target)
    for source, routers in builder.branches.items():
        for router in routers.values():
            branches: dict[str, list[str]] = {}
            for returned, target in (router.ends or {}).items():
                branches.setdefault(target, []).append(_branch_name(returned))
            for target, names in branches.items():
                yield Edge(source=source, target=target, conditional=True, label=", ".join(names))
    for source, node in builder.nodes.items():
        for target in node.ends or ():
            if target == END or target in builder.nodes:  # others are in the parent graph
                label = node.ends[target] if isinstance(node.ends, dict) else "Command"
                yield Edge(source=source, target=target, conditional=True, label=label)


def _branch_name(returned: object) -> str:
    """What the router returns to take the branch. Of an enum's member or a middleware's node, only the last part."""
    return "end" if returned == END else str(returned).rpartition(".")[2] or str(returned)
