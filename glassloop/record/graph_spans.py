"""One run of a graph, and one step of it. They turn what LangGraph or an Agent Server tells of them into events."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.types import Send

from glassloop.config.errors import summary
from glassloop.log import events as e
from glassloop.log.shape import INSIDE, inside
from glassloop.log.to_json import described, jsonable, to_json, valid_text

from .lanes import Lanes
from .spans import Span, Writes

DEEPEST_HISTORY = 3  # dicts around it. An entrypoint's result has two, and a value may contain itself.


class GraphSpan(Span):
    """The turn's own graph, a subgraph, or a graph that a tool runs."""

    def __init__(self, parent: Span, name: str) -> None:
        super().__init__(parent.recorder, parent)
        self.is_top = parent.parent is None
        self.steps: dict[str, StepSpan] = {}  # those that have not finished
        self.state: Any = None
        # The same id after a pause, when the step or the tool call runs again and the graph goes on.
        place = f"{parent.step} {parent.tool} {next(parent.graphs_started)}"
        self.id = "" if self.is_top else hashlib.sha256(place.encode(errors="replace")).hexdigest()[:12]
        if self.is_top:
            if self.recorder.first_state is not None:
                self.report_state(self.recorder.first_state)
            return
        name = valid_text(name)
        if self.tool or not self.step:  # the node alone would not tell one sub-agent from another
            self.node = inside(self.node, name.replace(INSIDE, " "))
        self.run.emit(e.GraphStarted(graph=self.id, name=name, node=self.node, step=self.step, tool=self.tool))
        self.recorder.open_graphs[self.id] = name

    @property
    def is_over(self) -> bool:
        """In a watched program, a graph that outlives the run is recorded to its own end."""
        return super().is_over and not (self.recorder.is_watching and self.id in self.recorder.open_graphs)

    @property
    def channel_names(self) -> Collection[str]:
        return ()

    def read_state(self) -> Any:
        """None if it cannot be read, as on an Agent Server."""
        return None

    def start_step(self, step: str, name: str, caller: str = "") -> "StepSpan":
        if step not in self.steps:
            self.steps[step] = StepSpan(self, step, name, caller)
        return self.steps[step]

    def report_state(self, state: Any = None) -> None:
        """Records the state if it has changed. With none given, it is read from the graph's channels."""
        state = self.read_state() if state is None else state
        state = self.state if state is None else state
        if state is None or not (self.is_top or self.step):
            return
        if self.state is None and isinstance(state, dict) and isinstance(messages := state.get("messages"), list):
            for message in messages[-1:]:  # after a pause, the calls that are about to run were asked for before it
                self.recorder.calls.note({"tool_calls": jsonable(getattr(message, "tool_calls", []))})
        self.state = state
        if self.is_top:
            self.recorder.outcome.see_state(state)
        self.recorder.states.report(state, self.id, self.step)

    def finish(self, error: BaseException | None = None) -> None:
        if self.is_top:
            return
        recorder = self.recorder
        recorder.states.forget(self.id)
        with recorder.changed:
            recorder.open_graphs.pop(self.id, None)
            if recorder.finished and not recorder.open_graphs:
                recorder.close_exchanges()
            self.run.record(e.GraphFinished(graph=self.id, status=status_after(error)))
            recorder.changed.notify_all()

    def without_old_messages(self, writes: Any) -> Any:
        """A node may return the whole history. Messages that the state already has are counted, not stored again."""
        return self._without_old(writes, DEEPEST_HISTORY)

    def _without_old(self, value: Any, depth: int) -> Any:
        if issubclass(type(value), dict) and depth:  # `isinstance` would make a lazy proxy load what it stands for
            return {name: self._without_old(item, depth - 1) for name, item in list(value.items())}
        if not (issubclass(type(value), list) and any(map(_is_message, value))):
            return value
        lines = set(self.recorder.states.message_lines(self.id))
        new = [m for m in value if not (_is_message(m) and f'["messages",{to_json(m)}]' in lines)]
        return new if len(new) == len(value) else [{"unchanged_messages": len(value) - len(new)}, *new]


