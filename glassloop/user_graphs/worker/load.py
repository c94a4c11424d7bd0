"""Imports a project's graphs, and calls their factories as an Agent Server would."""

import asyncio
import importlib
import importlib.util
import inspect
import re
import sys
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack, asynccontextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import UUID, uuid4, uuid5

from langchain_core.runnables import RunnableBinding, RunnableConfig
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore

from glassloop.config.errors import ExplainedError, summary
from glassloop.record import private_api
from glassloop.record.tracebacks import is_users
from glassloop.user_graphs.protocol import Project

Graph = Pregel[Any, Any, Any, Any]

ASSISTANTS = UUID("6ba7b821-9dad-11d1-80b4-00c04fd430c8")  # a server derives each graph's assistant id from this
RELATIVE_IMPORT = re.compile(rb"^\s*from\s+(\.+)", re.MULTILINE)
DISTRIBUTIONS = {"dotenv": "python-dotenv", "yaml": "pyyaml", "bs4": "beautifulsoup4", "PIL": "pillow"}

_resolved = cache(Path.resolve)


class Loader:
    def __init__(self, project: Project) -> None:
        self.project = project

    def files_of(self, graph: str) -> tuple[Path, ...]:
        file = self._file(self.project.graphs[graph].rpartition(":")[0])
        return (file,) if file else ()

    def find(self, reference: str) -> Any:
        """What `file:variable` or `module:variable` names. With no variable, the file's only graph."""
        source, _, variable = reference.rpartition(":")
        file = self._file(source)
        names = vars(_import_file(file, self.project.roots) if file else importlib.import_module(source))
        if variable in names:
            return names[variable]
        graphs = [name for name, value in names.items() if isinstance(value, Pregel)]
        graphs = graphs or [name for name, value in names.items() if isinstance(value, StateGraph)]
        if not variable and len(graphs) == 1:
            return names[graphs[0]]
        fault = f"has no variable {variable!r}" if variable else "does not have just one graph"
        cure = f"Name one of these after the colon: {', '.join(graphs)}." if graphs else "Name a graph or its factory."
        raise ExplainedError(f"{self._short(source)} {fault}. {cure}")

    def explain(self, graph: str, error: BaseException) -> str:
        if isinstance(error, ExplainedError):
            return f"The graph {graph!r} cannot be loaded. {error}"
        places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__) if is_users(f.filename)]
        reason = summary(error)
        if isinstance(error, SyntaxError) and error.filename and is_users(error.filename):
            places.append((error.filename, error.lineno))
            reason = f"{type(error).__name__}: {error.msg}"
        where = f" at {self._short(places[-1][0])}, line {places[-1][1]}" if places else ""
        cure = self._cure(error.name) if isinstance(error, ModuleNotFoundError) and error.name else ""
        return f"The graph {graph!r} failed to load{where}. {reason.removesuffix('.')}. {cure}".strip()

    def _cure(self, module: str) -> str:
        package, folder = module.partition(".")[0], self.project.folder
        if package in sys.modules:
            return "Check the name, and the version that is installed."
        lists = [folder / name for name in ("requirements.txt", "pyproject.toml") if (folder / name).is_file()]
        wanted = f"-r {lists[0]}" if lists else DISTRIBUTIONS.get(package, package.replace("_", "-"))
        return f"Give --python the project's own environment, or run: uv pip install --python {sys.executable} {wanted}"

    def _file(self, source: str) -> Path | None:
        return _resolved(self.project.folder / source) if "/" in source or source.endswith(".py") else None

    def _short(self, file: str) -> str:
        path, folder = Path(file), self.project.folder.resolve()
        return str(path.relative_to(folder)) if path.is_relative_to(folder) else file


