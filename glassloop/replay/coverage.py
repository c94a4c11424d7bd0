"""Which nodes, edges and tools of a graph some conversations reach, and which they do not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from glassloop.log import events as e
from glassloop.log import wire
from glassloop.log.captions import count
from glassloop.log.delta import patch
from glassloop.log.shape import END, INSIDE, START, Shape
from glassloop.log.turn import Turn


@dataclass
class Coverage:
    """Of one graph, as `shape` draws it today. Its tools are those that were called, or offered to a model."""

    shape: Shape
    reached_nodes: set[str] = field(default_factory=set)
    reached_edges: set[tuple[str, str]] = field(default_factory=set)
    reached_tools: set[str] = field(default_factory=set)
    offered_tools: set[str] = field(default_factory=set)

    def add(self, turn: Turn, offered_tools: Iterable[str]) -> None:
        self.reached_nodes.update(step.node for step in turn.steps.values())
        self.reached_edges.update(turn.trail.taken)
        self.reached_tools.update(call.name for call in turn.tool_calls.values())
        self.offered_tools.update(offered_tools)

    @property
    def nodes(self) -> list[str]:
        drawn = [node for node in self.shape.nodes if node not in self.shape.entrypoints]
        return [node for node in drawn if node.rpartition(INSIDE)[2] not in (START, END)]

    @property
    def edges(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((edge.source, edge.target) for edge in self.shape.edges))

    @property
    def tools(self) -> list[str]:
        return sorted(self.offered_tools | self.reached_tools)

    @property
    def unreached_nodes(self) -> list[str]:
        return [node for node in self.nodes if node not in self.reached_nodes]

    @property
    def unreached_edges(self) -> list[tuple[str, str]]:
        return [edge for edge in self.edges if edge not in self.reached_edges]

    @property
    def unreached_tools(self) -> list[str]:
        return sorted(self.offered_tools - self.reached_tools)

    def as_text(self, graph: str) -> str:
        edges = [f"{source} -> {target}" for source, target in self.unreached_edges]
        kinds = [
            ("node", len(self.nodes), self.unreached_nodes),
            ("edge", len(self.edges), edges),
            ("tool", len(self.tools), self.unreached_tools),
        ]
        totals = [f"{total - len(missed)} of {count(total, noun)}" for noun, total, missed in kinds if total]
        lines = [f"  No recording reaches the {noun} {name}" for noun, _, missed in kinds for name in missed]
        return "\n".join([f"Coverage of {graph}: {', '.join(totals)}.", *lines])


def coverage_of(shape: Shape, conversations: Iterable[Sequence[Turn]]) -> Coverage:
    """For conversations as they were recorded, all with the graph that has this shape."""
    coverage = Coverage(shape)
    for conversation in conversations:
        for turn, offered in with_offered_tools(conversation):
            coverage.add(turn, offered)
    return coverage


def with_offered_tools(conversation: Sequence[Turn]) -> Iterator[tuple[Turn, set[str]]]:
    """Each turn, and the tools in its requests. A schema for structured output is sent as a tool, and is none."""
    pieces: list[str] = []
    for turn in conversation:
        offered = set[str]()
        for request in (event for event in turn.events if isinstance(event, e.RequestSent)):
            pieces = patch(pieces, request.delta)
            if (reply := turn.model_calls.get(request.call)) and not reply.structured:
                offered.update(_names_in(wire.read_request(request.url, "".join(pieces)).tools))
        yield turn, offered


def _names_in(schemas: Any) -> Iterator[str]:
    """OpenAI nests a tool under `function`, and Gemini lists several under `functionDeclarations`."""
    for schema in schemas if isinstance(schemas, list) else [schemas]:
        if not isinstance(schema, dict):
            continue
        if isinstance(schema.get("name"), str):
            yield schema["name"]
        else:
            yield from _names_in(schema.get("function") or schema.get("functionDeclarations"))
