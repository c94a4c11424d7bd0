"""An engine builds and drives graphs. The runner knows only this much of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.model_spec import ModelAddress
from glassloop.log.events import Event
from glassloop.log.shape import Blueprint
from glassloop.log.to_json import State
from glassloop.record.commands import Command, Pace

if TYPE_CHECKING:
    from glassloop.record.run_context import Tape

# States and requests are emitted whole, and the run stores only their differences.
Emit = Callable[[Event], None]


@dataclass(frozen=True)
class RunControls:
    """How to run a turn. Unlike its setup, none of this is recorded."""

    server: ModelAddress = field(default_factory=ModelAddress)
    pace: Pace = field(default_factory=Pace)
    tape: "Tape | None" = None


@dataclass(frozen=True)
class Job:
    owner: str
    key: str  # of the conversation
    turn: int
    setup: AgentSetup
    question: str
    controls: RunControls
    seed: State = field(default_factory=dict)  # the history, ending in the question
    answers: dict[str, Any] | None = None  # to resume with, by the interrupt's id
    calls_made: int = 0  # to the model, before a pause
    retry: bool = False  # the question is already in the history


class Driver(Protocol):
    def run(self) -> None:
        """Emits events up to a `TurnPaused` or a `TurnEnded`. An exception fails the turn."""

    def obey(self, command: Command) -> None:
        """Called from other threads, and must not block."""


class Engine(Protocol):
    def describe(self, setup: AgentSetup) -> Blueprint:
        """Raises `ExplainedError` if the setup cannot run."""

    def check_answers(self, setup: AgentSetup, interrupts: dict[str, Any], answers: dict[str, Any]) -> None:
        """Raises `UsageError`, since an invalid answer would stick to the thread."""

    def driver(self, job: Job, emit: Emit) -> Driver: ...

    def forget(self, key: str, turn: int) -> None:
        """Drops what was kept for resuming the turn."""
