"""All that one process shares: settings, database, tools and engines. The slow parts load when first needed."""

import threading
from typing import TYPE_CHECKING

from .runtime.engine import Engine
from .runtime.run import Run
from .runtime.runner import Runner
from .settings import Settings
from .setup import Setup
from .store import open_database
from .store.conversations import LOCAL_OWNER, Store

if TYPE_CHECKING:
    from .tools.toolbox import Toolbox


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings.home, settings.database_url)
        self._runs: dict[str, Run] = {}
        self._loading = threading.RLock()  # threads that import LangChain side by side can deadlock
        self._toolbox: Toolbox | None = None
        self._built_in: Engine | None = None

    def runner(self, owner: str = LOCAL_OWNER) -> Runner:
        return Runner(Store(self.database, owner), self.engine_for, self.settings.limits, self._runs)

    def toolbox(self) -> "Toolbox":
        if not self._toolbox:
            with self._loading:
                from .tools.toolbox import load_tools

                self._toolbox = self._toolbox or load_tools(self.settings.tool_sources)
        return self._toolbox

    def default_setup(self) -> Setup:
        return self.settings.setup.model_copy(update={"tools": tuple(self.toolbox().tools)})

    def engine_for(self, setup: Setup) -> Engine:
        if not self._built_in:
            with self._loading:
                from .runtime.builtin import BuiltInEngine

                settings = self.settings
                engine = BuiltInEngine(self.toolbox(), self.database, settings.limits, settings.home)
                self._built_in = self._built_in or engine
        return self._built_in

    def check(self, setup: Setup) -> None:
        """Raises `UsageProblem` if the setup cannot run."""
        self.engine_for(setup).describe(setup)
        if not setup.graph:
            from .models.connect import check_model

            check_model(setup.model)
