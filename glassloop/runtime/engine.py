"""An engine builds and drives graphs. The runner knows only this much of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.model_spec import ModelAddress
from glassloop.config.scratch_store import ScratchStore
from glassloop.log.events import Event
from glassloop.log.program_call import ProgramCall
from glassloop.log.shape import Blueprint
from glassloop.log.to_json import State
from glassloop.record.turn_commands import Command, Pace, Standing

from .tool_gate import Gate

if TYPE_CHECKING:
    from glassloop.record.tape import Tape

# States and requests are emitted whole, and the run stores only their differences.
Emit = Callable[[Event], None]


@dataclass(frozen=True)
class Abilities:
    """What an engine can do. Pages ask this, and never what kind of graph they show."""

    hold: bool = True  # a step, at a breakpoint
    edit: bool = True  # calls, messages and channels, while a step is held
    fork: bool = True  # from a step
    fork_inside: bool = True  # from a step inside a subgraph too
    replay: bool = False  # run on recorded replies and results
    configure: bool = False  # take its implementation, model, prompt, tools and middleware from Glassloop
    take_inputs: bool = False  # its graphs have input and context schemas of their own
    repair_history: bool = False  # close open tool calls by itself


BUILT_IN = Abilities(replay=True, configure=True, repair_history=True)


@dataclass(frozen=True)
class RunControls:
    """How to run a turn. Unlike its setup, none of this is recorded."""

    server: ModelAddress = field(default_factory=ModelAddress)
    pace: Pace = field(default_factory=Pace)
    tape: "Tape | None" = None
    program_call: ProgramCall | None = None  # to run a watched turn again. Its log then says so too.
    scratch_store: ScratchStore | None = None  # in place of the long-term store of a user's graph
    streams: bool = True  # a user's graph gets its replies token by token, even from `invoke`
    saves_each_step: bool = True  # of a user's graph, so that a fork can start there
    asks_before_repeats: bool = True  # not in a replay, whose repeats the user allowed when it was recorded


@dataclass(frozen=True)
class Job:
    owner: str
    key: str  # of the conversation
    turn: int
    setup: AgentSetup
    question: str
    controls: RunControls
    gate: Gate
    seed: State = field(default_factory=dict)  # the history, ending in the question
    answers: dict[str, Any] | None = None  # to resume with, by the interrupt's id
    calls_made: int = 0  # model calls that the turn made before a pause
    retry: bool = False  # the question is already in the history
    closes_calls: bool = False  # the seed's messages replace those that the graph has
    standing: Standing = field(default_factory=Standing)


class Driver(Protocol):
    def run(self) -> None:
        """Emits events up to a `TurnPaused` or a `TurnEnded`. An exception fails the turn."""

    def obey(self, command: Command) -> None:
        """Called from other threads, and must not block."""


class Engine(Protocol):
    can: Abilities

    def describe(self, setup: AgentSetup) -> Blueprint:
        """Raises `ExplainedError` if the setup cannot run."""

    def check_input(self, setup: AgentSetup, question: str, has_files: bool = False) -> None:
        """Raises `UsageError` if the graph does not take this."""

    def check_update(self, setup: AgentSetup, node: str, update: Mapping[str, Any]) -> None:
        """Raises `UsageError` if the state that this node runs on cannot take the update."""

    def harmless_tools(self) -> set[str]:
        """The names of those that are known to have no side effects."""

    def driver(self, job: Job, emit: Emit) -> Driver: ...

    def forget(self, key: str, turn: int) -> None:
        """Drops what was kept for resuming the turn."""
