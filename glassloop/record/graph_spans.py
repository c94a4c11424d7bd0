"""One run of a graph, and one step of it. They turn what LangGraph or an Agent Server tells of them into events."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.errors import EmptyChannelError, GraphBubbleUp, GraphInterrupt
from langgraph.types import Send

from glassloop.config.errors import summary
from glassloop.log import events as e
from glassloop.log.shape import INSIDE, inside
from glassloop.log.to_json import jsonable, to_json, valid_text

from . import private_api as private
from .spans import Span
from .state_lines import StateLines

DEEPEST_HISTORY = 3  # dicts around it. An entrypoint's result has two, and a value may contain itself.

Writes = Sequence[tuple[str, Any]]  # channels, and what is written to each


class GraphSpan(Span):
    """The turn's own graph, a subgraph, or a graph that a tool runs."""

    def __init__(self, parent: Span, name: str) -> None:
        super().__init__(parent.recorder, parent)
        self.graph, self.is_top = self, parent is parent.recorder.root
        self.steps: dict[str, StepSpan] = {}  # those that have not finished
        self.loop: Any = None  # LangGraph's, unless the graph runs on a server
        self.builder: Any = None  # the `StateGraph` that it was compiled from, if it was
        self.state: Any = None
        self._state_lines = StateLines()
        self._lines: tuple[str, ...] = ()
        # The same id after a pause, when the step or the tool call runs again and the graph goes on.
        place = f"{parent.step} {parent.tool} {next(parent.graphs_started)}"
        self.id = "" if self.is_top else hashlib.sha256(place.encode(errors="replace")).hexdigest()[:12]
        if self.is_top:
            self.recorder.top = self
            self.report_state(self.recorder.first_state)
            return
        name = valid_text(name)
        if self.tool or not self.step:  # the node alone would not tell one sub-agent from another
            self.node = inside(self.node, name.replace(INSIDE, " "))
        self.run.emit(e.GraphStarted(graph=self.id, name=name, node=self.node, step=self.step, tool=self.tool))

    @property
    def channels(self) -> Mapping[str, Any]:
        return self.loop.channels if self.loop else {}

    def start_step(self, step: str, name: str, caller: str = "") -> "StepSpan":
        if step not in self.steps:
            self.steps[step] = StepSpan(self, step, name, caller)
        return self.steps[step]

    def report_state(self, state: Any = None) -> None:
        """Records the state if it has changed. With none given, it is read from the graph's channels."""
        state = self._read_state() if state is None else state
        if state is None or not (self.is_top or self.step):
            return
        if self.state is None and isinstance(state, dict) and isinstance(messages := state.get("messages"), list):
            for message in messages[-1:]:  # after a pause, the calls that are about to run were asked for before it
                self.recorder.calls.note({"tool_calls": jsonable(getattr(message, "tool_calls", []))})
        self.state = state
        if self.is_top:
            self.recorder.see_state(state)
        if (lines := self._state_lines.of(state)) != self._lines:
            self._lines = lines
            self.run.record(e.StateChanged(delta=lines, inside=self.step, graph=self.id))

    def _read_state(self) -> Any:
        try:
            return private.read_channels(self.channels, self.loop.stream_keys) if self.loop else self.state
        except EmptyChannelError:  # an entrypoint has no state before it returns
            return self.state

    def finish(self, error: BaseException | None = None) -> None:
        if not self.is_top:
            self.run.record(e.GraphFinished(graph=self.id, status=status_after(error)))

    def without_old_messages(self, writes: Any) -> Any:
        """A node may return the whole history. Messages that the state already has are counted, not stored again."""
        return self._without_old(writes, DEEPEST_HISTORY)

    def _without_old(self, value: Any, depth: int) -> Any:
        if isinstance(value, dict) and depth:
            return {name: self._without_old(item, depth - 1) for name, item in list(value.items())}
        if not (isinstance(value, list) and any(isinstance(item, BaseMessage) for item in value)):
            return value
        lines = set(self._lines)
        new = [m for m in value if not (isinstance(m, BaseMessage) and f'["messages",{to_json(m)}]' in lines)]
        return new if len(new) == len(value) else [{"unchanged_messages": len(value) - len(new)}, *new]


class StepSpan(Span):
    graph: GraphSpan

    def __init__(self, graph: GraphSpan, step: str, name: str, caller: str) -> None:
        super().__init__(graph.recorder, graph)
        self.step, self.node, self.tool, self.caller = step, inside(graph.node, name), "", caller
        self.input: Any = None  # a breakpoint may replace it
        self.has_own_input = False  # that of a `Send` or of a task. Any other is the state, which the log has.
        self.failed_attempts = 0
        self.send: Callable[[Writes], None] = lambda writes: None  # adds to the step's writes, once it runs
        self.run.emit(e.StepStarted(step=step, node=self.node, parent=graph.step, graph=graph.id, caller=caller))

    def report_input(self) -> None:
        if self.has_own_input:
            self.run.record(e.StepInput(step=self.step, input=jsonable(self.input)))

    def routed(self, router: str, returned: Any) -> None:
        targets = returned if isinstance(returned, list | tuple) else [returned]
        names = (f"Send({target.node})" if isinstance(target, Send) else str(target) for target in targets)
        self.run.emit(e.Routed(step=self.step, router=router, returned=tuple(map(valid_text, names))))

    def finish(self, writes: Any = None, cached: bool = False) -> None:
        if self.graph.is_top:
            self.recorder.see_writes(writes)
        self._end(
            e.StepFinished(step=self.step, writes=jsonable(self.graph.without_old_messages(writes)), cached=cached)
        )

    def pause(self, interrupts: Iterable[Any]) -> None:
        # An interrupt passes through every step around the one that asked. The turn waits only if it reaches the top.
        for interrupt in interrupts:
            self.recorder.see_interrupt(interrupt, self, reached_top=self.graph.is_top and not self.caller)
        self._end(e.StepFinished(step=self.step, status="paused"))

    def fail(self, reason: str) -> None:
        self._end(e.StepFinished(step=self.step, status="failed", error=valid_text(reason)))

    def raised(self, error: BaseException) -> None:
        if isinstance(error, GraphInterrupt):
            self.pause(error.args[0] if error.args else ())
        elif isinstance(error, GraphBubbleUp):  # it left by `Command.PARENT`
            self.finish()
        elif isinstance(error, Exception):  # anything else means that the run is being stopped
            self.recorder.see_error(error, self)
            self.report_input()
            self.fail(summary(error))

    def _end(self, event: e.StepFinished) -> None:
        if self.graph.steps.pop(self.step, None):
            self.run.record(event)


def status_after(error: BaseException | None) -> e.GraphStatus:
    if isinstance(error, GraphInterrupt):
        return "paused"
    if error is None or isinstance(error, GraphBubbleUp):
        return "done"
    return "failed" if isinstance(error, Exception) else "stopped"
