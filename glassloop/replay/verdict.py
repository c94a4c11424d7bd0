"""Whether two turns did the same, and if not, what first differed. It is worked out from their logs alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from glassloop.log import events as e
from glassloop.log.shape import END, START
from glassloop.log.turn import Turn
from glassloop.log.words import arguments, count, ending, shorten

from .acts import Act, acts_of, outputs_of
from .matching import Matcher, usual_matcher
from .matching.difference import Difference
from .matching.ignoring import Ignored
from .recording import Recording

FINISHED = ("answered", "limit")
RECORDING, TODAY = "The recording", "today's code"  # the sides of a replay


@dataclass(frozen=True)
class Side:
    title: str
    conversation: str
    recording: Recording

    @property
    def turn(self) -> Turn:
        return self.recording.turn

    @property
    def finished(self) -> bool:
        """A user's graph that met a limit was cut short, since the limit of that day is not recorded."""
        finishes = ("answered",) if self.turn.setup.graph else FINISHED
        return self.turn.end is not None and self.turn.end.outcome in finishes


@dataclass(frozen=True)
class Verdict:
    kind: Literal["same", "different", "undecided"]
    text: str
    difference: Difference | None = None
    titles: tuple[str, str] = ("", "")  # of the two sides that differ
    ignored: tuple[Ignored, ...] = ()


def verdict_on(sides: Sequence[Side]) -> Verdict:
    """Holds each side against the first."""
    first, *others = sides
    verdicts = [
        against(first, other, usual_matcher(first.turn, other.turn), first.turn.setup.graph == other.turn.setup.graph)
        for other in others
    ]
    return min(verdicts, key=lambda verdict: ["different", "undecided", "same"].index(verdict.kind))


def against(first: Side, other: Side, matcher: Matcher, same_graph: bool = True) -> Verdict:
    """Two different graphs have other nodes, so their routes and their states are not compared."""
    check = _Check(first, other, matcher, same_graph)
    if found := check.first_difference() or check.other_ending() or check.other_output():
        return Verdict("different", *found, (first.title, other.title), tuple(check.ignored))
    if unfinished := next((side for side in (first, other) if not side.finished), None):
        end = unfinished.turn.end
        why = f"did not finish. {ending(end)}" if end else "has not finished yet."
        return Verdict("undecided", f"{unfinished.title} {why}", ignored=tuple(check.ignored))
    return Verdict("same", check.what_is_the_same(), ignored=tuple(check.ignored))


Found = tuple[str, Difference | None]


