"""What Glassloop and a graph's host say to each other, one JSON object to a line."""

from pathlib import Path
from typing import Any

from pydantic import Field

from ..limits import Limits
from ..log.events import Event
from ..log.plain import Message
from ..runtime.commands import Command, Pace
from ..setup import Record
from ..shape import Blueprint

Schema = dict[str, Any]  # a JSON Schema

FORK = "fork"  # the id of the pause that a fork goes on from
BREAKPOINT = "breakpoint"  # the id of a pause that the graph was compiled with


class Project(Record):
    folder: Path
    graphs: dict[str, str]  # by name: `file:variable` or `module:variable`
    roots: tuple[Path, ...]  # where imports are looked for
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    index: dict[str, Any] | None = None  # of the store
    files: tuple[Path, ...] = ()  # that all this was read from


class Description(Record):
    blueprint: Blueprint
    input: Schema
    context: Schema

    @property
    def chats(self) -> bool:
        return "messages" in self.input.get("properties", {})


class Task(Record):
    """A turn, or the rest of one."""

    thread: str
    checkpoints: Path
    memories: Path
    turn: int
    chats: bool
    input: Any  # unless `messages` are given
    messages: list[Message]  # the history, ending in the question
    context: dict[str, Any]
    answers: dict[str, Any] | None
    retry: bool
    pace: Pace
    limits: Limits
    calls_made: int


class Request(Record):
    """With neither a task nor a command, it asks for the graph's description."""

    id: int
    graph: str = ""
    task: Task | None = None
    command: Command | None = None


class Report(Record):
    """Any number with an event, and then one without."""

    id: int
    event: Event | None = None
    description: Description | None = None
    problem: str = ""
    files: tuple[Path, ...] = ()  # a change to any of these calls for a new host
