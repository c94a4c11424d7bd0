"""Runs one turn on a server. A breakpoint there ends the run, and going on starts another."""

import threading
from contextlib import suppress
from typing import Any

from langgraph.graph.message import REMOVE_ALL_MESSAGES

from glassloop.config.errors import ExplainedError
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log.decisions import FORK
from glassloop.log.shape import parent_of
from glassloop.log.to_json import messages_of
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import Halt, RunContext
from glassloop.record.turn_commands import Command, Release, Standing, Stop
from glassloop.runtime.engine import Emit, Job
from glassloop.user_graphs.check_inputs import context_of, input_of
from glassloop.user_graphs.protocol import Description
from glassloop.user_graphs.resume import breakpoint_pause, command_for

from .client import AgentServer
from .read_stream import MODES, Parts

TURN = "glassloop_turn"  # in a run's metadata, and so in that of its checkpoints
REMOVE_ALL = {"type": "remove", "id": REMOVE_ALL_MESSAGES, "content": ""}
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
        # Edits are in the server's checkpoints.
        self._recorder.breakpoints.uphold(
            Standing(earlier_calls=job.standing.earlier_calls, allowed=job.standing.allowed)
        )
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
            self._run_context.emit(e.GraphBuilt(shape=self._graph.blueprint.shape))
            start = self._start()
            while not (ending := self._stream(start)):
                start = {}
            self._run_context.record(ending)

    def _start(self) -> dict[str, Any]:
        job = self._job
        if job.answers is not None and FORK in job.answers:
            update = self._update_for(job.answers[FORK])
            self._hold(self._state())  # a server lets a run past the breakpoint that it starts at
            return {"command": {"update": update}} if update else {}
        if job.answers is not None:
            return {"command": command} if (command := command_for(job.answers)) else {}
        if job.closes_calls:
            return {"input": {"messages": [REMOVE_ALL, *messages_of(job.seed)]}}
        if job.retry and (state := self._state())["next"] and state["metadata"].get(TURN) == job.turn - 1:
            if job.standing.asks_again:  # a copy of the checkpoint has none of the answers
                self._client.threads.update_state(self._thread, None, as_node="__copy__")
            self._hold(self._state())
            return {}
        if (given := input_of(job.question, self._graph)) is None:
            messages = messages_of(job.seed)
            given = {"messages": messages if self._is_new else messages[-1:]}
        return {"input": given}

    def _update_for(self, fork: dict[str, Any]) -> dict[str, Any]:
        """`add_messages` replaces a message that has the same id, which is how a result is edited."""
        history, results = messages_of(self._state()["values"]), fork["results"]
        edited = [m | {"content": results[m["tool_call_id"]]} for m in history if m.get("tool_call_id") in results]
        for call, text in results.items():
            self._run_context.emit(e.Edited(target=call, value=text, part="result"))
        return dict(fork["update"]) | ({"messages": edited} if edited else {})

    def _stops(self) -> list[str]:
        """The nodes before which the server must end the run, so that we can decide whether to hold."""
        breakpoints = self._recorder.breakpoints
        anywhere = breakpoints.earlier_calls or breakpoints.pace.speed != "full"
        nodes = (node for node in self._graph.blueprint.shape.nodes if not (parent_of(node) or node.startswith("__")))
        return [node for node in nodes if anywhere or node in breakpoints.pace.breakpoints]

    def _hold(self, state: Any) -> None:
        """The steps that come next go on together, so holding one holds them all."""
        tasks, stops = [task for task in state["tasks"] if task["name"] in state["next"]], self._stops()
        steps = [self._parts.next_step(task, state["values"]) for task in tasks if task["name"] in stops]
        breakpoints = self._recorder.breakpoints
        named = {*(call.step for call in breakpoints.earlier_calls), *breakpoints.pace.breakpoints}
        wanted = (step for step in steps if step.node in named)
        if steps:
            breakpoints.pass_through(next(wanted, steps[0]))

    def _stream(self, start: dict[str, Any]) -> e.Event | None:
        """None if the run ended at one of our breakpoints, and should now go on."""
        before = self._stops()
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
            interrupt_before=before or None,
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
        if not any(node in before for node in state["next"]):
            return breakpoint_pause(state["next"])
        self._hold(state)
        return None

    def _state(self) -> Any:
        return self._client.threads.get_state(self._thread)

    def _cancel(self, run: str) -> None:
        with suppress(ExplainedError), self._server.explained():  # it may have ended by itself
            self._client.runs.cancel(self._thread, run)
