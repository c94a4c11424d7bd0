"""Finds the nodes that were renamed, and the new ones that do nothing. Neither changes what a graph does."""

from collections import Counter

from glassloop.log import events as e
from glassloop.log.shape import INSIDE
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step


class NodeChanges:
    """A new node is taken for a renamed one if it stands where one has gone. All that it does is then compared."""

    def __init__(self, recorded: Turn, today: Turn) -> None:
        self._recorded, self._today = recorded, today
        self._new_names: dict[str, str] = {}  # by a recorded node's whole name, the last part of today's
        self.added: list[str] = []
        if all(step.node in recorded.trail.shape.nodes for step in today.steps.values()):
            return
        self._idle_then, self._idle_now = _idle_nodes(recorded), _idle_nodes(today)
        self._nodes_now = _nodes_of(today)
        nodes_then = _nodes_of(recorded)
        for step in _first_steps(today):
            is_new = step.node not in map(self.name_today, nodes_then)
            if is_new and not self._pair(step) and step.node in self._idle_now:
                self.added.append(step.node)

    def name_today(self, node: str) -> str:
        """Of a recorded node. A subgraph's nodes take on the new name of the node around them."""
        parts = node.split(INSIDE)
        return INSIDE.join(self._new_names.get(INSIDE.join(parts[: n + 1]), part) for n, part in enumerate(parts))

    @property
    def notes(self) -> list[str]:
        renamed = [f"The node {old} is now named {self.name_today(old)}." for old in self._new_names]
        return renamed + [f"The node {node} is new, and does nothing that is compared." for node in self.added]

    @property
    def only_shifted(self) -> bool:
        """Whether an added node put off one branch by a superstep, and the same steps ran all the same."""
        if not any(step.node in self.added and len(step.beside) > 1 for step in self._today.steps.values()):
            return False
        now = Counter(step.node for step in self._today.steps.values() if step.node not in self.added)
        return now == Counter(self.name_today(step.node) for step in self._recorded.steps.values())

    def _pair(self, new: Step) -> bool:
        """Gives this step's name to the recorded node that it replaces, if there is one."""
        gone = [old for old in _first_steps(self._recorded) if self.name_today(old.node) not in self._nodes_now]
        for old in sorted(gone, key=lambda old: old.writes != new.writes):
            if (old.node in self._idle_then) != (new.node in self._idle_now):
                continue
            if new.node in self._idle_now and _position(self._recorded, old, []) != _position(
                self._today, new, self.added
            ):
                continue
            if self._rename(old.node, new.node):
                return True
        return False

    def _rename(self, old: str, new: str) -> bool:
        """Only if the names differ in one part, which is the node's own or that of a sub-agent around it."""
        was, now = self.name_today(old).split(INSIDE), new.split(INSIDE)
        if len(was) != len(now):
            return False
        differing = [n for n in range(len(was)) if was[n] != now[n]]
        if len(differing) != 1 or INSIDE.join(was[: differing[0] + 1]) in self._nodes_now:
            return False
        self._new_names[INSIDE.join(old.split(INSIDE)[: differing[0] + 1])] = now[differing[0]]
        return True


def _nodes_of(turn: Turn) -> set[str]:
    return {*turn.trail.shape.nodes, *(step.node for step in turn.steps.values())}


def _first_steps(turn: Turn) -> list[Step]:
    """The first step of each node, in order."""
    first: dict[str, Step] = {}
    for step in turn.steps.values():
        first.setdefault(step.node, step)
    return list(first.values())


def _position(turn: Turn, step: Step, without: list[str]) -> int:
    """How many nodes had run before this step's superstep."""
    earlier = set()
    for each in turn.steps.values():
        if each is step or each.id in step.beside:
            break
        earlier.add(each.node)
    return len(earlier.difference(without))


def _idle_nodes(turn: Turn) -> set[str]:
    """Those that made no call, and wrote nothing or only what the state held already."""
    busy: set[str] = set()
    wrote: dict[str, list[str]] = {}  # by the run of a graph: the nodes that wrote in its latest superstep
    for event in turn.events:
        if isinstance(event, e.StepStarted):
            wrote.pop(event.graph, None)
        elif isinstance(event, e.StateChanged):
            busy.update(wrote.pop(event.graph, ()))
        elif isinstance(event, e.StepFinished) and event.writes and (step := turn.steps.get(event.step)):
            if step.caller or turn.trail.shape.entrypoints:  # a task's result is no part of the state
                busy.add(step.node)
            wrote.setdefault(step.graph, []).append(step.node)
    for step in turn.steps.values():
        if step.status != "done" or step.children or step.memories or step.outside_calls:
            busy.add(step.node)
    return {step.node for step in turn.steps.values()} - busy
