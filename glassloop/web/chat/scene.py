"""Gathers what one run of the chat page shows: the turns, the one in focus, and its graph."""

from dataclasses import dataclass
from functools import cached_property

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.log.inspection import Inspection, moments
from glassloop.log.parts import Step
from glassloop.log.shape import Blueprint, Shape
from glassloop.log.turn import Turn
from glassloop.runtime.feed import Feed
from glassloop.web import session, transcript

from . import sample_run
from .view import View


@dataclass
class Scene:
    view: View
    feed: Feed | None  # of the newest turn

    @property
    def newest(self) -> Turn | None:
        return self.feed.turn if self.feed else None

    @property
    def running(self) -> bool:
        return bool(self.feed and self.feed.turn.running)

    @cached_property
    def earlier(self) -> list[tuple[Turn, str]]:
        """The turns on show before the newest, each with its HTML."""
        view, count = self.view, self.newest.number if self.newest else 0
        numbers = range(max(0, count + 1 - view.shown), count)
        if missing := [number for number in numbers if number not in view.ended]:
            for turn in session.runner().store.turns(view.conversation, missing[0], missing[-1]):
                view.ended[turn.number] = turn, transcript.whole(turn)
        view.ended = {number: view.ended[number] for number in numbers if number in view.ended}
        return list(view.ended.values())

    @cached_property
    def chosen(self) -> Turn | None:
        """The turn that the diagram and the steps show, whole."""
        return next((turn for turn, _ in self.earlier if turn.number == self.view.turn), self.newest)

    @cached_property
    def focus(self) -> Turn | None:
        """That turn, as far as the scrubber has got."""
        if not self.chosen or self.view.moment is None:
            return self.chosen
        places = moments(self.chosen) or [1]
        return Turn(self.chosen.number, self.chosen.events[: places[min(self.view.moment, len(places) - 1)]])

    @property
    def step(self) -> Step | None:
        steps = (
            list(self.focus.steps.values())
            if self.focus and (self.view.step or (self.view.node and self.marked))
            else []
        )
        return next((s for s in reversed(steps) if s.id == self.view.step or s.node == self.view.node), None)

    @property
    def inspection(self) -> Inspection | None:
        if not (turn := self.focus):
            return None
        if not self.view.before or self.view.before[0] != turn.number:
            self.view.before = turn.number, *session.runner().store.before(self.view.conversation, turn.number)
        return Inspection(turn, self.view.before[1], self.view.before[2])

    @cached_property
    def blueprint(self) -> Blueprint | ExplainedError:
        """Of the graph that the next turn would run."""
        return describe(session.setup())

    @property
    def marked(self) -> Turn | None:
        """The focus, unless it is over and the user has since chosen another graph."""
        turn = self.focus
        if not (turn and turn.trail.shape.nodes):
            return None
        if self.view.turn is not None or not turn.end or self.view.recording_since:
            return turn
        same = isinstance(self.blueprint, Blueprint) and _graph_of(turn.setup) == _graph_of(session.setup())
        return turn if same and set(self._declared().edges) <= set(turn.trail.shape.edges) else None

    @property
    def shape(self) -> Shape:
        return self.chosen.trail.shape if self.marked and self.chosen else self._declared()

    def source_of(self, node: str) -> str:
        ours = not self.focus or _graph_of(self.focus.setup) == _graph_of(session.setup()) or not self.step
        blueprint = self.blueprint if ours or not self.focus else describe(self.focus.setup)
        return blueprint.sources.get(node, "") if isinstance(blueprint, Blueprint) else ""

    def _declared(self) -> Shape:
        return self.blueprint.shape if isinstance(self.blueprint, Blueprint) else Shape()


def scene_of(view: View) -> Scene:
    if view.recording_since:
        return Scene(view, sample_run.play(view.recording_since))
    return Scene(view, session.runner().follow(view.conversation) if view.conversation else None)


def describe(setup: AgentSetup) -> Blueprint | ExplainedError:
    try:
        return session.workspace().engine_for(setup).describe(setup)
    except ExplainedError as problem:
        return problem


def _graph_of(setup: AgentSetup) -> object:
    return setup.graph or (setup.agent, sorted(setup.middleware))
