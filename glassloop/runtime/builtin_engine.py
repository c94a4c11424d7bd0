"""The engine for our own implementations and recipes. Each turn gets a LangGraph thread, which ends with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from langchain_core.messages import messages_from_dict
from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel
from langgraph.types import Command as Resume

from glassloop.agent import middleware
from glassloop.agent.graphs import IMPLEMENTATIONS
from glassloop.agent.tools import has_side_effects
from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE, check_agent
from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.limits import Limits
from glassloop.config.model_spec import ModelAddress, is_local
from glassloop.log.events import GraphBuilt, TurnPaused
from glassloop.log.shape import Blueprint
from glassloop.log.to_json import State, messages_of
from glassloop.models.boundary import Boundary
from glassloop.models.connect import connect
from glassloop.models.warm_up import start_local
from glassloop.record.blueprint.read import blueprint_of
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import Halt, RunContext
from glassloop.record.turn_commands import Command
from glassloop.store.conversations import folder_of
from glassloop.store.database import Database

from .engine import BUILT_IN, Emit, Job
from .node_cache import NodeCache
from .paused_only_saver import PausedOnlySaver
from .sibling_calls import SiblingCalls
from .tool_boundary import behind, run_tool
from .toolbox import Toolbox

Graph = Pregel[Any, Any, Any, Any]

MOST_AT_ONCE = 64  # for `max_concurrency`. LangGraph's is the number of cores plus four, which makes slow tools queue.


@dataclass(frozen=True)
class Built:
    graph: Graph
    context: int


class BuiltInEngine:
    can = BUILT_IN

    def __init__(
        self,
        toolbox: Toolbox,
        database: Database,
        limits: Limits,
        home: Path,
        connect: Callable[[str, ModelAddress, Limits], Boundary] = connect,
    ) -> None:
        self.toolbox, self.database, self.limits, self.home, self.connect = toolbox, database, limits, home, connect
        self.build = lru_cache(maxsize=64)(self._build)
        self._blueprint = lru_cache(maxsize=64)(self._read_blueprint)
        self.node_cache = lru_cache(maxsize=64)(lambda owner, setup: NodeCache())  # nobody gets another's results

    def describe(self, setup: AgentSetup) -> Blueprint:
        return self._blueprint(setup.model_copy(update={"model": "openai:any", "system_prompt": ""}))

    def check_input(self, setup: AgentSetup, question: str, has_files: bool = False) -> None:
        """Any text will do."""

    def check_update(self, setup: AgentSetup, node: str, update: Mapping[str, Any]) -> None:
        if update:
            raise UsageError("A fork of a built-in graph cannot update the state. Edit it at a breakpoint instead.")

    def harmless_tools(self) -> set[str]:
        return {name for name, tool in self.toolbox.tools.items() if not has_side_effects(tool)}

    def driver(self, job: Job, emit: Emit) -> "BuiltInDriver":
        return BuiltInDriver(self, job, emit)

    def forget(self, key: str, turn: int) -> None:
        self.database.checkpointer().delete_thread(f"{key}-{turn}")

    def _build(self, setup: AgentSetup, server: ModelAddress) -> Built:
        check_agent(setup)
        model, tools = self.connect(setup.model, server, self.limits), self.toolbox.pick(setup.tools)
        try:
            created = middleware.create(setup, model, tools)  # for any agent, since it checks the settings too
        except ValueError as error:
            raise UsageError(str(error)) from error
        extra = {"middleware": created} if setup.agent == TAKES_MIDDLEWARE else {}
        boundary = partial(run_tool, {tool.name: tool for tool in tools})
        graph = AGENTS[setup.agent].load().build(model, tools, setup.system_prompt, boundary, **extra)
        return Built(graph, model._context)

    def _read_blueprint(self, setup: AgentSetup) -> Blueprint:
        blueprint = blueprint_of(self._build(setup, ModelAddress()).graph)
        wrappers = tuple((node, name) for name in setup.middleware for node in middleware.MIDDLEWARE[name].wraps)
        return blueprint.model_copy(update={"shape": blueprint.shape.model_copy(update={"wrappers": wrappers})})


class BuiltInDriver:
    def __init__(self, engine: BuiltInEngine, job: Job, emit: Emit) -> None:
        self.engine, self.job, setup = engine, job, job.setup
        self.shape = engine.describe(setup).shape
        retries = any(middleware.MIDDLEWARE[name].retries for name in setup.middleware)
        self.run_context = RunContext(SiblingCalls(emit), engine.limits, job.controls.tape, leaves_retries=retries)
        self.recorder = Recorder(self.run_context, job.controls.pace, job.calls_made, has_tool_boundary=True)
        self.recorder.entrypoints = self.shape.entrypoints
        self.recorder.breakpoints.uphold(job.standing)

    def obey(self, command: Command) -> None:
        self.recorder.breakpoints.obey(command)

    def run(self) -> None:
        job, ending = self.job, None
        # Only a pause needs a checkpoint, and a plain loop pauses only at the gate.
        has_middleware = job.setup.agent == TAKES_MIDDLEWARE and bool(job.setup.middleware)
        is_plain = job.answers is None and not has_middleware and AGENTS[job.setup.agent] in IMPLEMENTATIONS
        try:
            if job.answers is None:
                self.run_context.emit(GraphBuilt(shape=self.shape))
            self._invoke(self._graph(is_plain))
            ending = self.recorder.ending()
        except Halt as halt:
            ending = halt.args[0] if halt.args else None
        except Exception as error:
            ending = self.recorder.failure(error)
        try:  # before the ending, since `ask` exits as soon as it sees one
            has_saved = job.gate.has_asked or not is_plain
            if has_saved and (self.run_context.halted.is_set() or not isinstance(ending, TurnPaused)):
                self.engine.forget(job.key, job.turn)
        finally:
            if ending:
                self.run_context.record(ending)

    def _graph(self, is_plain: bool) -> Graph:
        engine, setup, server = self.engine, self.job.setup, self.job.controls.server
        if is_local(setup.model):
            tools, will_call = (
                engine.toolbox.pick(setup.tools),
                not (self.run_context.tape and self.run_context.tape.strict),
            )
            server = start_local(setup.model, setup.system_prompt, tools, self.run_context.emit, will_call)
        built = engine.build(setup, server)
        if built.context:  # leave most of a small context to the conversation
            room = max(200, min(engine.limits.max_result_chars, built.context // 2))
            self.run_context.limits = engine.limits.model_copy(update={"max_result_chars": room})
        if is_plain:
            return built.graph.copy({"checkpointer": PausedOnlySaver(self.job.gate, engine.database.checkpointer)})
        cache = engine.node_cache(self.job.owner, setup)
        return built.graph.copy({"checkpointer": engine.database.checkpointer(), "cache": cache})

    def _invoke(self, graph: Graph) -> None:
        job = self.job
        outbox = folder_of(job.owner, self.engine.home / "outbox")
        config: RunnableConfig = {"max_concurrency": MOST_AT_ONCE}
        config["configurable"] = {"thread_id": f"{job.key}-{job.turn}", "outbox": outbox}
        if job.answers is not None and not graph.get_state(config).interrupts:
            raise ExplainedError("What was saved at the pause is gone, so nothing was run. Ask again.")
        given: Any = _restored(job.seed) if job.answers is None else Resume(resume=job.answers)
        if self.shape.entrypoints and job.answers is None:
            # The Functional API has no state before its end, so its whole history would be stored again as new.
            self.recorder.first_state = given
        with self.recorder.recording(), behind(job.gate):
            graph.invoke(given, config, durability="exit")


def _restored(seed: State) -> State:
    return seed | {"messages": messages_from_dict([{"type": m["type"], "data": m} for m in messages_of(seed)])}
