"""What Glassloop and a graph's worker say to each other, one JSON object to a line."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from glassloop.config.frozen import Frozen
from glassloop.config.limits import Limits
from glassloop.config.scratch_store import ScratchStore
from glassloop.log import outside_calls
from glassloop.log.events import Event, MemoryUsed, ModelStarted, ToolStarted
from glassloop.log.program_call import ProgramCall
from glassloop.log.shape import Blueprint
from glassloop.log.to_json import Message
from glassloop.record.turn_commands import Command, Pace, Standing

Schema = dict[str, Any]  # a JSON Schema
Whose = str | tuple[str, ...]  # a conversation's key for its checkpoints, or the root namespace of some memories
StorageMethod = Literal["mark_starts", "has_started", "put", "put_writes", "find", "get", "under"]
TapeMethod = Literal["reply_to", "result_of", "memories_for", "outcome_of"]
CallStarted = Annotated[ModelStarted | ToolStarted | MemoryUsed | outside_calls.Start, Field(discriminator="kind")]

MOST_MEMORIES = 5_000  # The page reads no more than this.
REDUCED = "x-reduced"  # in a field's schema: a reducer gets the value, and may take more than the channel's own type
DEFAULT_SERIALIZER = "default/"  # before a value's type: LangGraph's default serializer wrote it, whatever the graph's


class Project(Frozen):
    folder: Path
    graphs: dict[str, str]  # by name: `file:variable` or `module:variable`
    roots: tuple[Path, ...]  # where imports are looked for
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    index: dict[str, Any] | None = None  # of the store
    pickles: bool = True  # what LangGraph's serializer refuses, as an Agent Server does
    files: tuple[Path, ...] = ()  # the files that all this was read from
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
    streams: bool = True  # this and the next are as in `RunControls`
    saves_each_step: bool = True
    program_call: ProgramCall | None = None
    scratch_store: ScratchStore | None = None


class Memory(Frozen):
    """An item of a graph's store."""

    namespace: tuple[str, ...]
    key: str
    value: Any


# From Glassloop to the worker. A request has an `id`, and gets any number of event reports and then one final report.


class DescribeGraph(Frozen):
    kind: Literal["describe_graph"] = "describe_graph"
    id: int
    graph: str


class RunTask(Frozen):
    kind: Literal["run_task"] = "run_task"
    id: int
    graph: str
    task: Task


class BrowseStore(Frozen):
    """Asks for the items of a graph's store."""

    kind: Literal["browse_store"] = "browse_store"
    id: int
    graph: str
    root: tuple[str, ...]
    own_store_too: bool  # a store that the graph was compiled with is not divided among people


class DropScratchStore(Frozen):
    """Frees what was written to it. It gets no report."""

    kind: Literal["drop_scratch_store"] = "drop_scratch_store"
    name: str


class SteerTask(Frozen):
    """A command for the `RunTask` with this id."""

    kind: Literal["steer_task"] = "steer_task"
    id: int
    command: Command


class CallReturned(Frozen):
    """The answer to the `StorageCall` or the `TapeCall` with this number."""

    kind: Literal["call_returned"] = "call_returned"
    number: int
    result: Any


class CallFailed(Frozen):
    kind: Literal["call_failed"] = "call_failed"
    number: int
    problem: str


class CallRefused(Frozen):
    """The turn that asked its tape is over. Glassloop knows why, and records the ending."""

    kind: Literal["call_refused"] = "call_refused"
    number: int


Request = DescribeGraph | RunTask | BrowseStore
CallAnswer = CallReturned | CallFailed | CallRefused
ToWorker = Request | SteerTask | DropScratchStore | CallAnswer


# From the worker to Glassloop


class EventReport(Frozen):
    kind: Literal["event_report"] = "event_report"
    id: int
    event: Event


class TapeCall(Frozen):
    """Calls a method of the tape of the `RunTask` with this id."""

    kind: Literal["tape_call"] = "tape_call"
    id: int
    number: int
    method: TapeMethod
    started: CallStarted
    more_arguments: tuple[str, ...]


class StorageCall(Frozen):
    """Calls a method of `GraphCheckpoints` or of `GraphMemories`."""

    kind: Literal["storage_call"] = "storage_call"
    number: int
    whose: Whose
    method: StorageMethod
    arguments: tuple[Any, ...]


class FilesRead(Frozen):
    """Files that the graphs came from. A change to any of them calls for a new worker."""

    kind: Literal["files_read"] = "files_read"
    files: tuple[Path, ...]


class CannotStart(Frozen):
    """The worker's last message, if its Python is too old or lacks LangGraph."""

    kind: Literal["cannot_start"] = "cannot_start"
    problem: str


class GraphDescribed(Frozen):
    kind: Literal["graph_described"] = "graph_described"
    id: int
    description: Description


class TaskDone(Frozen):
    kind: Literal["task_done"] = "task_done"
    id: int


class StoreBrowsed(Frozen):
    kind: Literal["store_browsed"] = "store_browsed"
    id: int
    memories: tuple[Memory, ...] | None  # None if the graph has a store of its own, which is not to be shown


class RequestFailed(Frozen):
    kind: Literal["request_failed"] = "request_failed"
    id: int
    problem: str


FinalReport = GraphDescribed | TaskDone | StoreBrowsed | RequestFailed
Report = EventReport | TapeCall | FinalReport
FromWorker = Report | StorageCall | FilesRead | CannotStart


@cache
def reader_in_worker() -> TypeAdapter[ToWorker]:
    return TypeAdapter(Annotated[ToWorker, Field(discriminator="kind")])


@cache
def reader_in_glassloop() -> TypeAdapter[FromWorker]:
    return TypeAdapter(Annotated[FromWorker, Field(discriminator="kind")])