class StepSpan(Span):
    """One run of a node or of a `@task`, with its retries."""

    def __init__(self, graph: GraphSpan, step: str, name: str, caller: str) -> None:
        super().__init__(graph.recorder, graph)
        self.graph, self.name, self.caller = graph, name, caller
        self.step, self.node, self.tool = step, inside(graph.node, valid_text(name)), ""
        self.input: Any = None  # a breakpoint may replace it
        self.has_own_input = False  # that of a `Send` or of a task. Any other is the state, which the log has.
        self.has_routed = False
        self.tools_called, self.lanes = {}, Lanes()
        self.send: Callable[[Writes], None] = lambda writes: None  # adds to the step's writes, once it runs
        self._failed_attempts = 0
        self.run.emit(e.StepStarted(step=step, node=self.node, parent=graph.step, graph=graph.id, caller=caller))

    def report_input(self) -> None:
        if self.has_own_input:
            self.run.record(e.StepInput(step=self.step, input=jsonable(self.input)))

    def routed(self, router: str, returned: Any) -> None:
        self.has_routed = True
        targets = returned if isinstance(returned, list | tuple) else [returned]
        names = (f"Send({target.node})" if isinstance(target, Send) else described(target) for target in targets)
        self.run.emit(e.Routed(step=self.step, router=router, returned=tuple(map(valid_text, names))))

    def attempt_failed(self, error: BaseException, most_attempts: int) -> None:
        self._failed_attempts += 1
        self.tools_called.clear()
        if self._failed_attempts < most_attempts:
            self.run.emit(e.StepRetried(step=self.step, reason=valid_text(summary(error, self.keys.hide))))

    def finish(self, writes: Any = None, cached: bool = False) -> None:
        if self.graph.is_top:
            self.recorder.outcome.see_writes(writes)
        self._end(
            e.StepFinished(step=self.step, writes=jsonable(self.graph.without_old_messages(writes)), cached=cached)
        )

    def pause(self, interrupts: Iterable[Any]) -> None:
        # An interrupt passes through every step around the one that asked. The turn waits only if it reaches the top.
        for interrupt in interrupts:
            reached_top = self.graph.is_top and not self.caller
            self.recorder.outcome.see_interrupt(interrupt, self.step, self.node, reached_top)
        self._end(e.StepFinished(step=self.step, status="paused"))

    def fail(self, reason: str) -> None:
        self._end(e.StepFinished(step=self.step, status="failed", error=valid_text(reason)))

    def raised(self, error: BaseException) -> None:
        if isinstance(error, GraphInterrupt):
            self.pause(error.args[0] if error.args else ())
        elif isinstance(error, GraphBubbleUp):  # it left by `Command.PARENT`
            self.finish()
        elif isinstance(error, Exception):  # anything else means that the run is being stopped
            self.recorder.outcome.see_error(error, self.step, self.node)
            self.report_input()
            self.fail(summary(error, self.keys.hide))

    def _end(self, event: e.StepFinished) -> None:
        if self.graph.steps.pop(self.step, None):
            self.run.record(event)


def _is_message(value: Any) -> bool:
    return issubclass(type(value), BaseMessage)


def graphs_around(span: Span | None) -> list[GraphSpan]:
    """The innermost first."""
    graphs = []
    while span:
        if isinstance(span, GraphSpan):
            graphs.append(span)
        span = span.parent
    return graphs


def graph_of(span: Span) -> GraphSpan | None:
    return next(iter(graphs_around(span)), None)


def status_after(error: BaseException | None) -> e.GraphStatus:
    if isinstance(error, GraphInterrupt):
        return "paused"
    if error is None or isinstance(error, GraphBubbleUp):
        return "done"
    return "failed" if isinstance(error, Exception) else "stopped"
