"""An engine builds and drives graphs. The runner knows only this much of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from ..log.events import Event
from ..log.plain import State
from ..models.spec import Server
from ..setup import Setup
from ..shape import Blueprint
from .commands import Command, Pace

if TYPE_CHECKING:
    from ..scope import Tape

# States and requests are emitted whole, and the run stores only their differences.
Emit = Callable[[Event], None]


@dataclass(frozen=True)
class Options:
    """How to run a turn. Unlike its setup, none of this is recorded."""

    server: Server = field(default_factory=Server)
    pace: Pace = field(default_factory=Pace)
    tape: "Tape | None" = None


@dataclass(frozen=True)
class Job:
    owner: str
    key: str  # of the conversation
    turn: int
    setup: Setup
    question: str
    options: Options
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
    def describe(self, setup: Setup) -> Blueprint:
        """Raises `Problem` if the setup cannot run."""

    def check_answers(self, setup: Setup, interrupts: dict[str, Any], answers: dict[str, Any]) -> None:
        """Raises `UsageProblem`, since an invalid answer would stick to the thread."""

    def driver(self, job: Job, emit: Emit) -> Driver: ...

    def forget(self, key: str, turn: int) -> None:
        """Drops what was kept for resuming the turn."""
