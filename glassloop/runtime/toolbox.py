"""The tools on offer: built-in ones by name, and the `@tool`s of a user's own files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args, get_origin, get_type_hints

from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.tools.base import get_all_basemodel_annotations
from langchain_core.utils.function_calling import convert_to_openai_tool

from glassloop.agent.tools import BUILT_IN
from glassloop.config.errors import UsageError, summary

from .python_file import run_file

VALID_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)  # what providers accept


@dataclass
class Toolbox:
    tools: dict[str, BaseTool] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # faults that left the other tools working

    def pick(self, names: Iterable[str]) -> list[BaseTool]:
        if missing := [name for name in names if name not in self.tools]:
            raise UsageError(f"The tool {missing[0]!r} is not loaded. Name it, or its file, with --tools.")
        return [self.tools[name] for name in names]


def load_tools(sources: Iterable[str]) -> Toolbox:
    toolbox, origins = Toolbox(), dict[str, str]()
    for source in dict.fromkeys(sources or BUILT_IN):
        for tool in [BUILT_IN[source]] if source in BUILT_IN else _tools_in(Path(source).expanduser()):
            if toolbox.tools.setdefault(tool.name, tool) is not tool:
                raise UsageError(f"{origins[tool.name]} and {source} both have a tool {tool.name!r}. Rename one.")
            origins[tool.name] = source
            if isinstance(tool, StructuredTool) and "config" in tool.args:
                toolbox.problems.append(f"LangChain will not pass {tool.name} its argument named config. Rename that.")
    return toolbox


def _tools_in(file: Path) -> list[BaseTool]:
    if file.suffix != ".py" or not file.is_file():
        raise UsageError(f"{file} is neither a Python file nor a built-in tool ({', '.join(BUILT_IN)}).")
    tools = list({id(v): v for v in run_file(file.resolve()).values() if isinstance(v, BaseTool)}.values())
    if not tools:
        raise UsageError(f"{file} has no tools. Put @tool, from langchain_core.tools, on a top-level function.")
    for tool in tools:
        _check(tool, file)
        tool.return_direct = False  # only create_agent honours it, and the implementations must agree
    return tools


def _check(tool: BaseTool, file: Path) -> None:
    if not VALID_NAME.fullmatch(tool.name):
        raise UsageError(f"{file}: providers refuse the name {tool.name!r}. Use up to 64 letters, digits, _ and -.")
    if _needs_a_graph(tool):
        raise UsageError(f"{file}: {tool.name} needs its graph's state or runtime. Run that graph with --graph.")
    try:
        convert_to_openai_tool(tool)
    except Exception as error:
        raise UsageError(f"{file}: {tool.name} has no JSON schema. Use simpler types. {summary(error)}") from error


def _needs_a_graph(tool: BaseTool) -> bool:
    """Whether the tool has an argument that `ToolNode` would fill in from its graph."""
    from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime

    def is_injected(hint: object) -> bool:
        kind = get_origin(hint) or hint
        injected = (InjectedState, InjectedStore, ToolRuntime)
        is_marker = issubclass(kind if isinstance(kind, type) else type(kind), injected)
        return is_marker or any(map(is_injected, get_args(hint)))

    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    hints = get_type_hints(function, include_extras=True) if function else {}
    hints |= get_all_basemodel_annotations(tool.get_input_schema())
    return "runtime" in hints or any(map(is_injected, hints.values()))
