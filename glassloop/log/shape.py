"""A graph's nodes and edges as plain data, which is what a turn records and the diagram draws."""

from glassloop.config.frozen import Frozen

START, END = "__start__", "__end__"
INSIDE = ":"  # `parent:child` names a subgraph's node; LangGraph forbids this character in a name


class Edge(Frozen):
    source: str
    target: str
    conditional: bool = False
    label: str = ""  # what the router returns to take it, or the channel's name


class Shape(Frozen):
    nodes: tuple[str, ...] = ()
    edges: tuple[Edge, ...] = ()
    entrypoints: tuple[str, ...] = ()  # Functional API functions: their tasks are the nodes, so they are not drawn
    wrappers: tuple[tuple[str, str], ...] = ()  # (node, middleware): hooks that wrap a node and have none of their own

    def joined_with(self, other: "Shape") -> "Shape":
        """This shape, and after its nodes and edges those that only the other has."""
        ours = {(edge.source, edge.target) for edge in self.edges}
        edges = (*self.edges, *(edge for edge in other.edges if (edge.source, edge.target) not in ours))
        return self.model_copy(update={"nodes": tuple(dict.fromkeys(self.nodes + other.nodes)), "edges": edges})


class Blueprint(Frozen):
    """What can be known of a graph without running it."""

    shape: Shape
    sources: dict[str, str]  # each node's own code


def parent_of(node: str) -> str:
    return node.rpartition(INSIDE)[0]


def inside(parent: str, name: str) -> str:
    return f"{parent}{INSIDE}{name}" if parent else name
