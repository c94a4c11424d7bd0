"""A graph's shape as Mermaid text."""

import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass

from .shape import END, INSIDE, START, Edge, Shape, inside, parent_of

CONFIG = (
    '%%{init: {"fontFamily": "system-ui, sans-serif", "maxTextSize": 1000000,'
    ' "flowchart": {"nodeSpacing": 28, "rankSpacing": 28, "padding": 18}}}%%'
)
PANE = (500, 280)  # pixels, on a small laptop


@dataclass(frozen=True)
class Diagram:
    shape: Shape
    folded: Collection[str] = ()  # subgraphs that are drawn as one node
    pane: tuple[int, int] = PANE  # the room that it is drawn in

    @property
    def subgraphs(self) -> set[str]:
        return {parent_of(node) for node in self.shape.nodes} - {""}

    @property
    def nodes(self) -> list[str]:
        return [node for node in self.shape.nodes if self.visible(node) == node]

    def visible(self, node: str) -> str:
        """The node itself, or the folded subgraph that hides it."""
        return min((name for name in self.folded if node.startswith(name + INSIDE)), key=len, default=node)

    def link(self, source: str, target: str) -> tuple[str, str] | None:
        """Where an edge is drawn. One that meets an open subgraph goes to its start, or leaves from its end."""
        if self.visible(source) != source or self.visible(target) != target:
            return None
        opened = self.subgraphs.difference(self.folded)
        return inside(source, END) if source in opened else source, inside(
            target, START
        ) if target in opened else target

    def mermaid(self) -> str:
        edges: dict[tuple[str, str], Edge] = {}
        for edge in self.shape.edges:
            if link := self.link(edge.source, edge.target):
                edges.setdefault(link, edge)
        lines = [CONFIG, f"flowchart {self._direction(edges)}", *self._level("", "  ")]
        for (source, target), edge in edges.items():
            label = f'|"{_escaped(edge.label)}"|' if edge.label else ""
            lines.append(f"  {id_of(source)} {'-.->' if edge.conditional else '-->'}{label} {id_of(target)}")
        return "\n".join(lines)

    def _level(self, parent: str, indent: str) -> list[str]:
        lines, subgraphs = [], self.subgraphs
        for node in (node for node in self.shape.nodes if parent_of(node) == parent):
            label = "<br>".join(map(_escaped, self._label(node)))
            if node in subgraphs and node not in self.folded:
                lines += [
                    f'{indent}subgraph {id_of(node)}["{label}"]',
                    *self._level(node, indent + "  "),
                    indent + "end",
                ]
            else:
                left, right = ("[[", "]]") if node in subgraphs else ("([", "])") if is_terminal(node) else "()"
                lines.append(f'{indent}{id_of(node)}{left}"{label}"{right}')
        return lines

    def _label(self, node: str) -> list[str]:
        name = node.rpartition(INSIDE)[2]
        lines = [name.strip("_")] if is_terminal(node) else re.split(r"(?=\.(?:before|after)_\w+$)", name)
        wrappers = [wrapper for wrapped, wrapper in self.shape.wrappers if wrapped == node]
        return [*lines, f"in {', '.join(wrappers)}"] if wrappers else lines

    def _direction(self, edges: dict[tuple[str, str], Edge]) -> str:
        """Across or down, whichever an estimate of the layout says will be drawn larger."""
        ranks, seen = [[START]], {START}
        while rank := list(
            dict.fromkeys(target for source, target in edges if source in ranks[-1] and target not in seen)
        ):
            ranks.append(rank)
            seen.update(rank)
        widths = [[8 * max(map(len, self._label(node))) + 60 for node in rank] for rank in ranks]
        labels = [
            max((len(e.label) for (source, _), e in edges.items() if source in rank), default=0) for rank in ranks
        ]
        across = sum(map(max, widths)) + 8 * sum(labels), 75 * max(map(len, ranks))
        down = max(map(sum, widths)) + 8 * max(labels), 70 * len(ranks) + 25 * sum(map(bool, labels))
        return "LR" if self._scale(*across) >= self._scale(*down) else "TD"

    def _scale(self, width: int, height: int) -> float:
        return min(self.pane[0] / width, self.pane[1] / height)


def id_of(node: str) -> str:
    """Mermaid cannot parse many of the names that LangGraph allows."""
    return f"n{zlib.crc32(node.encode()):08x}"


def is_terminal(node: str) -> bool:
    return node.rpartition(INSIDE)[2] in (START, END)


def _escaped(text: str) -> str:
    return re.sub(r"[^\w.,-]", lambda match: f"#{ord(match[0])};", text) or "#32;"
