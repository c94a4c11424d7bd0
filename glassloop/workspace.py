"""All that one process shares: settings, database, tools and engines. The slow parts load when first needed."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.config.settings import Settings, option
from glassloop.mcp_tools import load_libraries
from glassloop.runtime.engine import BUILT_IN, Abilities, Engine
from glassloop.runtime.run import Run
from glassloop.runtime.runner import Runner
from glassloop.store import open_database
from glassloop.store.conversations import LOCAL_OWNER, Store
from glassloop.store.titles import as_title
from glassloop.user_graphs.project import config_of

if TYPE_CHECKING:
    from glassloop.runtime.toolbox import Toolbox
    from glassloop.user_graphs.engine import UserGraphEngine


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings.home, settings.database_url)
        self._runs: dict[str, Run] = {}
        self._loading = threading.RLock()  # threads that import LangChain side by side can deadlock
        self._toolbox: Toolbox | None = None
        self._built_in: Engine | None = None
        self._graphs: UserGraphEngine | None = None
        self._opening = threading.Lock()

    def runner(self, owner: str = LOCAL_OWNER) -> Runner:
        store, limits = Store(self.database, owner), self.settings.limits
        runner = Runner(store, self.engine_for, limits, self._runs, lambda key: self.graphs().delete_thread(key))
        runner.project = self.project
        return runner

    @property
    def project(self) -> str:
        """The name of what `--graph` names. As under `watch`, it is that of the project's folder."""
        target = option(self.settings.flags, "graph") or ""
        if target.lower().startswith(("http://", "https://")):
            return urlsplit(target).netloc.rpartition("@")[2]
        return as_title(self.project_folder.name) if target else ""

    @property
    def project_folder(self) -> Path:
        config = config_of(option(self.settings.flags, "graph") or "")
        return config.parent.resolve() if config else Path.cwd()

    def toolbox(self) -> "Toolbox":
        if not self._toolbox:
            with self._loading:
                from glassloop.runtime.toolbox import load_tools

                self._toolbox = self._toolbox or self._with_mcp(load_tools(self.settings.tool_sources))
        return self._toolbox

    def graphs(self) -> "UserGraphEngine":
        """The engine for `--graph`. Without that option it has no graphs."""
        with self._opening:
            self._graphs = self._graphs or self._open_graphs()
            return self._graphs

    def default_setup(self) -> AgentSetup:
        flags = self.settings.flags
        if option(flags, "graph"):
            self.graphs().check_name(graph := option(flags, "graph_name") or self.graphs().names()[0])
            return self.settings.setup.model_copy(update={"graph": graph, "context": option(flags, "context") or ""})
        for name in ("graph_name", "context", "python"):
            if getattr(flags, name, None):
                raise UsageError(f"--{name.replace('_', '-')} does nothing alone. Add --graph.")
        return self.settings.setup.model_copy(update={"tools": tuple(self.toolbox().tools)})

    def engine_for(self, setup: AgentSetup) -> Engine:
        if setup.graph:
            return self.graphs()
        if not self._built_in:
            with self._loading:
                from glassloop.runtime.builtin_engine import BuiltInEngine

                settings = self.settings
                engine = BuiltInEngine(self.toolbox(), self.database, settings.limits, settings.home)
                self._built_in = self._built_in or engine
        return self._built_in

    @property
    def has_loaded(self) -> bool:
        """Whether the engine for built-in graphs is there, so that using it needs no wait."""
        return self._built_in is not None

    def can(self, setup: AgentSetup) -> Abilities:
        """What the setup's engine can do, without waiting for LangChain to load."""
        return self.graphs().can if setup.graph else BUILT_IN

    def check(self, setup: AgentSetup) -> None:
        """Raises `UsageError` if the setup cannot run."""
        self.engine_for(setup).describe(setup)
        if not setup.graph:
            from glassloop.models.connect import check_model

            check_model(setup.model)

    def _with_mcp(self, toolbox: "Toolbox") -> "Toolbox":
        if file := option(self.settings.flags, "mcp"):
            load_libraries()
            from glassloop.mcp_tools.servers import add_mcp_tools

            add_mcp_tools(toolbox, Path(file).expanduser(), self.settings.limits.timeout)
        return toolbox

    def _open_graphs(self) -> "UserGraphEngine":
        settings, target = self.settings, option(self.settings.flags, "graph")
        limits = settings.limits.for_a_users_graph()
        if target and target.lower().startswith(("http://", "https://")):
            with self._loading:
                from glassloop.user_graphs.agent_server import RemoteEngine

            return RemoteEngine(target, settings.home, limits)
        from glassloop.user_graphs.local_engine import LocalEngine

        return LocalEngine(target, option(settings.flags, "python"), settings.home, limits, self.database)