@cache  # every turn asks, and a worker lasts only until a file is saved
def _import_file(file: Path, roots: tuple[Path, ...]) -> ModuleType:
    """By the name that the project's other modules know it by, so that it runs once and relative imports work."""
    if not file.is_file():
        raise ExplainedError(f"There is no file {file}. Correct the path.")
    root = file.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    parts = _module_path(file, root)
    if str(root) not in sys.path:
        sys.path.append(str(root))
    # A folder with no __init__.py is a package too, when it is imported from one of the project's roots.
    nearest = max((each for each in roots if root.is_relative_to(each)), key=lambda each: len(each.parts), default=root)
    levels_up = max(map(len, RELATIVE_IMPORT.findall(file.read_bytes())), default=0)
    is_in_a_package = root != file.parent and levels_up <= len(file.parent.relative_to(root).parts)
    for path in [parts] if is_in_a_package else [_module_path(file, nearest), parts]:
        if _leads_to(path, file):
            return importlib.import_module(".".join(path))

    # Its name is taken, as that of `email.py` is, or is not one that Python can import.
    if (name := "graph_" + "_".join(parts).replace(".", "_")) not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        if not (spec and spec.loader):
            raise ExplainedError(f"{file} is not a Python file. Correct the path.")
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _module_path(file: Path, root: Path) -> list[str]:
    return [part for part in file.relative_to(root).with_suffix("").parts if part != "__init__"]


def _leads_to(path: list[str], file: Path) -> bool:
    """Whether importing these names would give the file, and not a namesake. Nothing is imported to find out."""
    spec = importlib.util.find_spec(path[0]) if path and all(part.isidentifier() for part in path) else None
    if not spec:
        return False
    if spec.submodule_search_locations is None:
        return Path(spec.origin or "").resolve() == file
    return any(file.is_relative_to(Path(folder).resolve()) for folder in spec.submodule_search_locations)


def config_for(graph: str, thread: str, context: dict[str, Any]) -> RunnableConfig:
    """With the ids that an Agent Server gives a run. Graphs from before LangGraph 0.6 look for the context here too."""
    ids = {"run_id": str(uuid4()), "graph_id": graph, "assistant_id": str(uuid5(ASSISTANTS, graph))}
    return {"configurable": {"user_id": ""} | context | ids | {"thread_id": thread}}


@asynccontextmanager
async def graph_from(
    found: Any, config: RunnableConfig, store: BaseStore, context: dict[str, Any] | None = None
) -> AsyncIterator[Graph]:
    """A factory is called for each run. `context` is None when the graph is only to be looked at."""
    async with AsyncExitStack() as stack:
        if callable(found):
            found = await _called(found, _arguments(found, config, store, context))
        if inspect.isawaitable(found):
            found = await found
        if isinstance(found, AbstractAsyncContextManager):
            found = await stack.enter_async_context(found)
        elif isinstance(found, AbstractContextManager):
            found = stack.enter_context(found)
        if isinstance(found, RunnableBinding) and isinstance(found.bound, Pregel):
            found = found.bound.with_config(found.config)
        if isinstance(found, StateGraph):
            found = found.compile()
        if not isinstance(found, Pregel):
            raise ExplainedError(
                f"It is a {type(found).__name__}. Name a graph, a StateGraph, or a function that gives one."
            )
        yield found


async def _called(factory: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    """Outside the event loop, so that it may call `asyncio.run`. One that asks for the loop is called again, in it."""
    try:
        return await asyncio.to_thread(factory, **arguments)
    except RuntimeError as error:
        if not re.search("no (running|current) event loop", str(error)):
            raise
    return factory(**arguments)


def _arguments(
    factory: Callable[..., Any], config: RunnableConfig, store: BaseStore, context: dict[str, Any] | None
) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name, parameter in inspect.signature(factory).parameters.items():
        hint, needed = str(parameter.annotation), parameter.default is parameter.empty
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if "Runtime" in hint:
            arguments[name] = _server_runtime(store, context)
        elif name == "config" or "RunnableConfig" in hint or needed:
            if any(value is config for value in arguments.values()):
                raise ExplainedError(
                    f"Its factory needs {name!r}. A factory may take only a config and a ServerRuntime."
                )
            arguments[name] = config
    return arguments


def _server_runtime(store: BaseStore, context: Any) -> Any:
    for_reading, for_running = private_api.server_runtimes()
    if context is None:
        return for_reading(access_context="assistants.read", user=None, store=store)
    return for_running(access_context="threads.create_run", user=None, store=store, context=context)