class _Check:
    def __init__(self, first: Side, other: Side, matcher: Matcher, same_graph: bool) -> None:
        self.first, self.other, self.matcher, self.same_graph = first, other, matcher, same_graph
        self.ignored: dict[Ignored, None] = {}  # a set, in order
        self.expected, self.done = acts_of(first.recording, same_graph), acts_of(other.recording, same_graph)
        self.missing, self.extra = self._unmatched()

    def first_difference(self) -> Found | None:
        """Of what the other side did and the first did not, or the reverse, whichever shows earliest."""
        finished_at = {
            self.other.recording.spots.get(event.step): place
            for place, event in enumerate(self.other.turn.events)
            if isinstance(event, e.StepFinished) and event.status == "done"
        }
        # A route also waits for the steps beside its own, so it is not missed just because that one has finished.
        due = [act for act in self.missing if act.kind != "route"]
        left_out = [(finished_at[spot], act) for act in due if (spot := self._spot(act)) in finished_at]
        place, skipped = min(left_out, key=lambda each: each[0], default=(len(self.other.turn.events), None))
        for act in (act for act in self.extra if act.place < place):
            if replaced := self._replaced_by(act):
                return self._changed(replaced, act)
            if self.first.finished or self._ended_in_first(act):
                return self._only_in(self.other, act, self.first)
        skipped = skipped or (self.missing[0] if self.missing and self.other.finished else None)
        return self._only_in(self.first, skipped, self.other) if skipped else None

    def other_ending(self) -> Found | None:
        end = self.other.turn.end
        if not (end and end.outcome == "diverged"):
            return None
        return f"{self.other.title.replace(TODAY, TODAY.capitalize())} went another way. {end.message}", None

    def other_output(self) -> Found | None:
        if not (self.first.turn.setup.graph and self.first.turn.answered and self.other.turn.answered):
            return None
        outputs = outputs_of(self.first.recording, self.other.recording, self.same_graph)
        if self._note(self.matcher.value(*outputs)):
            return None
        difference = self.matcher.difference_of_values(*outputs)
        channel = difference.where.split(".")[0].split("[")[0]
        steps = [step for step in self.other.turn.steps.values() if not (step.parent or step.caller)]
        writers = [step for step in steps if isinstance(step.writes, dict) and channel in step.writes] or steps
        node = f", which the node {writers[-1].node} wrote last" if writers else ""
        return f"The output differs{_at(difference)}{node}.", difference

    def what_is_the_same(self) -> str:
        sent = self.other.recording.exchanges
        if self.first.turn.setup.graph:
            calls = len(self.other.recording.results)
            parts = [count(len(sent), "request")] * bool(sent) + [count(calls, "tool call")] * bool(calls)
            parts += ["route"] * self.same_graph
            return f"The same {' and '.join(filter(None, [', '.join(parts), 'output']))}."
        if not sent:
            return "No side called the model."
        if any(exchange.rebuilt for exchange in sent):
            return f"The same {count(len(sent), 'request')}, as rebuilt from the messages."
        return f"The same {count(len(sent), 'request')}{'' if self.ignored else ', byte for byte'}."

    def _unmatched(self) -> tuple[list[Act], list[Act]]:
        """Parallel steps act in any order. An act is first looked for in its own step, which is quick."""
        by_step: dict[str | None, list[Act]] = defaultdict(list)
        for act in self.expected:
            by_step[self._spot(act)].append(act)
        spots = self.other.recording.spots
        strays = [act for act in self.done if not self._take(act, by_step[spots.get(act.step)])]
        missing = sorted((act for acts in by_step.values() for act in acts), key=lambda act: act.place)
        extra = [act for act in strays if not self._take(act, missing)]
        cached = tuple(spots[step.id] for step in self.other.turn.steps.values() if step.cached)
        return [act for act in missing if not (act.optional or (self._spot(act) or "").startswith(cached))], extra

    def _take(self, act: Act, candidates: list[Act]) -> bool:
        twin = next((each for each in candidates if self._note(self._match(each, act))), None)
        if twin:
            candidates.remove(twin)
        return bool(twin)

    def _match(self, expected: Act, act: Act) -> list[Ignored] | None:
        if (expected.kind, expected.name) != (act.kind, act.name):
            return None
        if act.kind == "request":
            return self.matcher.request(expected.value, act.value.url, act.value.body)
        if act.kind == "route":
            return [] if expected.value == act.value else None
        return self.matcher.value(expected.value, act.value)

    def _note(self, ignored: list[Ignored] | None) -> bool:
        self.ignored |= dict.fromkeys(ignored or ())
        return ignored is not None

    def _spot(self, expected: Act) -> str | None:
        """Built-in implementations have other steps for the same work, so theirs are not paired."""
        paired = self.same_graph and self.first.turn.setup.graph
        return self.first.recording.spots.get(expected.step, "") if paired else ""

    def _ended_in_first(self, act: Act) -> bool:
        """Whether the first side, though it was cut short, had finished the step in which the other did this."""
        spot, spots = self.other.recording.spots.get(act.step), self.first.recording.spots
        done = {spots[step.id] for step in self.first.turn.steps.values() if step.status == "done"}
        return bool(self.first.turn.setup.graph) and act.kind != "route" and spot in done

    def _replaced_by(self, act: Act) -> Act | None:
        """The act that the first side did in its place."""
        alike = [each for each in self.missing if each.kind == act.kind]
        if act.kind == "route":
            return next((each for each in alike if each.name == act.name), None)
        spot, node = self.other.recording.spots.get(act.step), _node(self.other, act)
        if self.same_graph and self.first.turn.setup.graph:
            alike = [each for each in alike if _node(self.first, each) == node]
        return min(alike, key=lambda each: (self._spot(each) != spot, each.name != act.name), default=None)

    def _changed(self, expected: Act, act: Act) -> Found:
        if act.kind == "route":
            start = "At the start" if act.name.endswith(START) else f"After {act.name}"
            first, other = _in_a_sentence(self.first), _in_a_sentence(self.other)
            return f"{start}, {first} went to {_target(expected)}, and {other} went to {_target(act)}.", None
        node = _node(self.other, act)
        if act.kind == "request":
            difference = self.matcher.difference_of_requests(expected.value, act.value)
            number = self.other.recording.exchanges.index(act.value) + 1
            source = f", from the node {node}," if self.first.turn.setup.graph and node else ""
            return f"Request {number}{source} differs in {difference.where}.", difference
        if expected.name != act.name:
            difference = self.matcher.difference_of_values(expected.name, act.name)
            return f"The node {node} calls another tool.", difference
        difference = self.matcher.difference_of_values(expected.value, act.value)
        what = {"call": f"call to {act.name}", "memory": "write to the store", "question": "question"}[act.kind]
        return f"The {what}, in the node {node}, differs{_at(difference)}.", difference

    def _only_in(self, side: Side, act: Act, without: Side) -> Found:
        if not self.first.turn.setup.graph:
            made = f"made {count(len(self.expected), 'request')}, and {self.other.title} made {len(self.done)}."
            return f"{self.first.title} {made}", None
        who, other = _in_a_sentence(side), _in_a_sentence(without)
        if act.kind == "route":
            return f"After {act.name}, {who} went to {_target(act)}, and {other} did not.", None
        if act.kind == "request":
            deed = "asked the model"
        else:
            verb = {"call": f"called {act.name} with", "memory": "stored", "question": "paused to ask"}[act.kind]
            deed = f"{verb} {shorten(arguments(act.value), 200) or 'no arguments'}"
        return f"In the node {_node(side, act)}, {who} {deed}, and {other} did not.", None


def _node(side: Side, act: Act) -> str:
    return step.node if (step := side.turn.steps.get(act.step)) else ""


def _target(route: Act) -> str:
    return "the end" if route.value == END else str(route.value)


def _at(difference: Difference) -> str:
    return f" at {difference.where}" if difference.where else ""


def _in_a_sentence(side: Side) -> str:
    return side.title.lower() if side.title == RECORDING else side.title
