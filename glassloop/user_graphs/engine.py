"""What the engines for a user's graphs have in common, whether the graphs run here or on a server."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.log.decisions import check_channels
from glassloop.log.shape import Blueprint, parent_of
from glassloop.log.turn import Turn
from glassloop.runtime.engine import Abilities, Driver, Emit, Job

from .check_inputs import context_of, input_of, with_configurable_apart
from .protocol import Description, Memory, Project

SHARED_STORE = "This store holds other people's memories too, so it is not shown."


class NoCheckpoint(UsageError):
    """The conversation was imported or watched, so its thread is not here."""


@dataclass(frozen=True)
class Moment:
    """Just before a step of a turn or, with no step, before the turn."""

    turn: Turn
    step: str = ""
    finished: tuple[str, ...] = ()  # the turn's steps that had finished by then


class UserGraphEngine(ABC):
    can = Abilities(take_inputs=True)

    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def description(self, graph: str) -> Description:
        """Raises `UsageError` if the graph cannot be loaded."""

    @abstractmethod
    def driver(self, job: Job, emit: Emit) -> Driver: ...

    @abstractmethod
    def copy_thread(self, key: str, new_key: str, until: Moment) -> None: ...

    @abstractmethod
    def delete_thread(self, key: str) -> None: ...

    @abstractmethod
    def memories(self, graph: str, owner: str) -> Sequence[Memory]:
        """What the graph's store holds for this person."""

    def warm_up(self) -> None:  # noqa: B027
        """Begins what the first turn would have to wait for. None of the user's code runs yet."""

    def project(self) -> tuple[Project, str] | None:
        """The project that the graphs come from, and its Python. None if they run on a server."""
        return None

    def drop_scratch_store(self, name: str) -> None:  # noqa: B027
        """Forgets what turns have written to the `ScratchStore` of this name."""

    def revision(self) -> object:
        """Changes when the graphs' source does."""
        return 0

    def source_files(self) -> list[Path]:
        """Those that the loaded graphs came from."""
        return []

    def make_up_variables(self, values: Mapping[str, str]) -> bool:
        """Gives the graphs those of these environment variables that are not set. False if all of them are."""
        return False

    def fitted(self, recorded: AgentSetup) -> AgentSetup:
        """A setup from elsewhere, for the graphs that are loaded here. A watched graph has a name of its own."""
        graph = names[0] if len(names := self.names()) == 1 else recorded.graph
        context = with_configurable_apart(recorded.context, self.description(graph).context)
        return recorded.model_copy(update={"graph": graph, "context": context})

    def describe(self, setup: AgentSetup) -> Blueprint:
        description = self.description(setup.graph)
        context_of(setup.context, description.context)
        return description.blueprint

    def check_input(self, setup: AgentSetup, question: str, has_files: bool = False) -> None:
        self.describe(setup)
        description = self.description(setup.graph)
        if input_of(question, description) is not None and has_files:
            if description.chats:
                raise UsageError("Files cannot go with other inputs. Reset Inputs, or send the message without files.")
            raise UsageError("Files go with a chat message, and this input is not one. Send it without them.")

    def check_update(self, setup: AgentSetup, node: str, update: Mapping[str, Any]) -> None:
        """The channels of a graph that a tool runs are not known yet. There the step is held instead."""
        if known := self.description(setup.graph).channels.get(parent_of(node)):
            check_channels(update, known)

    def harmless_tools(self) -> set[str]:
        """Nothing is known of what a user's tools do."""
        return set()

    def forget(self, key: str, turn: int) -> None:  # noqa: B027
        """The thread outlives its turns."""

    def check_name(self, graph: str) -> None:
        if graph not in (names := self.names()):
            cure = f"Choose one of: {', '.join(names)}." if names else "Start Glassloop with --graph to run it."
            raise UsageError(f"The graph {graph!r} is not loaded. {cure}")


def begins(job: Job) -> bool:
    """Any thread that is found then is left from a namesake in another database."""
    return job.turn == 0 and job.answers is None
