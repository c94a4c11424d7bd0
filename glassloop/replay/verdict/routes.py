"""The routes that a turn took: from each superstep to the next, in every graph that ran."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator

from glassloop.log import events as e
from glassloop.log.shape import END, START, inside, parent_of
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step

from .actions import CheckedAction


def routes_of(turn: Turn, rename: Callable[[str], str] = str, without: Collection[str] = ()) -> Iterator[CheckedAction]:
    """As if the nodes had their new names, and those in `without` had not run."""

    def names(superstep: list[Step]) -> str:
        counted = sorted(Counter(rename(step.node) for step in superstep).items())
        return " and ".join(f"{node} ({times} times)" if times > 1 else node for node, times in counted)

    seen: set[str] = set()
    latest: dict[str, list[Step]] = {}  # by the run of a graph
    for place, event in enumerate(turn.events):
        match event:
            case e.StepStarted() if event.step not in seen and event.node not in without:
                step = turn.steps[event.step]
                if caller := turn.steps.get(step.caller):  # the tasks of the Functional API have no supersteps
                    seen.add(step.id)
                    yield CheckedAction("route", place, step.id, rename(caller.node), rename(step.node))
                    continue
                superstep = [turn.steps[each] for each in step.beside if turn.steps[each].node not in without] or [step]
                seen.update(each.id for each in superstep)
                before = latest.get(step.graph)
                source = names(before) if before else inside(parent_of(rename(step.node)), START)
                yield CheckedAction("route", place, step.id, source, names(superstep))
                latest[step.graph] = superstep
            case e.GraphFinished(status="done") | e.TurnEnded(outcome="answered"):
                if ended := latest.pop(getattr(event, "graph", ""), None):
                    yield CheckedAction("route", place, ended[0].id, names(ended), END)
