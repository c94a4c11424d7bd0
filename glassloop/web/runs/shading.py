"""What the map says of each node: its failures, time or cost, its failed cases, or whether a test reaches it."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from glassloop.log import captions
from glassloop.log.cost import as_dollars
from glassloop.log.summary import NodeTotals
from glassloop.store.graph_totals import GraphTotals

from .cases import Case


@dataclass(frozen=True)
class Shade:
    amount: float = 0  # the node with the most is the darkest
    figure: str = ""  # written on the node


@dataclass(frozen=True)
class Shading:
    colour: str  # a value of `data-map` in static/diagram.css
    legend: str
    nodes: dict[str, Shade]


def by_failures(totals: GraphTotals) -> Shading:
    nodes = _shades(totals, lambda node: node.failures, lambda failures: f"{failures:,.0f} failed")
    return Shading("failures", "Each node shows how often it failed.", nodes)


def by_time(totals: GraphTotals) -> Shading:
    nodes = _shades(totals, lambda node: node.seconds / node.runs, captions.duration)
    return Shading("time", "Each node shows its mean time.", nodes)


def by_cost(totals: GraphTotals) -> Shading:
    if nodes := _shades(totals, lambda node: node.dollars, as_dollars):
        return Shading("cost", "Each node shows its estimated cost in all.", nodes)
    nodes = _shades(totals, lambda node: node.input_tokens + node.output_tokens, lambda tokens: f"{tokens:,.0f} tokens")
    return Shading("cost", "No call has a known price, so each node shows its tokens.", nodes)


def by_failed_cases(reached: Mapping[Case, Collection[str]], failed: Collection[Case]) -> Shading:
    """`reached` has the nodes that each case went through, and `failed` names some of those cases."""
    cases = Counter(node for nodes in reached.values() for node in nodes)
    failures = Counter(node for case in failed for node in reached.get(case, ()))
    nodes = {node: Shade(count / cases[node], f"{count:,} of {cases[node]:,}") for node, count in failures.items()}
    return Shading("failures", "Each node shows how many of the cases that reached it failed.", nodes)


def by_saved_tests(totals: GraphTotals) -> Shading:
    """For the totals of the saved tests' own turns."""
    nodes = {name: Shade(1) if node.runs else Shade(0, "no test") for name, node in totals.of_every_node().items()}
    return Shading("tests", "No saved test reaches what is faint.", nodes)


def _shades(
    totals: GraphTotals, amount: Callable[[NodeTotals], float], told: Callable[[float], str]
) -> dict[str, Shade]:
    amounts = {name: amount(node) for name, node in totals.nodes.items()}
    return {name: Shade(value, told(value)) for name, value in amounts.items() if value}
