"""The totals of each node and edge, over the turns that a filter finds. The map and `stats` show them."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from itertools import islice

from glassloop.log.diagram import is_terminal
from glassloop.log.shape import Shape
from glassloop.log.summary import NodeTotals

from . import attachments
from .conversations import Store
from .database import StoreError
from .run_filter import RunFilter, matches

FIGURES_OF_A_NODE = len(fields(NodeTotals))


@dataclass
class GraphTotals:
    project: str
    graph: str
    shape: Shape  # the newest, joined with any older one in which a turn took an edge that it lacks
    turns: int = 0
    nodes: dict[str, NodeTotals] = field(default_factory=dict)
    edges: Counter[tuple[str, str]] = field(default_factory=Counter)

    def of_every_node(self) -> dict[str, NodeTotals]:
        """In the graph's order, with those that never ran."""
        return {node: NodeTotals() for node in self.shape.nodes if not is_terminal(node)} | self.nodes


def graph_totals(store: Store, wanted: RunFilter) -> list[GraphTotals]:
    """The graph with the most turns first."""
    found = matches(store, wanted)
    sql = f"SELECT turns.path, turns.figures {found.sql} ORDER BY {found.started} DESC"
    figures: dict[str, list[bytes]] = defaultdict(list)
    for path, packed in store.database.read(sql, *found.values):
        figures[path].append(packed)
    paths = {name: json.loads(body) for name, body in _loaded(store, set(figures)).items()}
    bodies = _loaded(store, {path["shape"] for path in paths.values()})
    shapes = {name: Shape.model_validate_json(body) for name, body in bodies.items()}

    graphs: dict[tuple[str, str], GraphTotals] = {}
    for name, of_each_turn in figures.items():
        path = paths[name]
        which = path["project"], path["graph"]
        totals = graphs.setdefault(which, GraphTotals(*which, shapes[path["shape"]]))
        totals.turns += len(of_each_turn)
        sums = iter(_column_sums(of_each_turn))
        for node in path["nodes"]:
            totals.nodes.setdefault(node, NodeTotals()).add(NodeTotals(*islice(sums, FIGURES_OF_A_NODE)))
        edges = [(source, target) for source, target in path["edges"]]
        totals.edges.update({edge: round(next(sums)) for edge in edges})
        if (shape := shapes[path["shape"]]) is not totals.shape and not _has_all(totals.shape, edges):
            totals.shape = totals.shape.joined_with(shape)
    return sorted(graphs.values(), key=lambda totals: -totals.turns)


def nodes_reached(store: Store, wanted: RunFilter) -> dict[tuple[str, int], list[str]]:
    """By the conversation's id and the turn's number."""
    found, its_id = matches(store, wanted), "SELECT id FROM conversations WHERE key = turns.conversation"
    rows = store.database.read(f"SELECT ({its_id}), turns.turn, turns.path {found.sql}", *found.values)
    paths = {name: json.loads(body) for name, body in _loaded(store, {path for *_, path in rows}).items()}
    return {(conversation, turn): paths[path]["nodes"] for conversation, turn, path in rows}


def _has_all(shape: Shape, edges: list[tuple[str, str]]) -> bool:
    return {(edge.source, edge.target) for edge in shape.edges}.issuperset(edges)


def _column_sums(rows: list[bytes]) -> list[float]:
    import numpy  # only now, as it takes a while to load

    table = numpy.frombuffer(b"".join(rows), "<f4").reshape(len(rows), len(rows[0]) // 4)
    sums: list[float] = table.sum(axis=0, dtype=float).tolist()
    return sums


def _loaded(store: Store, references: set[str]) -> dict[str, bytes]:
    try:
        return attachments.load(store.database.read, references)
    except ValueError as error:
        raise StoreError("Some of these runs were deleted while they were counted. Try again.") from error
