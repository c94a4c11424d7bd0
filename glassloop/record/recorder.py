"""Turns the stream of any compiled graph into events."""

import threading
import traceback
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphBubbleUp, GraphRecursionError
from langgraph.types import StreamMode

from glassloop.config.errors import ExplainedError, summary
from glassloop.log import events as e
from glassloop.log.shape import inside
from glassloop.log.to_json import jsonable, lines_of, to_json, valid_text

from .breakpoints import Breakpoints, CheckCall
from .callbacks import CallObserver, StepObserver
from .commands import Pace
from .run_context import Halt, RunContext

MODES: list[StreamMode] = ["tasks", "updates", "values", "custom"]
MOST_AT_ONCE = 64  # LangGraph's default is the number of cores plus four, which would make slow tools queue


class Recorder:
    """Give `config()` to `graph.stream(stream_mode=MODES, subgraphs=True, version="v2")`, and each part to `feed`."""

    def __init__(
        self,
        run_context: RunContext,
        routers: set[tuple[str, str]],
        entrypoints: tuple[str, ...],
        pace: Pace,
        calls_made: int = 0,
        check_call: CheckCall = lambda name, args: "",
    ) -> None:
        self.run_context, self.entrypoints = run_context, entrypoints
        self.breakpoints = Breakpoints(
            run_context, pace, check_call, on_edit=lambda: self._report_state(self.breakpoints.state, "")
        )
        self._steps = StepObserver(run_context, routers, self._before_step)
        self._calls = CallObserver(run_context, calls_made)
        self._nodes: dict[str, str] = {}  # by step
        self._open: dict[str, str] = {}  # each unfinished step's parent
        self._announced = threading.Condition()
        self._cache_hits: list[tuple[str, str, Any]] = []  # parent, node, writes
        self._interrupts: dict[str, Any] = {}
        self._lines: set[str] = set()

    def config(self, *observers: BaseCallbackHandler) -> RunnableConfig:
        return {"callbacks": [*observers, self._steps, self._calls], "max_concurrency": MOST_AT_ONCE}

    def feed(self, part: Mapping[str, Any]) -> None:
        data, parent = part["data"], self._step_at(part["ns"])
        match part["type"]:
            case "tasks" if "result" in data:
                self._finish(data)
            case "tasks":
                self._start(data["id"], data["name"], parent)
            case "values" if not part.get("interrupts"):
                self._report_state(data, parent)
            case "updates" if "__interrupt__" in data:
                self._interrupts |= {interrupt.id: jsonable(interrupt.value) for interrupt in data["__interrupt__"]}
            case "updates" if data.get("__metadata__", {}).get("cached"):
                for name in data.keys() - {"__metadata__"}:
                    self._cache_hits.append((parent, inside(self._nodes.get(parent, ""), name), data[name]))
            case "custom":
                writer = next((step for step in reversed(self._open) if self._open[step] == parent), parent)
                self.run_context.emit(e.Noted(step=writer, name="custom", data=jsonable(data)))
        self._finish_cached()

    def ending(self) -> e.TurnPaused | e.TurnEnded:
        if self._interrupts:
            return e.TurnPaused(interrupts=tuple(e.Interrupt(id=i, value=v) for i, v in self._interrupts.items()))
        return e.TurnEnded(outcome="answered")

    def failure(self, error: BaseException) -> e.TurnEnded:
        step = next((step for step, raised in self._steps.errors.items() if raised is error), "")
        if isinstance(error, ExplainedError):
            return e.TurnEnded(outcome="failed", message=valid_text(str(error)), step=step)
        if isinstance(error, GraphRecursionError):
            return e.TurnEnded(outcome="limit", message="The graph reached its recursion limit. Look for a loop.")
        where = f"The node {self._nodes[step]}" if step in self._nodes else "The graph"
        message, trace = f"{where} failed. {summary(error)}", "".join(traceback.format_exception(error))
        return e.TurnEnded(outcome="failed", message=valid_text(message), step=step, traceback=valid_text(trace))

    def _step_at(self, namespace: Sequence[str]) -> str:
        """Its parts are `node:step`, or only `node` where a subgraph keeps its state between runs."""
        step = ""
        for part in namespace:
            node = inside(self._nodes.get(step, ""), part)
            named = (each for each, parent in self._open.items() if (parent, self._nodes[each]) == (step, node))
            step = part.rpartition(":")[2] if ":" in part else next(named, step)
        return step

    def _start(self, step: str, name: str, parent: str) -> None:
        node = inside(self._nodes.get(parent, ""), name)
        self.run_context.emit(e.StepStarted(step=step, node=node, parent=parent))
        with self._announced:
            self._nodes[step], self._open[step] = node, parent
            self._announced.notify_all()

    def _before_step(self, step: str, given: Any) -> None:
        # The step runs on another thread than the stream. It waits for its own start, or the log would be out of order.
        with self._announced:
            self._announced.wait_for(lambda: step in self._nodes, timeout=1)
        self.run_context.sleep(0)
        if (node := self._nodes.get(step)) and node not in self.entrypoints:
            self.breakpoints.pass_through(step, node, given)

    def _finish(self, task: Mapping[str, Any]) -> None:
        self._open.pop(step := task["id"], None)
        if isinstance(task["error"], Halt):
            return
        if task["interrupts"] or isinstance(task["error"], GraphBubbleUp):
            self.run_context.emit(e.StepFinished(step=step, status="paused" if task["interrupts"] else "done"))
        elif error := task["error"]:
            reason = error if isinstance(error, str) else summary(error)  # a server sends text
            self.run_context.emit(e.StepFinished(step=step, status="failed", error=valid_text(reason)))
        else:
            self._finish_inside(step)
            self.run_context.emit(e.StepFinished(step=step, writes=jsonable(self._without_old(task["result"]))))

    def _finish_inside(self, parent: str) -> None:
        """The stream has no end for a step that left by `Command.PARENT`, or whose error was caught outside."""
        for step in [step for step in self._open if self._open[step] == parent]:
            self._finish({"id": step, "interrupts": (), "error": self._steps.errors.get(step), "result": None})

    def _finish_cached(self) -> None:
        """A cache hit names its node and not its task, so wait until the hits are all that is left of that node."""
        for parent, node in {hit[:2] for hit in self._cache_hits}:
            hits = [hit for hit in self._cache_hits if hit[:2] == (parent, node)]
            steps = [step for step in self._open if (self._open[step], self._nodes[step]) == (parent, node)]
            if len(steps) <= len(hits):
                self._cache_hits = [hit for hit in self._cache_hits if hit[:2] != (parent, node)]
                for step, (_, _, writes) in zip(steps, hits, strict=False):
                    del self._open[step]
                    self.run_context.emit(
                        e.StepFinished(step=step, writes=jsonable(self._without_old(writes)), cached=True)
                    )

    def _report_state(self, state: Any, parent: str) -> None:
        if state is None:
            return
        lines = lines_of(state)
        if not parent:
            self.breakpoints.state, self._lines = state, set(lines)
        self.run_context.record(e.StateChanged(delta=lines, inside=parent))

    def _without_old(self, value: Any) -> Any:
        """A node may return the whole history. Messages that the state already has are counted, not stored again."""
        if isinstance(value, dict):
            return {name: self._without_old(item) for name, item in value.items()}
        if not isinstance(value, list):
            return value
        new = [m for m in value if not (isinstance(m, BaseMessage) and f'["messages",{to_json(m)}]' in self._lines)]
        return new if len(new) == len(value) else [{"unchanged_messages": len(value) - len(new)}, *new]
