"""What the chat page shows: the turns, the one in focus, and its graph."""

import time

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import middleware_for
from glassloop.config.errors import ExplainedError
from glassloop.log.diagram import Diagram
from glassloop.log.inspection import Inspection, moments
from glassloop.log.shape import Blueprint, Shape
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step
from glassloop.web import live, session
from glassloop.web.chat_view import View
from glassloop.web.diagram import revealed_by
from glassloop.web.transcript import Transcript

from .kept_shapes import kept_shape
from .sample_run import SampleRun

_declared: dict[object, tuple[Shape, float]] = {}  # by graph: its shape now, and when we first saw that


class Scene:
    """The script reads it first, and the painting thread from then on. So it keeps what it needs of the session."""

    def __init__(self, view: View) -> None:
        self.view, self.runner, self.chosen_setup = view, session.runner(), session.current().chosen
        since = view.recording_since
        self.source = SampleRun(since) if since else live.LastTurn(self.runner, view.id)
        self.blueprint: Blueprint | ExplainedError | None = None  # of the graph that the next turn would run
        found = self.runner.store.find(view.conversation) if view.conversation else None
        self.watched = found if found and found.origin == "watched" else None
        self._next_graph: object = None
        self._declared_since = 0.0
        self._scrubbed: tuple[object, Turn] | None = None
        if view.node:  # which step a node stands for depends on the graph
            self.load_graph()

    def load_graph(self) -> None:
        """On a cold start this waits for LangGraph, unless a kept shape stands in."""
        if not self.blueprint:
            self.load_real_graph()

    def load_real_graph(self) -> None:
        self._next_graph = _graph_of(setup := session.setup())
        self.blueprint = describe(setup)
        self._declared_since = _since_when(self._next_graph, self._declared())

    def use_kept_shape(self) -> bool:
        """Lets a kept shape stand in for the graph, if LangGraph is still loading. Gives whether one does."""
        chosen = self.chosen_setup
        if self.blueprint or session.workspace().has_loaded or not (shape := kept_shape(chosen)):
            return False
        self._next_graph, self.blueprint = _graph_of(chosen), Blueprint(shape=shape, sources={})
        return True

    @property
    def newest(self) -> Turn | None:
        return self.source.turn

    @property
    def running(self) -> bool:
        return bool(self.newest and self.newest.running)

    @property
    def model_is_writing(self) -> bool:
        replies = self.newest.replies[-1:] if self.newest else []
        return any(reply.text and not reply.ended for reply in replies)

    @property
    def earlier(self) -> dict[int, Transcript]:
        """The turns on show before the newest, by number."""
        view, count = self.view, self.newest.number if self.newest else 0
        numbers, known = range(max(0, count + 1 - view.shown), count), view.ended
        if list(known) != list(numbers):
            if missing := [number for number in numbers if number not in known]:
                turns = self.runner.store.turns(view.id, missing[0], missing[-1])
                known = {turn.number: Transcript(turn) for turn in turns} | known
            view.ended = known = {number: known[number] for number in numbers if number in known}
        return known

    @property
    def chosen(self) -> Turn | None:
        """The turn that the diagram and the steps show, whole."""
        earlier = None if self.view.turn is None else self.earlier.get(self.view.turn)
        return earlier.turn if earlier else self.newest

    @property
    def focus(self) -> Turn | None:
        """That turn, as far as the scrubber has got."""
        turn, moment = self.chosen, self.view.moment
        if not turn or moment is None:
            return turn
        if not self._scrubbed or self._scrubbed[0] != (turn, moment):
            self._scrubbed = (turn, moment), up_to(turn, moment)
        return self._scrubbed[1]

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
            self.view.before = turn.number, *self.runner.store.before(self.view.id, turn.number)
        return Inspection(turn, self.view.before[1], self.view.before[2])

    @property
    def marked(self) -> Turn | None:
        """The focus, unless it is over and the user has since chosen another graph or changed its code."""
        turn = self.focus
        if not (turn and turn.trail.shape.nodes):
            return None
        if self.view.turn is not None or self.view.step or not turn.end or self.view.recording_since:
            return turn
        if self.watched or self._lacks_graph_of(turn):
            return turn
        if not isinstance(self.blueprint, Blueprint) or _graph_of(turn.setup) != self._next_graph:
            return None
        # A factory may build another graph for each run, so a different shape is outdated only if it is older.
        is_current = _outline(turn.trail.built) == _outline(self.blueprint.shape) or turn.end.at > self._declared_since
        return turn if is_current else None

    @property
    def shape(self) -> Shape:
        self.load_graph()
        return self.chosen.trail.shape if self.marked and self.chosen else self._declared()

    @property
    def diagram(self) -> Diagram:
        shape = self.shape  # first, since it loads the graph
        return Diagram(shape, frozenset(self.view.folded ^ revealed_by(self.chosen if self.marked else None)))

    def source_of(self, node: str) -> str:
        self.load_graph()
        ours = not self.focus or _graph_of(self.focus.setup) == self._next_graph or not self.step
        blueprint = self.blueprint if ours or not self.focus else describe(self.focus.setup)
        return blueprint.sources.get(node, "") if isinstance(blueprint, Blueprint) else ""

    def _lacks_graph_of(self, turn: Turn) -> bool:
        """The turn ran a user's graph, and the next will run a built-in one."""
        can = session.workspace().can
        return can(self.chosen_setup).configure and not can(turn.setup).configure

    def _declared(self) -> Shape:
        return self.blueprint.shape if isinstance(self.blueprint, Blueprint) else Shape()


def up_to(turn: Turn, moment: int) -> Turn:
    places = moments(turn) or [1]
    return Turn(turn.number, turn.events[: places[min(moment, len(places) - 1)]])


def describe(setup: AgentSetup) -> Blueprint | ExplainedError:
    try:
        return session.workspace().engine_for(setup).describe(setup)
    except ExplainedError as problem:
        return problem


def _since_when(graph: object, shape: Shape) -> float:
    if graph not in _declared or _declared[graph][0] != shape:
        _declared[graph] = shape, time.time()
    return _declared[graph][1]


def _outline(shape: Shape) -> object:
    """Without the labels, which earlier releases worded differently."""
    return set(shape.nodes), {(edge.source, edge.target) for edge in shape.edges}


def _graph_of(setup: AgentSetup) -> object:
    return setup.graph or (setup.agent, *sorted(middleware_for(setup.agent, setup.middleware)))
