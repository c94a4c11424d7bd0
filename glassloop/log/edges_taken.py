"""Works out which edges a run took. LangGraph's stream names only the nodes."""

from .events import Routed
from .shape import END, START, Edge, Shape, inside, parent_of
from .turn_parts import Step

LONGEST_JOIN = 200  # supersteps between a node and the one that waited for it


class Trail:
    def __init__(self, shape: Shape) -> None:
        self.declare(shape)
        self.taken: list[tuple[str, str]] = []
        self.newest: list[tuple[str, str]] = []
        self._supersteps: dict[str, list[list[Step]]] = {}  # by run of a graph: the steps that ran side by side

    def declare(self, shape: Shape) -> None:
        """A turn that goes on after a pause, or in a fork, may do so on code that has changed."""
        self.built = shape
        self.shape = shape  # grows by the nodes and edges that the graph did not declare
        self._declared = {(edge.source, edge.target) for edge in shape.edges}

    def enter(self, step: Step) -> None:
        if step.node not in self.shape.nodes:
            self._add_node(step.node)
        supersteps = self._supersteps.setdefault(step.graph or step.parent, [])
        if not supersteps or not self._runs_beside(step, supersteps[-1]):
            supersteps.append([])
            self.newest = []
        else:
            step.beside = supersteps[-1][0].beside
        supersteps[-1].append(step)
        step.beside.append(step.id)
        step.came_by = self._lead(supersteps[-1 - LONGEST_JOIN : -1], step.node)

    def enter_sub_agent(self, node: str) -> None:
        """A graph that a tool runs is drawn inside the tool's node, under its own name."""
        if node not in self.shape.nodes:
            self._add_node(node)
        parent = parent_of(node)
        for source, target in ((inside(parent, START), node), (node, inside(parent, END))) if parent else ():
            self._add_edge(Edge(source=source, target=target, conditional=True))
            self.taken.append((source, target))

    def leave(self, graph: str) -> None:
        """A run of a graph reached its end. Version 1 names it by the step that ran it."""
        if supersteps := self._supersteps.get(graph):
            self.newest = []
            self._lead(supersteps[-1:], inside(parent_of(supersteps[-1][0].node), END))

    def _runs_beside(self, step: Step, superstep: list[Step]) -> bool:
        if all(other.open for other in superstep):
            return True
        # In the Functional API a quick task can finish before its sibling starts.
        return (
            bool(self.shape.entrypoints)
            and step.node == superstep[-1].node
            and (step.node, step.node) not in self._declared
        )

    def _lead(self, earlier: list[list[Step]], target: str) -> list[tuple[str, str]]:
        last = earlier[-1] if earlier else []
        sources = [step.node for step in last] or [inside(parent_of(target), START)]
        edges = [(source, target) for source in sources if (source, target) in self._declared]
        if not edges:
            name = target.rpartition(":")[2]
            named = [step.node for step in last if any(_names(route, name) for route in step.routes)]
            joins = [edge for steps in earlier for step in steps if (edge := (step.node, target)) in self._declared]
            edges = joins[-1:] if joins and not named else [(source, target) for source in named or sources]
        edges = list(dict.fromkeys(edges))
        for source, _ in edges:
            self._add_edge(Edge(source=source, target=target, conditional=True, label="seen"))
        self.taken += edges
        self.newest += edges
        return edges

    def _add_edge(self, edge: Edge) -> None:
        if (edge.source, edge.target) not in self._declared:
            self._declared.add((edge.source, edge.target))
            self.shape = self.shape.model_copy(update={"edges": (*self.shape.edges, edge)})

    def _add_node(self, node: str) -> None:
        parent = parent_of(node)
        nodes = (*self.shape.nodes, parent, inside(parent, START), node, inside(parent, END))
        self.shape = self.shape.model_copy(update={"nodes": tuple(filter(None, dict.fromkeys(nodes)))})


def _names(route: Routed, node: str) -> bool:
    return node in route.returned or f"Send({node})" in route.returned
