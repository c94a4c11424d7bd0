"""Runs one turn on a server. A breakpoint there ends the run, and going on starts another."""

import threading
from contextlib import suppress
from typing import Any

from glassloop.config.errors import ExplainedError
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log.shape import parent_of
from glassloop.log.to_json import messages_of
from glassloop.record.commands import Command, Release, Stop
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import Halt, RunContext
from glassloop.runtime.engine import Emit, Job
from glassloop.user_graphs.inputs import context_of, input_of
from glassloop.user_graphs.protocol import Description
from glassloop.user_graphs.streams import breakpoint_pause, resumption

from .client import AgentServer
from .parts import MODES, Parts

TURN = "glassloop_turn"  # in a run's metadata, and so in that of its checkpoints
NO_EDITS = "A step on an Agent Server cannot be edited while it is held. Go on, then fork from it."


class RemoteDriver:
    def __init__(
        self, server: AgentServer, graph: Description, job: Job, thread: str, is_new: bool, limits: Limits, emit: Emit
    ) -> None:
        self._server, self._client, self._graph, self._job = server, server.client, graph, job
        self._thread, self._is_new, self._run = thread, is_new, ""
        self._context = context_of(job.setup.context, graph.context)
        self._run_context = RunContext(emit, limits)
        self._recorder = Recorder(self._run_context, job.controls.pace, job.calls_made)
        self._parts = Parts(self._recorder)

    def obey(self, command: Command) -> None:
        if isinstance(command, Release) and command.decision.edits:
            self._run_context.record(e.EditRefused(reason=NO_EDITS, withdrawn=True))
            return
        self._recorder.breakpoints.obey(command)
        if isinstance(command, Stop) and self._run:
            threading.Thread(target=self._cancel, args=[self._run], name="cancel", daemon=True).start()

    def run(self) -> None:
        with suppress(Halt), self._server.explained():
            if self._job.answers is None:
                self._run_context.emit(e.GraphBuilt(shape=self._graph.blueprint.shape))
            start = self._start()
            while not (ending := self._stream(start)):
                start = {}
            self._run_context.record(ending)

    def _start(self) -> dict[str, Any]:
        job = self._job
        if job.answers is not None:
            going_on = resumption(job.answers)
            command = going_on.command
            if going_on.results:  # `add_messages` replaces a message that has the same id
                history = messages_of(self._state()["values"])
                edited = [
                    m | {"content": text} for m in history if (text := going_on.results.get(m.get("tool_call_id", "")))
                ]
                command = {"update": command.get("update", {}) | {"messages": edited}}
            return {"command": command} if command else {}
        if job.retry and (state := self._state())["next"] and state["metadata"].get(TURN) == job.turn - 1:
            return {}
        if (given := input_of(job.question, self._graph)) is None:
            messages = messages_of(job.seed)
            given = {"messages": messages if self._is_new else messages[-1:]}
        return {"input": given}

    def _stream(self, start: dict[str, Any]) -> e.Event | None:
        """None if the run ended at one of our breakpoints, and should now go on."""
        pace, nodes = self._recorder.breakpoints.pace, self._graph.blueprint.shape.nodes
        before = [n for n in nodes if not parent_of(n) and (pace.speed != "full" or n in pace.breakpoints)]
        self._parts.at_breakpoint = False
        modes: Any = MODES
        for part in self._client.runs.stream(
            self._thread,
            self._job.setup.graph,
            **start,
            context=self._context or None,
            metadata={TURN: self._job.turn},
            stream_mode=modes,
            stream_subgraphs=True,
            interrupt_before=[node for node in before if not node.startswith("__")] or None,
            multitask_strategy="interrupt",  # a turn that was stopped may still be winding down
            on_disconnect="cancel",
        ):
            if part.event == "metadata":
                self._run = part.data["run_id"]
            self._run_context.sleep(0)
            self._parts.feed(part.event, part.data)
        self._run = ""
        if isinstance(ending := self._recorder.ending(), e.TurnPaused):
            return ending
        if not (state := self._state())["next"]:
            return self._recorder.answered(self._graph.chats)
        if not self._parts.at_breakpoint:
            raise ExplainedError(
                "The run ended early on the server. It may have been cancelled or reloaded. Try again."
            )
        if not (held := [task for task in state["tasks"] if task["name"] in before]):
            return breakpoint_pause(state["next"])
        for task in held:
            self._parts.feed("tasks", {"id": task["id"], "name": task["name"]})
        self._recorder.breakpoints.pass_through(held[0]["id"], held[0]["name"], None)
        return None

    def _state(self) -> Any:
        return self._client.threads.get_state(self._thread)

    def _cancel(self, run: str) -> None:
        with suppress(ExplainedError), self._server.explained():  # it may have ended by itself
            self._client.runs.cancel(self._thread, run)
