"""The tools that ran in a conversation, and what each was seen to do, so that a user can choose which a test runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from glassloop.log import events as e
from glassloop.log.turn import Turn

Deed = e.SideEffect | Literal["graph", "model", "service", "retrieval", "store"]

DEEDS: dict[Deed, str] = {
    "graph": "runs a sub-agent",
    "model": "calls a model",
    "service": "calls a service",
    "retrieval": "searches documents",
    "store": "uses the store",
    "connection": "makes a connection that is not recorded",
    "file": "writes a file",
    "process": "starts a process",
}
NOT_REPLAYED: set[Deed] = {"connection", "file", "process"}
CANNOT_SEE = (
    "Glassloop cannot see a file or a connection that was already open, what a C library such as a database driver "
    "does, or what a tool would do with other arguments."
)


@dataclass
class SeenTool:
    name: str
    calls: int = 0
    deeds: set[Deed] = field(default_factory=set)
    watched: bool = True  # every call was watched for side effects
    in_users_graph: bool = True

    @property
    def suggested(self) -> bool:
        """Whether a replay can answer all that it did. A built-in graph's tools are mostly not the user's code."""
        return self.in_users_graph and self.watched and not self.deeds & NOT_REPLAYED

    @property
    def description(self) -> str:
        deeds = [text for deed, text in DEEDS.items() if deed in self.deeds]
        if not self.watched:
            deeds.append("was not watched for files and processes")
        return ", ".join(deeds) or "computes"


def seen_tools(turns: Sequence[Turn]) -> list[SeenTool]:
    """In the order of their first calls."""
    tools: dict[str, SeenTool] = {}
    for turn in turns:
        for call in _calls_in(turn):
            tool = tools.setdefault(call.name, SeenTool(call.name))
            tool.calls += 1
            tool.deeds |= call.deeds
            tool.watched &= call.watched
            tool.in_users_graph &= bool(turn.setup.graph)
    for tool in tools.values():
        if tool.deeds & {"model", "service"}:  # then it was most likely made for those, and is answered with them
            tool.deeds.discard("connection")
    return list(tools.values())


def _calls_in(turn: Turn) -> list[SeenTool]:
    calls: dict[tuple[str, str], SeenTool] = {}  # by step and id
    for event in turn.events:
        match event:
            case e.ToolStarted(inferred=False):
                calls.setdefault((event.step, event.call), SeenTool(event.name, watched=False))
            case e.ToolFinished() | e.ToolCrashed() if call := calls.get((event.step, event.call)):
                call.watched = event.side_effects is not None
                call.deeds.update(event.side_effects or ())
            case e.GraphStarted() | e.ModelStarted() | e.HttpSent() | e.RetrievalStarted() | e.MemoryUsed():
                if call := calls.get((event.step, event.tool)):
                    call.deeds.add(_DEED_OF[type(event)])
    return list(calls.values())


_DEED_OF: dict[type[e.Event], Deed] = {
    e.GraphStarted: "graph",
    e.ModelStarted: "model",
    e.HttpSent: "service",
    e.RetrievalStarted: "retrieval",
    e.MemoryUsed: "store",
}
