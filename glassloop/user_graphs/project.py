"""What `--graph` names on this machine: one graph in a file, or those of a `langgraph.json`."""

import os
import shutil
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from glassloop.config import keys
from glassloop.config.env_file import read_env_file
from glassloop.config.errors import UsageError
from glassloop.config.json_file import read_json_object

from .protocol import Project

CONFIG = "langgraph.json"
JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")


class Described(BaseModel):
    path: str


class Serde(BaseModel):
    pickle_fallback: bool = True


class Checkpointer(BaseModel):
    serde: Serde | None = None


class Config(BaseModel):
    """The part of the format that bears on running a graph. The rest is about building and serving it."""

    graphs: dict[str, str | Described] = Field(min_length=1)
    dependencies: list[str] | None = None
    env: str | dict[str, str | int | float] | None = None
    store: dict[str, Any] | None = None
    checkpointer: Checkpointer | None = None
    auth: Any = None
    http: Any = None


EXAMPLES = {
    "graphs": '{"agent": "./agent.py:graph"}',
    "dependencies": '["."]',
    "env": '".env", or an object of names and values',
    "store": '{"index": {...}}',
    "checkpointer": '{"serde": {"pickle_fallback": false}}',
}


WITH_A_SERVER = "To have it, start `langgraph dev` and give --graph its URL."
NOT_APPLIED = {
    "auth": f'"auth" in {CONFIG} is not applied here, so the graph gets no user and no handler runs.',
    "http": f'"http" in {CONFIG} is not applied here, so its app, routes and lifespan do not run.',
}


def config_of(target: str) -> Path | None:
    path = Path(target).expanduser().absolute()
    return path / CONFIG if path.is_dir() else path if path.suffix.lower() == ".json" else None


def read_project(target: str, folder: Path) -> Project:
    """`folder` is where Glassloop was started."""
    if config := config_of(str(folder / Path(target).expanduser())):
        return _from_config(config)
    file, _, variable = target.rpartition(":")
    if not file.endswith(".py"):
        file, variable = target, ""
    path = folder / Path(file).expanduser()
    if path.suffix != ".py" or not path.is_file():
        raise UsageError(
            f"--graph: {file} is not a Python file or a project's folder. "
            f"Give FILE.py:NAME, a {CONFIG} or its folder, or a URL that starts with http:// or https://."
        )
    return Project(folder=folder, graphs={variable or path.stem: f"{path}:{variable}"}, roots=_roots(folder, []))


def python_for(project: Project, given: str | None) -> str:
    """The Python that runs the project's graphs: the one given, else its environment's, else Glassloop's own."""
    if not given:
        return next(filter(None, map(_python_in, _environments(project.folder))), sys.executable)
    path = Path(given).expanduser()
    if not (found := _python_in(path) or _program(path)):
        raise UsageError(f"--python: {given} is not a program. Give the path of a Python, or of its environment.")
    return found


def _environments(folder: Path) -> Iterator[Path]:
    """Where the project's environment may be, best first. One that is active may belong to another project."""
    yield folder / ".venv"
    if workspace := _uv_workspace_of(folder.resolve()):
        yield workspace / ".venv"
    if active := os.environ.get("VIRTUAL_ENV"):
        yield Path(active)


def _uv_workspace_of(folder: Path) -> Path | None:
    """The root of the nearest uv workspace above the folder, if the folder is in one of its members."""
    for root in folder.parents:
        with suppress(OSError, ValueError, KeyError, TypeError):
            workspace = tomllib.loads((root / "pyproject.toml").read_text("utf-8-sig"))["tool"]["uv"]["workspace"]
            members, excluded = (_matches(root, workspace.get(name, [])) for name in ("members", "exclude"))
            return root if (members - excluded) & {folder, *folder.parents} else None
    return None


def _matches(root: Path, patterns: list[str]) -> set[Path]:
    return {path for pattern in patterns if Path(pattern).parts for path in root.glob(pattern)}


def _python_in(environment: Path) -> str | None:
    return _program(environment / "bin" / "python") or _program(environment / "Scripts" / "python.exe")


def _program(path: Path) -> str | None:
    """The path is never resolved, since a virtual environment's Python is a link that leads out of it."""
    found = shutil.which(path)
    return str(Path(found).absolute()) if found else None


def _from_config(path: Path) -> Project:
    if not path.is_file():
        raise UsageError(f"--graph: there is no {path}. Give the folder that has your {CONFIG}, or FILE.py:NAME.")
    try:
        config = Config.model_validate(read_json_object(path))
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise UsageError(f'{path} needs "{name}" in this form: {EXAMPLES[name]}.') from error
    folder, graphs = path.parent, {}
    for name, entry in config.graphs.items():
        graphs[name] = (entry if isinstance(entry, str) else entry.path).strip().replace("\\", "/")
        source, _, variable = graphs[name].rpartition(":")
        if not (name and source and variable.isidentifier()):
            raise UsageError(f'{path}: the graph "{name}" needs a file and a variable, as in "./agent.py:graph".')
        if source.endswith(JAVASCRIPT):
            raise UsageError(f'{path}: "{name}" is JavaScript. Start its Agent Server, and give --graph the URL.')

    env_file = folder / config.env.replace("\\", "/") if isinstance(config.env, str) else None
    env = {name: str(value) for name, value in config.env.items()} if isinstance(config.env, dict) else {}
    if env_file and env_file.is_file():  # templates name a .env that nobody has written yet
        env = read_env_file(env_file)
    for name, value in env.items():
        if keys.NAME_OF_A_KEY.search(name):
            keys.guard(value)
    serde = config.checkpointer and config.checkpointer.serde
    return Project(
        folder=folder,
        graphs=graphs,
        roots=_roots(folder, config.dependencies or []),
        env=env,
        index=(config.store or {}).get("index"),
        pickles=serde.pickle_fallback if serde else True,
        notices=tuple(f"{text} {WITH_A_SERVER}" for name, text in NOT_APPLIED.items() if getattr(config, name)),
        files=(path, env_file) if env_file else (path,),
    )


def _roots(folder: Path, dependencies: list[str]) -> tuple[Path, ...]:
    """With each `src`, so that a project need not be installed."""
    packages = [folder, *(folder / dependency.replace("\\", "/") for dependency in dependencies)]
    roots = [root.resolve() for package in packages for root in (package, package / "src") if root.is_dir()]
    return tuple(dict.fromkeys(roots))
