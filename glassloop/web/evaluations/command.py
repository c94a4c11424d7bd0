"""Writes the `glassloop eval` command line for a file of cases, with the page's settings."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.settings import Settings, flag_for, option
from glassloop.evaluation.options import RunOptions


def eval_command(
    file: Path, setup: AgentSetup, settings: Settings, options: RunOptions | None = None, evaluators: Sequence[str] = ()
) -> str:
    """Its paths are absolute, so that it can be pasted in any folder."""
    beside = shutil.which("glassloop", path=Path(sys.executable).parent)
    program = "glassloop" if shutil.which("glassloop") else beside or "glassloop"
    flags = _for_a_graph(setup, settings) if setup.graph else _for_a_built_in_agent(setup, settings)
    flags += [(name, str(value)) for name, value in settings.limits.model_dump(exclude_defaults=True).items()]
    for name, value in (options or RunOptions()).model_dump(exclude_defaults=True).items():
        flags += [(name, str(each)) for each in (value if isinstance(value, tuple) else [value])]
    flags += [("evaluator", each) for each in evaluators if ".py:" in each]
    words = [word for name, value in flags if value for word in (flag_for(name), value)]
    return shlex.join([program, "eval", str(file.absolute()), *words])


def _for_a_graph(setup: AgentSetup, settings: Settings) -> list[tuple[str, str]]:
    graph = option(settings.flags, "graph")
    names_one_graph = ".py:" in graph or graph.endswith(".py")
    return [
        ("graph", _absolute(graph)),
        ("graph_name", "" if names_one_graph else setup.graph),
        ("python", _absolute(option(settings.flags, "python") or "")),
        ("context", "" if setup.context == "{}" else setup.context),
    ]


def _for_a_built_in_agent(setup: AgentSetup, settings: Settings) -> list[tuple[str, str]]:
    usual = AgentSetup()
    changed = [
        name for name in ("agent", "system_prompt", "summarize_at") if getattr(setup, name) != getattr(usual, name)
    ]
    return [
        ("model", setup.model),
        *((name, str(getattr(setup, name))) for name in changed),
        *(("middleware", name) for name in setup.middleware),
        *(("needs_approval", name) for name in setup.needs_approval or () if "approval" in setup.middleware),
        *(("tools", _absolute(source)) for source in settings.tool_sources),
        ("mcp", _absolute(option(settings.flags, "mcp") or "")),
    ]


def _absolute(given: str) -> str:
    """A path, which may have `:NAME` after it. Anything else, such as a URL or a tool's name, stays as it is."""
    is_a_path = given and (".py:" in given or Path(given).expanduser().exists())
    return str(Path(given).expanduser().absolute()) if is_a_path else given
