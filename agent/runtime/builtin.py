"""The engine for our own implementations and recipes. Each turn gets a LangGraph thread, which ends with it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from langchain_core.messages import messages_from_dict
from langgraph.cache.memory import InMemoryCache
from langgraph.pregel import Pregel
from langgraph.types import Command as Resume

from .. import middleware
from ..catalog import AGENTS, check_agent
from ..graphs import IMPLEMENTATIONS
from ..limits import Limits
from ..log.events import GraphBuilt, TurnPaused
from ..log.plain import State, messages_of
from ..models.boundary import Boundary
from ..models.connect import connect
from ..models.spec import Server, is_local
from ..models.warm_up import start_local
from ..problem import Problem
from ..scope import SCOPE, Halt, Scope
from ..setup import Setup
from ..shape import Blueprint
from ..shape.read import blueprint_of
from ..store.conversations import folder_of
from ..store.database import Database
from ..tools.boundary import fault_in, run_tool
from ..tools.toolbox import Toolbox
from .approval import check_decisions
from .callbacks import trace_routers
from .commands import Command
from .engine import Emit, Job
from .watch import MODES, Watch

Graph = Pregel[Any, Any, Any, Any]


@dataclass(frozen=True)
class Built:
    graph: Graph
    routers: set[tuple[str, str]]
    context: int


class BuiltInEngine:
    def __init__(
        self,
        toolbox: Toolbox,
        database: Database,
        limits: Limits,
        home: Path,
        connect: Callable[[str, Server, Limits], Boundary] = connect,
    ) -> None:
        self.toolbox, self.database, self.limits, self.home, self.connect = toolbox, database, limits, home, connect
        self.build = lru_cache(maxsize=64)(self._build)
        self._blueprint = lru_cache(maxsize=64)(self._read_blueprint)
        self._node_caches: dict[tuple[str, Setup], InMemoryCache[Any]] = {}

    def describe(self, setup: Setup) -> Blueprint:
        return self._blueprint(setup.model_copy(update={"model": "openai:any", "system_prompt": ""}))

    def check_answers(self, setup: Setup, interrupts: dict[str, Any], answers: dict[str, Any]) -> None:
        self.describe(setup)
        for interrupt, value in interrupts.items():
            check_decisions(value, answers[interrupt], partial(fault_in, self.toolbox.tools))

    def driver(self, job: Job, emit: Emit) -> "BuiltInDriver":
        return BuiltInDriver(self, job, emit)

    def forget(self, key: str, turn: int) -> None:
        self.database.checkpointer().delete_thread(f"{key}-{turn}")

    def node_cache(self, owner: str, setup: Setup) -> InMemoryCache[Any]:
        return self._node_caches.setdefault((owner, setup), InMemoryCache())

    def _build(self, setup: Setup, server: Server) -> Built:
        check_agent(setup)
        model, tools = self.connect(setup.model, server, self.limits), self.toolbox.pick(setup.tools)
        extra = {"middleware": middleware.create(setup, model, tools)} if setup.middleware else {}
        boundary = partial(run_tool, {tool.name: tool for tool in tools})
        graph = AGENTS[setup.agent].load().build(model, tools, setup.system_prompt, boundary, **extra)
        return Built(graph, trace_routers(graph), model._context)

    def _read_blueprint(self, setup: Setup) -> Blueprint:
        blueprint = blueprint_of(self._build(setup, Server()).graph)
        wrappers = tuple((node, name) for name in setup.middleware for node in middleware.MIDDLEWARE[name].wraps)
        return blueprint.model_copy(update={"shape": blueprint.shape.model_copy(update={"wrappers": wrappers})})


class BuiltInDriver:
    def __init__(self, engine: BuiltInEngine, job: Job, emit: Emit) -> None:
        self.engine, self.job, setup = engine, job, job.setup
        self.shape = engine.describe(setup).shape
        retries = any(middleware.MIDDLEWARE[name].retries for name in setup.middleware)
        self.scope = Scope(emit, engine.limits, job.options.tape, leaves_retries=retries)
        check_call = partial(fault_in, engine.toolbox.tools)
        self.routers: set[tuple[str, str]] = set()
        self.watch = Watch(
            self.scope, self.routers, self.shape.entrypoints, job.options.pace, job.calls_made, check_call
        )

    def obey(self, command: Command) -> None:
        self.watch.gate.obey(command)

    def run(self) -> None:
        SCOPE.set(self.scope)
        job, ending = self.job, None
        # Only a pause needs a checkpoint, and the plain loops never pause.
        may_pause = bool(job.setup.middleware) or AGENTS[job.setup.agent] not in IMPLEMENTATIONS
        try:
            if job.answers is None:
                self.scope.emit(GraphBuilt(shape=self.shape))
            self._stream(self._graph(may_pause))
            ending = self.watch.ending()
        except Halt as halt:
            ending = halt.args[0] if halt.args else None
        except Exception as error:
            ending = self.watch.failure(error)
        try:  # before the ending, since `ask` exits as soon as it sees one
            if may_pause and (self.scope.halted.is_set() or not isinstance(ending, TurnPaused)):
                self.engine.forget(job.key, job.turn)
        finally:
            if ending:
                self.scope.record(ending)

    def _graph(self, may_pause: bool) -> Graph:
        engine, setup, server = self.engine, self.job.setup, self.job.options.server
        if is_local(setup.model):
            tools, will_call = engine.toolbox.pick(setup.tools), not (self.scope.tape and self.scope.tape.strict)
            server = start_local(setup.model, setup.system_prompt, tools, self.scope.emit, will_call)
        built = engine.build(setup, server)
        self.routers |= built.routers
        if built.context:  # leave most of a small context to the conversation
            room = max(200, min(engine.limits.max_result_chars, built.context // 2))
            self.scope.limits = engine.limits.model_copy(update={"max_result_chars": room})
        if not may_pause:
            return built.graph
        cache = engine.node_cache(self.job.owner, setup)
        return built.graph.copy({"checkpointer": engine.database.checkpointer(), "cache": cache})

    def _stream(self, graph: Graph) -> None:
        job, config = self.job, self.watch.config()
        outbox = folder_of(job.owner, self.engine.home / "outbox")
        config["configurable"] = {"thread_id": f"{job.key}-{job.turn}", "outbox": outbox}
        if job.answers is not None and not graph.get_state(config).interrupts:
            raise Problem("What was saved at the pause is gone, so nothing was run. Ask again.")
        given: Any = _restored(job.seed) if job.answers is None else Resume(resume=job.answers)
        if self.shape.entrypoints and job.answers is None:
            # The Functional API streams no state before its end, so its whole history would be stored again as new.
            self.watch.feed({"type": "values", "ns": (), "data": given})
        durability: Any = "exit" if graph.checkpointer else None
        for part in graph.stream(given, config, stream_mode=MODES, subgraphs=True, version="v2", durability=durability):
            self.watch.feed(part)


def _restored(seed: State) -> State:
    return seed | {"messages": messages_from_dict([{"type": m["type"], "data": m} for m in messages_of(seed)])}
