"""Holds steps before they run: at a breakpoint, in slow motion, or to ask before a tool runs a second time.

It also makes the user's edits. A graph that goes on from a checkpoint has the old values again, so every edit of the
turn is checked for before every step.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from glassloop.config.errors import UsageError
from glassloop.log import events as e
from glassloop.log.repeats import MOST_SHOWN, is_repeat, most_relevant
from glassloop.log.to_json import jsonable

from . import apply_edits, edit_channels
from .adapter.local_graph import loop_of
from .graph_spans import GraphSpan, StepSpan, graphs_around
from .run_context import RunContext
from .turn_commands import Command, Pace, Release, Standing, Stop

SLOW_MOTION = 1.2  # seconds before each step

Repeats = dict[str, list[e.EarlierCall]]  # by the id of a call or of a step: the earlier calls that it would repeat


@dataclass
class Update:
    """Edits of channels, which are made once in each run of the graph that reaches the step."""

    step: str
    edits: list[e.Edit]
    made_in: GraphSpan | None = None


class Breakpoints:
    def __init__(self, run_context: RunContext, pace: Pace) -> None:
        self.run_context, self.pace = run_context, pace
        self.earlier_calls: tuple[e.EarlierCall, ...] = ()  # calls that must not be repeated unasked
        self._allowed: set[str] = set()  # the calls and steps that may run all the same
        self._asks_again: set[str] = set()
        self._resumed: set[str] = set()
        self._edits: list[e.Edit] = []  # of calls and messages
        self._updates: list[Update] = []
        self._held: dict[str, StepSpan] = {}
        # A run holds its own lock while it sends a command, so no event may be emitted under `_changed`.
        self._changed = threading.Condition()
        self._editing = threading.Lock()  # parallel steps share the messages that they edit

    def uphold(self, standing: Standing) -> None:
        """Takes the decisions that were made before this run began."""
        for decision in standing.edits:
            self._remember(decision)
        self.earlier_calls, self._allowed = standing.earlier_calls, set(standing.allowed)
        self._asks_again, self._resumed = set(standing.asks_again), set(standing.resumed)

    @property
    def are_set(self) -> bool:
        """If not, `pass_through` would do nothing, and an async step need not leave its event loop to call it."""
        return bool(self._edits or self._updates or self._asks_again or self.earlier_calls or self.pace != Pace())

    def pass_through(self, step: StepSpan) -> None:
        with self._editing:
            refusal = self._edit_again(step)
        repeats = self._repeats_in(step)
        at_breakpoint = self.pace.speed == "step" or step.node in self.pace.breakpoints
        if refusal or repeats or (at_breakpoint and step.step not in self._resumed):
            self._hold(step, repeats, refusal)
        elif self.pace.speed == "slow":
            self.run_context.emit(e.Held(step=step.step, briefly=True))
            self.run_context.sleep(SLOW_MOTION)
            self.run_context.emit(e.Released(step=step.step))
        for update in self._updates_at(step):
            edit_channels.read_again(step, [edit.target for edit in update.edits])

    def obey(self, command: Command) -> None:
        match command:
            case Stop():
                self.run_context.halted.set()
            case Pace():
                self.pace = command
            case Release():
                self._release(command)
        with self._changed:
            self._changed.notify_all()

    def _hold(self, step: StepSpan, repeats: Repeats, refusal: str) -> None:
        step.report_input()
        self._held[step.step] = step
        earlier = [call for calls in repeats.values() for call in calls]
        self.run_context.emit(e.Held(step=step.step, calls=tuple(repeats), earlier=tuple(earlier)))
        if refusal:
            self.run_context.emit(e.EditRefused(reason=refusal))
        with self._changed:
            self._changed.wait_for(lambda: step.step not in self._held or self.run_context.halted.is_set())
        self._allowed.update(repeats)
        self.run_context.emit(e.Released(step=step.step))

    def _repeats_in(self, step: StepSpan) -> Repeats:
        """Among the calls that the step may run, or by the step itself if it makes calls of its own."""
        repeats: Repeats = {}
        for call in apply_edits.open_calls(step.input) if self.earlier_calls else ():
            call_id, name, args = str(call["id"]), call["name"], jsonable(call["args"])
            repeated = (earlier for earlier in self.earlier_calls if is_repeat(earlier, call_id, name, args))
            repeats[call_id] = most_relevant(repeated, name, args)
        repeats[step.step] = [call for call in self.earlier_calls if call.step in (step.step, step.node)][:MOST_SHOWN]
        return {key: earlier for key, earlier in repeats.items() if earlier and key not in self._allowed}

    def _release(self, command: Release) -> None:
        decision, held = command.decision, list(self._held.values())
        if not held:
            return
        wanted = [edit for edit in decision.edits if edit.part != "channel"]
        first = self._held.get(decision.steps[0], held[0]) if decision.steps else held[0]
        try:
            parts = _parts_around(held) if wanted else []
            for edit in wanted:
                apply_edits.check(edit, parts)
            self._update(first.graph, [edit for edit in decision.edits if edit.part == "channel"])
        except UsageError as refusal:
            self.run_context.record(e.EditRefused(reason=str(refusal), withdrawn=True))
            return
        self._edit(wanted, held)
        self._remember(decision, first.graph)
        self.pace = Pace() if command.to_the_end else self.pace
        for step in decision.steps:
            self._held.pop(step, None)

    def _remember(self, decision: e.Continued, made_in: GraphSpan | None = None) -> None:
        self._edits += [edit for edit in decision.edits if edit.part != "channel"]
        if decision.steps and (of_channels := [edit for edit in decision.edits if edit.part == "channel"]):
            self._updates.append(Update(decision.steps[0], of_channels, made_in))

    def _edit_again(self, step: StepSpan) -> str:
        """Gives the reason if an edit cannot be made. The step must then not run as if there had been none."""
        loop = loop_of(step.graph)
        if loop and step.step in self._asks_again:
            self._asks_again.discard(step.step)
            loop.forget_answers(step.step)
        self._edit(self._edits, [step])
        for update in self._updates_at(step):
            # A graph that saves only when it exits has saved the edited values.
            if loop and update.made_in is not step.graph and not loop.saves_only_on_exit:
                try:
                    self._update(step.graph, update.edits)
                except UsageError as refusal:
                    self._updates.remove(update)
                    return str(refusal)
                update.made_in = step.graph
        return ""

    def _updates_at(self, step: StepSpan) -> list[Update]:
        """Those made before this step, or before one beside it."""
        loop = loop_of(step.graph)
        return [update for update in self._updates if loop and loop.has_task(update.step)]

    def _update(self, graph: GraphSpan, wanted: Sequence[e.Edit]) -> None:
        if wanted:
            edit_channels.update(graph, wanted)
            self._report(wanted)

    def _edit(self, wanted: Sequence[e.Edit], steps: Sequence[StepSpan]) -> None:
        parts = _parts_around(steps) if wanted else []
        if made := apply_edits.make_all(wanted, parts):
            self._report(made)
            for graph in _graphs_around(steps):
                if loop := loop_of(graph):
                    loop.save_whole("messages")
                    graph.report_state()

    def _report(self, made: Sequence[e.Edit]) -> None:
        for edit in made:
            self.run_context.record(e.Edited(target=edit.target, value=edit.value, part=edit.part))


def _graphs_around(steps: Sequence[StepSpan]) -> list[GraphSpan]:
    """A subgraph shares its messages with the graph around it, so an edit shows in both."""
    return list(dict.fromkeys([*(step.graph for step in steps), graphs_around(steps[0])[-1]]))


def _parts_around(steps: Sequence[StepSpan]) -> list[apply_edits.Part]:
    inputs, states = [step.input for step in steps], [graph.state for graph in _graphs_around(steps)]
    return list(apply_edits.parts_in([inputs, states]))
