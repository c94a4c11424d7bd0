"""Pairs the actions of two turns, and finds the earliest that has no twin."""

from collections import defaultdict
from collections.abc import Sequence

from glassloop.log import events as e
from glassloop.log.captions import ending
from glassloop.log.outside_calls import Start
from glassloop.log.turn import Turn
from glassloop.replay.matching import Matcher, usual_matcher
from glassloop.replay.matching.ignoring import Ignored
from glassloop.replay.outside_calls import comparable, describe, only_passes_on
from glassloop.replay.recorded_turn import StepPaths

from .actions import CheckedAction, actions_of, outputs_of, writes_of
from .describe_differences import WordedDifference, Wording
from .node_changes import NodeChanges
from .order import Twins, first_swap
from .routes import routes_of
from .verdict import TODAY, Side, Verdict


def verdict_on(sides: Sequence[Side]) -> Verdict:
    """Holds each side against the first."""
    first, *others = sides
    verdicts = []
    for other in others:
        same_graph = first.turn.setup.graph == other.turn.setup.graph
        verdicts.append(against(first, other, usual_matcher(first.recorded, other.turn), same_graph))
    return min(verdicts, key=lambda verdict: ["different", "undecided", "same"].index(verdict.kind))


def against(first: Side, other: Side, matcher: Matcher, same_graph: bool = True) -> Verdict:
    """Two different graphs have other nodes, so their routes and their states are not compared."""
    pairing = _Pairing(first, other, matcher, same_graph)
    checks = pairing.other_action, pairing.other_order, pairing.other_ending, pairing.other_writes, pairing.other_output
    found = next(filter(None, (check() for check in checks)), None)
    ignored = tuple(pairing.ignored)
    notes = (*pairing.nodes.notes, *(f"Ignored {each}." for each in pairing.ignored_requests))
    if found:
        return Verdict("different", found.text, found.difference, (first.title, other.title), ignored, notes)
    if unfinished := next((side for side in (first, other) if not side.finished), None):
        end = unfinished.turn.end
        why = f"did not finish. {ending(end)}" if end else "has not finished yet."
        return Verdict("undecided", f"{unfinished.title} {why}", ignored=ignored, notes=notes)
    text = pairing.wording.the_same(pairing.outside_calls, same_graph, bool(ignored))
    return Verdict("same", text, ignored=ignored, notes=notes)


