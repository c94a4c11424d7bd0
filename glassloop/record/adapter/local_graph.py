"""A graph that runs in this process. The patches tell it what LangGraph does, and it notices a patch that is dead."""

from collections.abc import Collection
from typing import Any

from langgraph.types import Command

from glassloop.record import store_access
from glassloop.record.dropped_keys import dropped_keys
from glassloop.record.graph_spans import GraphSpan, StepSpan
from glassloop.record.spans import Span, Writes

from .loop import Loop, LoopTask, are_results

NEVER_CALLED = "was never called by LangGraph"


class LocalGraph(GraphSpan):
    def __init__(self, parent: Span, graph: Any, config: Any) -> None:
        names = (each.get("run_name") for each in (config, graph.config) if each)
        super().__init__(parent, str(next(filter(None, names), graph.get_name())))
        self.loop: Loop | None = None
        self._graph, self._builder = graph, getattr(graph, "builder", None)
        self._ran: set[str] = set()  # the steps that went through the task runner
        self._returned: set[str] = set()
        self._supersteps = 0

    @property
    def channel_names(self) -> Collection[str]:
        return self.loop.channels if self.loop else ()

    def read_state(self) -> Any:
        return self.loop.read() if self.loop else None

    def before_tick(self, loop: Loop) -> None:
        if not self.loop:
            self.loop = loop
            store_access.listen_to(loop.store)
            if not self.recorder.is_watching:
                loop.expect_no_checkpoint()
        self._check_that_steps_were_heard()

    def after_tick(self, goes_on: bool) -> None:
        """Between two supersteps: the last one's writes are in the state, and the next one's tasks are chosen."""
        assert self.loop
        self._supersteps += 1
        if self._supersteps == 1 and self.is_top and self.recorder.is_watching:
            self.recorder.states.report_seed(self.loop.read_without_input())
        if not self.loop.awaits_its_input:
            self.report_state()
        for task in self.loop.tasks() if goes_on else ():
            self.start_task(task)

    def start_task(self, task: LoopTask, caller: str = "") -> StepSpan | None:
        return self.start_step(task.id, task.name, caller) if task.is_a_step else None

    def step_for(self, task: LoopTask) -> StepSpan | None:
        """For a task that is about to run. That of a node's error handler is chosen in mid-superstep."""
        if not self.loop:
            self.fail_safe.report("PregelLoop.tick", NEVER_CALLED)
        elif task.id not in self.steps and task.is_a_step and task.was_called:
            self.fail_safe.report("PregelLoop.accept_push", NEVER_CALLED)
        if step := self.steps.get(task.id) or self.start_task(task):
            self._ran.add(task.id)
            step.input, step.has_own_input, step.send = task.input, task.has_own_input, task.write
        return step

    def step_returned(self, step: StepSpan, returned: Any) -> None:
        self._returned.add(step.step)
        if self._has_router(step) and not step.has_routed and returned is not None:
            self.fail_safe.report("BranchSpec._finish", NEVER_CALLED)
        for command in returned if isinstance(returned, list) else [returned]:
            if isinstance(command, Command) and command.goto:
                step.routed("Command", command.goto)
        if dropped := dropped_keys(step.step, self._builder, returned):
            self.run.emit(dropped)

    def writes_are_final(self, task: str, writes: Writes, cached: bool) -> None:
        """The task ran, or its node's cache had them. This may be called on any thread."""
        if self.loop and (step := self.steps.get(task)) and are_results(writes):
            if not (cached or task in self._ran):
                self.fail_safe.report("run_with_retry", NEVER_CALLED)
            step.finish(self.loop.result_of(task, writes), cached)

    def before_tool(self) -> None:
        """A tool runs in a step. So if it is seen outside the steps that wait to run, no breakpoint has held it."""
        if self.steps.keys() - self._ran:
            self.fail_safe.report("run_with_retry", NEVER_CALLED)

    @property
    def only_waits(self) -> bool:
        """Nothing of it is running, and LangGraph will do nothing but pause."""
        is_at_breakpoint = bool(self.loop and self.loop.is_at_breakpoint)
        return not self.steps and (self.recorder.outcome.waits or is_at_breakpoint)

    def finish(self, error: BaseException | None = None) -> None:
        with self.fail_safe:
            self._see_end(error)
        super().finish(error)

    def _see_end(self, error: BaseException | None) -> None:
        if not self.loop:
            if not error:
                self.fail_safe.report("PregelLoop.tick", NEVER_CALLED)
            return
        if self.state is not None:
            self.report_state()
        if self.is_top:
            stopped_early = self.loop.is_at_breakpoint or (not error and self.loop.has_unfinished_tasks)
            is_entrypoint = "__previous__" in self._graph.channels  # only @entrypoint makes this channel
            self.recorder.outcome.see_end(self.loop.read(self._graph.output_channels), stopped_early, is_entrypoint)

    def _check_that_steps_were_heard(self) -> None:
        for step in list(self.steps.values()):
            if step.step in self._returned:
                self.fail_safe.report("PregelLoop.output_writes", NEVER_CALLED)
            elif step.step not in self._ran and not step.caller:
                self.fail_safe.report("run_with_retry", NEVER_CALLED)
        self._ran.clear()
        self._returned.clear()

    def _has_router(self, step: StepSpan) -> bool:
        return not step.caller and bool(getattr(self._builder, "branches", {}).get(step.name))


def loop_of(graph: GraphSpan) -> Loop | None:
    """None for a graph on an Agent Server."""
    return graph.loop if isinstance(graph, LocalGraph) else None
