"""What Glassloop and a graph's worker say to each other, one JSON object to a line."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from glassloop.config.frozen import Frozen
from glassloop.config.limits import Limits
from glassloop.log.events import Event
from glassloop.log.shape import Blueprint
from glassloop.log.to_json import Message
from glassloop.record.commands import Command, Pace, Standing

Schema = dict[str, Any]  # a JSON Schema
Whose = str | tuple[str, ...]  # a conversation's key for its checkpoints, or the root namespace of some memories
Method = Literal[
    "mark_starts", "has_started", "put", "put_writes", "find", "get", "under", "reply_to", "result_of", "memories_for"
]

MOST_MEMORIES = 5_000  # that are read for the page
DEFAULT_SERIALIZER = "default/"  # before a value's type: LangGraph's default serializer wrote it, whatever the graph's


class Project(Frozen):
    folder: Path
    graphs: dict[str, str]  # by name: `file:variable` or `module:variable`
    roots: tuple[Path, ...]  # where imports are looked for
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    index: dict[str, Any] | None = None  # of the store
    files: tuple[Path, ...] = ()  # that all this was read from
    notices: tuple[str, ...] = ()  # of settings that are not applied


class Description(Frozen):
    blueprint: Blueprint
    input: Schema
    context: Schema
    channels: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # by a subgraph's node, or "" for the graph

    @property
    def chats(self) -> bool:
        return "messages" in self.input.get("properties", {})


class TapeTraits(Frozen):
    """What the worker must know of a tape without asking."""

    strict: bool
    offline: bool
    has_http_requests: bool


class Task(Frozen):
    """A turn, or the rest of one."""

    graph: str
    notices: tuple[str, ...]
    thread: str
    key: str  # of the conversation
    memories: tuple[str, ...]  # the start of their namespaces
    turn: int
    chats: bool
    input: Any  # unless `messages` are given
    messages: list[Message]  # the history, ending in the question
    context: dict[str, Any]
    configurable: dict[str, Any]  # besides the context
    answers: dict[str, Any] | None
    retry: bool
    closes_calls: bool
    pace: Pace
    standing: Standing
    limits: Limits
    calls_made: int
    tape: TapeTraits | None = None


class Memory(Frozen):
    """An item of a graph's store."""

    namespace: tuple[str, ...]
    key: str
    value: Any


class Browse(Frozen):
    """Asks for the items of a graph's store."""

    root: tuple[str, ...]
    own_store_too: bool  # a store that the graph was compiled with is not divided among people


class StorageCall(Frozen):
    """From the worker: a method of `GraphCheckpoints`, of `GraphMemories`, or of a turn's tape."""

    number: int
    whose: Whose
    method: Method
    arguments: tuple[Any, ...]


class StorageReply(Frozen):
    number: int
    result: Any = None
    problem: str = ""


class WorkerRequest(Frozen):
    """With only a graph, it asks for the graph's description."""

    id: int
    graph: str = ""
    task: Task | None = None
    command: Command | None = None
    browse: Browse | None = None
    reply: StorageReply | None = None


class Report(Frozen):
    """Any number with an event, and then one without."""

    id: int
    event: Event | None = None
    description: Description | None = None
    memories: tuple[Memory, ...] | None = None
    call: StorageCall | None = None  # only one for a tape belongs to a request
    problem: str = ""
    files: tuple[Path, ...] = ()  # a change to any of these calls for a new worker
