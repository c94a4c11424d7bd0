"""A turn in a few figures, which can be added up over many turns. The Runs page and `stats` read only these."""

import re
from collections import Counter
from dataclasses import dataclass

from .cost import Cost, call_costs
from .inspection import RunningTime
from .shape import START
from .turn import Turn
from .turn_parts import Step

UNNAMED = "LangGraph"  # what a graph is called if `compile` was given no name
# What differs between two cases of one error: quoted values, and words with digits, apart from an HTTP status.
PARTICULARS = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w-])(?<!code: )(?<!HTTP )[\w-]*\d[\w.-]*""")


@dataclass
class NodeTotals:
    """A node that runs a subgraph has the time, the tokens and the cost of that subgraph's nodes too."""

    runs: float = 0
    failures: float = 0
    seconds: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    dollars: float = 0

    def add(self, other: "NodeTotals") -> None:
        for name, figure in vars(other).items():
            setattr(self, name, getattr(self, name) + figure)


@dataclass(frozen=True)
class Failure:
    node: str  # empty if the turn failed outside any node
    error: str

    @property
    def kind(self) -> str:
        """The same for failures that differ only in an id, a number or a quoted value."""
        return f"{self.node}: {PARTICULARS.sub('…', self.error[:200])}"


@dataclass(frozen=True)
class Summary:
    graph: str
    outcome: str
    seconds: float
    cost: Cost
    failure: Failure | None
    nodes: dict[str, NodeTotals]
    edges: Counter[tuple[str, str]]


def summary_of(turn: Turn) -> Summary:
    nodes: dict[str, NodeTotals] = {}
    for step in turn.steps.values():
        totals = nodes.setdefault(step.node, NodeTotals())
        totals.runs += 1
        totals.failures += step.status == "failed"
        totals.seconds += max(0, step.ended - step.started) if step.ended else 0
    costs = call_costs(turn, turn.replies)
    for reply, cost in zip(turn.replies, costs, strict=True):
        for node in {step.node for step in _with_those_around(turn, reply.step)}:
            nodes[node].input_tokens += reply.tokens[0]
            nodes[node].output_tokens += reply.tokens[1]
            nodes[node].dollars += cost.dollars
    seconds, edges = RunningTime(turn).total, Counter(turn.trail.taken)
    return Summary(graph_name(turn), outcome_of(turn), seconds, sum(costs, Cost()), _failure(turn), nodes, edges)


def outcome_of(turn: Turn) -> str:
    return turn.end.outcome if turn.end else "waiting" if turn.pause else "running"


def graph_name(turn: Turn) -> str:
    """A program's unnamed graphs are told apart by where they begin."""
    if turn.setup.graph != UNNAMED:
        return turn.setup.graph or " + ".join([turn.setup.agent, *turn.setup.middleware])
    first = sorted(edge.target for edge in turn.trail.built.edges if edge.source == START)
    return f"{UNNAMED} ({first[0]})" if first else UNNAMED


def _failure(turn: Turn) -> Failure | None:
    if not turn.end or turn.end.outcome != "failed":
        return None
    if step := turn.steps.get(turn.end.step):
        return Failure(step.node, step.error or turn.end.message)
    return Failure("", turn.end.message)


def _with_those_around(turn: Turn, step_id: str) -> list[Step]:
    """The step, the one whose subgraph it is in, and so on up."""
    steps = []
    while step := turn.steps.get(step_id):
        steps.append(step)
        step_id = step.parent
    return steps
