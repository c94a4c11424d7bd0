"""Says in a sentence how two turns differ, or what is the same in them."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from glassloop.log.captions import arguments, count, shorten
from glassloop.log.events import HttpSent
from glassloop.log.outside_calls import Start
from glassloop.log.shape import END, START
from glassloop.replay.matching import Matcher
from glassloop.replay.matching.difference import Difference
from glassloop.replay.outside_calls import comparable, describe

from .actions import CheckedAction
from .verdict import CALL_NOUNS, Side


@dataclass(frozen=True)
class WordedDifference:
    """A difference, with the sentence that tells of it."""

    text: str
    difference: Difference | None = None


@dataclass(frozen=True)
class Wording:
    first: Side
    other: Side
    matcher: Matcher

    @property
    def _names_nodes(self) -> bool:
        return self.first.recorded.rules.follows_steps

    def changed(self, expected: CheckedAction, action: CheckedAction) -> WordedDifference:
        """The other side did `action` where the first did `expected`."""
        if action.kind == "route":
            start = "At the start" if action.name.endswith(START) else f"After {action.name}"
            first, other = self.first.in_a_sentence, self.other.in_a_sentence
            return WordedDifference(
                f"{start}, {first} went to {_target(expected)}, and {other} went to {_target(action)}."
            )
        place = self._place_of(action, self.other)
        if action.kind == "request":
            difference = self.matcher.difference_of_requests(expected.value, action.value)
            number = self.other.recorded.requests.index(action.value) + 1
            source = f", from {place}," if place and (self._names_nodes or action.tool) else ""
            return WordedDifference(f"Request {number}{source} differs in {difference.where}.", difference)
        if action.kind == "outside":
            difference = self.matcher.difference_of_values(comparable(expected.value), comparable(action.value))
            difference = replace(difference, quotes_http=isinstance(action.value, HttpSent))
            return WordedDifference(f"In {place}, {_outside(expected.value)} differs{_at(difference)}.", difference)
        if expected.name != action.name:
            difference = self.matcher.difference_of_values(expected.name, action.name)
            return WordedDifference(f"The node {self.other.node_of(action.step)} calls another tool.", difference)
        difference = self.matcher.difference_of_values(expected.value, action.value)
        what = {
            "call": f"call to {action.name}",
            "result": f"result of {action.name}",
            "write": "write to the store",
            "read": "read of the store",
            "question": "question",
        }[action.kind]
        return WordedDifference(f"The {what}, in {place}, differs{_at(difference)}.", difference)

    def only_in(self, side: Side, action: CheckedAction) -> WordedDifference:
        """This side did it, and the other did nothing like it."""
        if not (self._names_nodes or action.tool):
            first, other = (len(each.recorded.requests) for each in (self.first, self.other))
            return WordedDifference(
                f"{self.first.title} made {count(first, 'request')}, and {self.other.title} made {other}."
            )
        who, without = side.in_a_sentence, (self.other if side is self.first else self.first).in_a_sentence
        if action.kind == "route":
            return WordedDifference(f"After {action.name}, {who} went to {_target(action)}, and {without} did not.")
        return WordedDifference(f"In {self._place_of(action, side)}, {who} {_deed(action)}, and {without} did not.")

    def swapped(self, earlier: CheckedAction, later: CheckedAction) -> WordedDifference:
        place, who = self._place_of(earlier, self.other), self.other.in_a_sentence
        order = f"{_deed(earlier)} and then {_deed(later)}"
        return WordedDifference(f"In {place}, {who} {order}. {self.first.title} had the other order.")

    def other_writes(self, node: str, recorded: Any, today: Any) -> WordedDifference:
        difference = self.matcher.difference_of_values(recorded, today)
        return WordedDifference(f"What the node {node} wrote differs{_at(difference)}.", difference)

    def other_output(self, recorded: Any, today: Any) -> WordedDifference:
        difference = self.matcher.difference_of_values(recorded, today)
        channel = difference.where.split(".")[0].split("[")[0]
        steps = [step for step in self.other.turn.steps.values() if not (step.parent or step.caller)]
        writers = [step for step in steps if isinstance(step.writes, dict) and channel in step.writes] or steps
        node = f", which the node {writers[-1].node} wrote last" if writers else ""
        return WordedDifference(f"The output differs{_at(difference)}{node}.", difference)

    def the_same(self, outside: list[CheckedAction], same_graph: bool, ignored_some: bool) -> str:
        recorded = self.other.recorded
        ran = sum(call.chosen and call.runs for call in recorded.tool_calls)
        if self._names_nodes:
            counts = {"request": len(recorded.requests), **Counter(CALL_NOUNS[type(each.value)] for each in outside)}
            counts |= {"tool call": len(recorded.tool_calls), "tool result": ran}
            parts = [count(number, noun) for noun, number in counts.items() if number]
            if same_graph:
                parts.append("route")
            return f"The same {', '.join(parts)} and output." if parts else "The same output."
        if not recorded.requests:
            return "No side called the model."
        how = "" if ignored_some else ", byte for byte"
        if any(request.rebuilt for request in recorded.requests):
            how = ", as rebuilt from the messages"
        results = f", and {count(ran, 'tool result')}" if ran else ""
        return f"The same {count(len(recorded.requests), 'request')}{how}{results}."

    def _place_of(self, action: CheckedAction, side: Side) -> str:
        node, call = side.node_of(action.step), side.turn.tool_calls.get(action.tool)
        if call and action.kind != "result":
            return f"the tool {call.name} of the node {node}"
        return f"the node {node}" if node else "the graph"


def _deed(action: CheckedAction) -> str:
    if action.kind == "request":
        return "asked the model"
    if action.kind == "outside":
        return f"made {_outside(action.value)}"
    verb = {
        "call": f"called {action.name} with",
        "result": f"got from {action.name}",
        "write": "stored",
        "read": "read the store with",
        "question": "paused to ask",
    }[action.kind]
    return f"{verb} {shorten(arguments(action.value), 200) or 'no arguments'}"


def _outside(start: Start) -> str:
    return f"the request {describe(start)}" if isinstance(start, HttpSent) else describe(start)


def _target(route: CheckedAction) -> str:
    return "the end" if route.value == END else str(route.value)


def _at(difference: Difference) -> str:
    return f" at {difference.where}" if difference.where else ""
