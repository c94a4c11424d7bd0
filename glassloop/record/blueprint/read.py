"""Reads the blueprint of any compiled graph, without running it."""

from typing import Any

from langgraph.graph.state import CompiledStateGraph
from langgraph.pregel import Pregel

from glassloop.log.shape import END, START, Blueprint, Edge, Shape, inside
from glassloop.record.private_api import RunnableCallable, find_subgraph_pregel

from . import functional, pregel, stategraph
from .source import source_of, unwrap

Graph = Pregel[Any, Any, Any, Any]


def blueprint_of(graph: Graph) -> Blueprint:
    return _read(graph, "", ())


def _read(graph: Graph, parent: str, ancestors: tuple[Graph, ...]) -> Blueprint:
    code, own_edges, own_entrypoints = _level(graph)
    nodes = [inside(parent, START)]
    edges = [
        edge.model_copy(update={"source": inside(parent, edge.source), "target": inside(parent, edge.target)})
        for edge in dict.fromkeys(own_edges)
    ]
    entrypoints = [inside(parent, name) for name in own_entrypoints]
    sources = {inside(parent, name): source for name, runnable in code.items() if (source := source_of(runnable))}

    for name, runnable in code.items():
        if name in own_entrypoints:
            continue
        nodes.append(inside(parent, name))
        subgraph = runnable if isinstance(runnable, Pregel) else find_subgraph_pregel(runnable)
        if isinstance(subgraph, Pregel) and subgraph not in (graph, *ancestors):  # a graph may call itself
            child = _read(subgraph, inside(parent, name), (graph, *ancestors))
            nodes += child.shape.nodes
            edges += child.shape.edges
            entrypoints += child.shape.entrypoints
            sources |= child.sources

    shape = Shape(nodes=(*nodes, inside(parent, END)), edges=tuple(edges), entrypoints=tuple(entrypoints))
    return Blueprint(shape=shape, sources=sources)


def _level(graph: Graph) -> tuple[dict[str, Any], list[Edge], list[str]]:
    """One graph, not looking into its subgraphs: what each node runs, the edges and the entrypoints."""
    code: dict[str, Any] = {name: node.bound for name, node in graph.nodes.items() if name != START}
    if isinstance(graph, CompiledStateGraph):
        return code, stategraph.edges_of(graph.builder), []
    if "__previous__" not in graph.channels:  # only @entrypoint makes this channel
        return code, pregel.edges_of(graph), []

    [(name, entrypoint)] = code.items()
    tasks, edges = functional.flow_of(unwrap(entrypoint))
    if not tasks:
        return code, [Edge(source=START, target=name), Edge(source=name, target=END)], []
    return code | {task: RunnableCallable(function) for task, function in tasks.items()}, edges, [name]