class _Pairing:
    def __init__(self, first: Side, other: Side, matcher: Matcher, same_graph: bool) -> None:
        self.first, self.other, self.matcher, self.same_graph = first, other, matcher, same_graph
        self.wording = Wording(first, other, matcher)
        self.ignored: dict[Ignored, None] = {}  # this and the next are sets, in order
        self.ignored_requests: dict[str, None] = {}
        self._twins: list[Twins] = []
        self._pairs_steps = same_graph and first.recorded.rules.follows_steps
        self.nodes = NodeChanges(first.turn if self._pairs_steps else other.turn, other.turn)
        self._paths_then = StepPaths(first.turn.events, self.nodes.name_today)
        self._paths_now = other.recorded.paths
        self._unfinished_now = _failed_or_paused(other.turn)
        self._unfinished_then = {self._paths_then[step]: end for step, end in _failed_or_paused(first.turn).items()}
        expected, done = (actions_of(side.recorded, self._is_compared) for side in (first, other))
        self.outside_calls = [action for action in done if action.kind == "outside"]
        if self._pairs_steps and not self.nodes.only_shifted:
            expected += routes_of(first.turn, rename=self.nodes.name_today)
            done += routes_of(other.turn, without=self.nodes.added)
        self._missing, self._extra = self._unmatched(_in_order(expected), _in_order(done))

    def other_action(self) -> WordedDifference | None:
        """Of what the other side did and the first did not, or the reverse, whichever shows earliest."""
        finished_at = {
            self._paths_now.get(event.step): place
            for place, event in enumerate(self.other.turn.events)
            if isinstance(event, e.StepFinished) and (event.status == "done" or self._ends_as_it_did(event.step))
        }
        needed = [action for action in self._missing if not action.optional]
        # A route also waits for the steps beside its own, so it is not missed just because that one has finished.
        due = [(self._missed_at(action, finished_at), action) for action in needed if action.kind != "route"]
        place, skipped = min((each for each in due if each[0]), key=lambda each: each[0], default=(None, None))
        for action in (action for action in self._extra if place is None or action.place <= place):
            if action.kind == "result" and action.place == place:  # the call that it left out explains its result
                break
            if replaced := self._replaced_by(action):
                return self.wording.changed(replaced, action)
            if action.kind != "result" and (self.first.finished or self._ended_in_first(action)):
                return self.wording.only_in(self.other, action)
        skipped = skipped or (needed[0] if needed and self.other.finished else None)
        return self.wording.only_in(self.first, skipped) if skipped else None

    def other_order(self) -> WordedDifference | None:
        return self.wording.swapped(*swap) if (swap := first_swap(self._twins)) else None

    def other_writes(self) -> WordedDifference | None:
        """Where no output shows what the steps wrote: the turn did not finish, or its program then set the state."""
        first = self.first
        if not self._pairs_steps or (first.turn.answered and not first.recorded.was_edited_by_its_program):
            return None
        then = dict(writes_of(first.turn, self._paths_then))
        for path, (step, writes) in writes_of(self.other.turn, self._paths_now):
            if path in then and not self._note(self.matcher.value(then[path][1], writes)):
                return self.wording.other_writes(step.node, then[path][1], writes)
        return None

    def other_ending(self) -> WordedDifference | None:
        end = self.other.turn.end
        if not (end and end.outcome == "diverged"):
            return None
        return WordedDifference(
            f"{self.other.title.replace(TODAY, TODAY.capitalize())} went another way. {end.message}"
        )

    def other_output(self) -> WordedDifference | None:
        if not (self.first.recorded.rules.follows_steps and self.first.turn.answered and self.other.turn.answered):
            return None
        outputs = outputs_of(self.first.recorded, self.other.recorded, self.same_graph)
        return None if self._note(self.matcher.value(*outputs)) else self.wording.other_output(*outputs)

    def _is_compared(self, start: Start) -> bool:
        if self.matcher.ignores(start):
            self.ignored_requests[describe(start)] = None
            return False
        return type(start) in self.first.recorded.outside_kinds and not only_passes_on(start)

    def _unmatched(
        self, expected: list[CheckedAction], done: list[CheckedAction]
    ) -> tuple[list[CheckedAction], list[CheckedAction]]:
        """What is missing and what is extra. Parallel steps act in any order, but the same step is tried first."""
        by_step: dict[str | None, list[CheckedAction]] = defaultdict(list)
        for action in sorted(expected, key=lambda action: action.optional):
            by_step[self._path(action)].append(action)
        strays = [action for action in done if not self._take(action, by_step[self._paths_now.get(action.step)])]
        missing = sorted((each for step in by_step.values() for each in step), key=lambda a: (a.optional, a.place))
        extra = [action for action in strays if not self._take(action, missing)]
        cached = tuple(self._paths_now[step.id] for step in self.other.turn.steps.values() if step.cached)
        return _in_order([action for action in missing if not self._path(action).startswith(cached)]), extra

    def _take(self, action: CheckedAction, candidates: list[CheckedAction]) -> bool:
        twin = next((each for each in candidates if self._note(self._match(each, action))), None)
        if twin:
            candidates.remove(twin)
            self._twins.append((twin, action))
        return bool(twin)

    def _match(self, expected: CheckedAction, action: CheckedAction) -> list[Ignored] | None:
        if (expected.kind, expected.name) != (action.kind, action.name):
            return None
        if action.kind == "request":
            return self.matcher.request(expected.value, action.value.url, action.value.body)
        if action.kind == "outside":
            return self.matcher.value(comparable(expected.value), comparable(action.value))
        if action.kind == "route":
            return [] if expected.value == action.value else None
        return self.matcher.value(expected.value, action.value)

    def _note(self, ignored: list[Ignored] | None) -> bool:
        self.ignored |= dict.fromkeys(ignored or ())
        return ignored is not None

    def _path(self, expected: CheckedAction) -> str:
        """Built-in implementations have other steps for the same work, so theirs are not paired."""
        return self._paths_then.get(expected.step, "") if self._pairs_steps else ""

    def _missed_at(self, expected: CheckedAction, finished_at: dict[str | None, int]) -> int:
        """The place at which the other side ended the tool call or the step that had done this. 0 if it did not."""
        calls = self.other.recorded.tool_calls if expected.tool and expected.kind != "result" else []
        ends = [call.ended for call in calls if call.call == expected.tool and call.message]
        return ends[-1] if ends else finished_at.get(self._path(expected), 0)

    def _ended_in_first(self, action: CheckedAction) -> bool:
        """Whether the first side, though it was cut short, had finished the step in which the other did this."""
        done = {self._paths_then[step.id] for step in self.first.turn.steps.values() if step.status == "done"}
        follows_steps = self.first.recorded.rules.follows_steps
        ended = self._paths_now.get(action.step) in done or self._ends_as_it_did(action.step)
        return follows_steps and action.kind != "route" and ended

    def _ends_as_it_did(self, step: str) -> bool:
        """Whether this step of the other side failed with the error that it had on the first, or both wait there."""
        then, now = self._unfinished_then.get(self._paths_now.get(step, "")), self._unfinished_now.get(step)
        return bool(then and now) and self.matcher.value(then, now) is not None

    def _replaced_by(self, action: CheckedAction) -> CheckedAction | None:
        """What the first side did in its place."""
        alike = [each for each in self._missing if each.kind == action.kind]
        if action.kind in ("route", "result", "outside"):
            alike = [each for each in alike if each.name == action.name]
        if self._pairs_steps and action.kind != "route":
            node = self.other.node_of(action.step)
            alike = [each for each in alike if self.nodes.name_today(self.first.node_of(each.step)) == node]

        def distance(each: CheckedAction) -> tuple[bool, ...]:
            other_step = action.kind != "route" and self._path(each) != self._paths_now.get(action.step)
            elsewhere = action.kind == "outside" and describe(each.value) != describe(action.value)
            return other_step, each.tool != action.tool, each.name != action.name, elsewhere

        return min(alike, key=distance, default=None)


def _failed_or_paused(turn: Turn) -> dict[str, str]:
    """By the step's id: its error, or that it waits."""
    ends = {
        event.step: event for event in turn.events if isinstance(event, e.StepFinished) and event.step in turn.steps
    }
    return {step: end.error or end.status for step, end in ends.items() if end.status != "done"}


def _in_order(actions: list[CheckedAction]) -> list[CheckedAction]:
    return sorted(actions, key=lambda action: action.place)
