"""A turn's tree as lines for the terminal, written while the turn runs.

A line cannot be put between two that are printed. So of branches that run in parallel, the first is told as it goes,
and each of the others when its turn comes.
"""

from collections.abc import Iterator
from itertools import takewhile

from glassloop.log import captions, outside_call_captions, tree
from glassloop.log.findings import Finding
from glassloop.log.to_json import as_text
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import GraphRun, Reply, Step, ToolCall

Lines = Iterator[str | None]  # None: there is no more to tell until something else happens
INDENT = "   "
MOST_CALLS = 8  # of a step's retrievals, embeddings and requests; `show` has them all


class Outline:
    def __init__(self, turn: Turn, just_finished: str = "") -> None:
        """It leaves out the steps that are done already, as after a pause, except for `just_finished`."""
        self.turn = turn
        self._told = {step.id for step in turn.steps.values() if step.status == "done"} - {just_finished}
        self._numbers: dict[str, int] = {}
        self._lines = self._inside(turn, "")

    def new_lines(self) -> list[str]:
        return [str(line) for line in takewhile(lambda line: line is not None, self._lines)]

    def _runs(self, part: tree.Part | Turn) -> bool:
        return self.turn.running and (isinstance(part, Turn) or part.status in ("active", "held", "paused", "running"))

    def _inside(self, parent: tree.Part | Turn, indent: str) -> Lines:
        place = 0
        while place < len(parent.children) or self._runs(parent):
            if place == len(parent.children):
                yield None
                continue
            match part := parent.children[place]:
                case Step() if part.id not in self._told:
                    yield from self._step(part, indent)
                case ToolCall():
                    yield from self._call(part, indent)
                case GraphRun() if isinstance(parent, Step):  # the node's name is the subgraph's
                    yield from self._inside(part, indent)
                case GraphRun():
                    yield f"{indent}{part.name}"
                    yield from self._inside(part, indent + INDENT)
                    yield f"{indent}{part.name} {'is done' if part.status == 'done' else 'did not finish'}{_cost(part)}"
            place += 1

    def _step(self, step: Step, indent: str) -> Lines:
        if step.node in self.turn.trail.shape.entrypoints:
            yield from self._inside(step, indent)
            if step.status == "done" and captions.is_listed(step, self.turn):
                yield f"{indent}   {tree.name_of(step)}  {captions.doing(step)}{_cost(step)}"
        else:
            while self._runs(step) and not _has_steps(step):
                yield None
            if tree.is_idle_middleware(step) or not (step.status == "done" or _has_steps(step)):
                return
            head = f"{indent}{self._number(step):>2} {tree.name_of(step)}"
            yield f"{head}  {captions.doing(step)}".rstrip() + _cost(step) if step.status == "done" else head
            yield from self._inside(step, indent + INDENT)
        notes = [*map(captions.memory, step.memories), *map(captions.note, step.notes)]
        notes += [outside_call_captions.in_a_line(call, 120, "->") for call in step.outside_calls[:MOST_CALLS]]
        for mark in [*captions.marks(step), *(captions.shorten(note, 200) for note in notes)]:
            yield f"{indent}{INDENT}{mark}"

    def _call(self, call: ToolCall, indent: str) -> Lines:
        while self._runs(call) and not _has_steps(call):
            yield None
        asked = f"{call.name}({captions.shorten(captions.arguments(call.args), 120)})"
        if any(not isinstance(child, Reply) for child in call.children):
            yield f"{indent}{asked}"
            yield from self._inside(call, indent + INDENT)
            asked = call.name
        if call.message or call.error:
            mark = "[rejected] " if call.rejected else "[error] " * (call.status in ("error", "crashed"))
            yield f"{indent}{asked} -> {mark}{captions.shorten(call.result, 200)}"

    def _number(self, step: Step) -> int:
        if step.id not in self._numbers:
            entrypoints = self.turn.trail.shape.entrypoints
            if entrypoints or not self._numbers:
                self._numbers = {each.id: number for number, each in enumerate(captions.listed_steps(self.turn), 1)}
            else:  # every step is listed, so only the newest need a number
                newest = takewhile(lambda each: each not in self._numbers, reversed(self.turn.steps))
                self._numbers |= {each: len(self.turn.steps) - back for back, each in enumerate(newest)}
        return self._numbers[step.id]


def finding_lines(finding: Finding) -> Iterator[str]:
    yield captions.shorten(f"Finding {finding.kind}: {finding.happened} {finding.mend}", 600)
    yield from (f"  {name}: {captions.shorten(as_text(value), 200)}" for name, value in finding.evidence.items())


def _has_steps(part: Step | ToolCall) -> bool:
    below = (child for child in part.children if not isinstance(child, Reply))
    return any(not isinstance(child, ToolCall) or _has_steps(child) for child in below)


def _cost(part: Step | GraphRun) -> str:
    facts = [captions.duration(part.ended - part.started)] if part.ended else []
    if isinstance(part, GraphRun) and any(tokens := _tokens(part)):
        facts.append(f"{tokens[0]:,} tokens in, {tokens[1]:,} out")
    return f"  ({', '.join(facts)})" if facts else ""


def _tokens(part: tree.Part | Reply) -> tuple[int, int]:
    if isinstance(part, Reply):
        return part.tokens
    below = [_tokens(child) for child in part.children]
    return sum(read for read, _ in below), sum(written for _, written in below)
