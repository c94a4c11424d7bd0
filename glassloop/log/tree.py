"""A turn as a tree: its steps, the tool calls that they made, and the sub-agents that those ran."""

import re
from dataclasses import dataclass

from .captions import listed_steps
from .shape import INSIDE
from .turn import Turn
from .turn_parts import GraphRun, Reply, Step, ToolCall

Part = Step | ToolCall | GraphRun

MIDDLEWARE_NODE = re.compile(r"\.(before|after)_(agent|model)$")


@dataclass
class Row:
    id: str  # a step's own; it stays the same while the turn runs
    part: Part
    name: str
    depth: int
    parent: str  # a row's id
    number: int = 0  # of a step, as in `words.listed_steps`
    tokens: tuple[int, int] = (0, 0)  # read and written, here and in all the rows below

    @property
    def seconds(self) -> float:
        """0 while it runs."""
        return max(0, self.part.ended - self.part.started) if self.part.ended and self.part.started else 0

    @property
    def foldable(self) -> bool:
        return isinstance(self.part, Step) and is_idle_middleware(self.part)


def rows(turn: Turn) -> list[Row]:
    """Depth first. The time that this takes grows only with the number of rows."""
    numbers = {step.id: number for number, step in enumerate(listed_steps(turn), 1)}
    found: dict[str, Row] = {}
    opened: set[int] = set()
    waiting: list[tuple[Part, Row | None]] = [(part, None) for part in reversed(turn.children)]
    while waiting:
        part, above = waiting.pop()
        row = above
        if not isinstance(part, Step) or part.id in numbers:
            row = _row(part, above, taken=len(found) if _id_of(part, above) in found else 0)
            row.number = numbers.get(part.id, 0) if isinstance(part, Step) else 0
            found[row.id] = row
        if id(part) not in opened:  # a file may put a call inside itself
            opened.add(id(part))
            waiting += [(child, row) for child in reversed(_below(part))]
    for row in reversed(found.values()):
        if row.parent:
            above = found[row.parent]
            above.tokens = above.tokens[0] + row.tokens[0], above.tokens[1] + row.tokens[1]
    return list(found.values())


def is_idle_middleware(step: Step) -> bool:
    wrote = any(value is not None for value in step.writes.values()) if isinstance(step.writes, dict) else step.writes
    did_something = (
        wrote or step.children or step.notes or step.memories or step.retries or step.outside_calls or step.decided
    )
    return step.status == "done" and not did_something and bool(MIDDLEWARE_NODE.search(step.node))


def name_of(part: Part) -> str:
    return part.node.rpartition(INSIDE)[2] if isinstance(part, Step) else part.name


def _below(part: Part) -> list[Part]:
    """A node that is a subgraph has that graph's steps directly under it, since the node already names it."""
    below: list[Part] = [child for child in part.children if not isinstance(child, Reply)]
    if any(isinstance(child, Step) for child in below):  # a version 1 step that was resumed has its subgraph's steps
        below = [child for child in below if not isinstance(child, GraphRun) or child.children]
    if isinstance(part, Step) and len(below) == 1 and isinstance(below[0], GraphRun):
        return _below(below[0])
    return below


def _id_of(part: Part, above: Row | None) -> str:
    return f"{above.id if above else ''}/{part.id}" if isinstance(part, ToolCall) else part.id


def _row(part: Part, above: Row | None, taken: int) -> Row:
    """`taken` sets the row apart from an earlier one with its id: some models give every call the same."""
    replies = [child.tokens for child in part.children if isinstance(child, Reply)]
    tokens = sum(read for read, _ in replies), sum(written for _, written in replies)
    row_id = _id_of(part, above) + (f"#{taken}" if taken else "")
    return Row(row_id, part, name_of(part), above.depth + 1 if above else 0, above.id if above else "", tokens=tokens)
