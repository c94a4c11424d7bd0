"""A tool outside any graph: its source, and one call made by hand."""

import inspect
import json
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.hosting import load_hosting
from glassloop.hosting.quota import as_one_turn
from glassloop.record.blueprint.source import source_of
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import RunContext
from glassloop.runtime.tool_boundary import run_tool
from glassloop.store.conversations import Store, folder_of
from glassloop.workspace import Workspace

BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}
EXAMPLES: dict[str, dict[str, Any]] = {
    "calculator": {"expression": "1234 * 5678"},
    "current_time": {"timezone": "Asia/Tokyo"},
    "get_weather": {"city": "Paris"},
    "web_search": {"query": "LangGraph"},
    "search_flights": {"origin": "London", "destination": "Paris", "date": "2027-03-15"},
    "send_email": {"to": "sam@example.com", "subject": "Lunch", "body": "Lunch is at noon."},
}


def has_own_schema(tool: BaseTool) -> bool:
    """Whether its author wrote a Pydantic model. The one that `@tool` makes from a signature has no source."""
    return inspect.isclass(tool.args_schema) and not tool.args_schema.__module__.startswith(("langchain", "pydantic"))


def source(tool: BaseTool) -> str:
    parts = [source_of(getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool)]
    if has_own_schema(tool):
        parts.insert(0, source_of(tool.args_schema))
    return hide_keys("\n\n".join(filter(None, parts)))


def example(tool: BaseTool) -> dict[str, Any]:
    if set(known := EXAMPLES.get(tool.name, {})) == set(tool.args):
        return known
    return {name: field.get("default", BLANKS.get(str(field.get("type")))) for name, field in tool.args.items()}


def call(workspace: Workspace, store: Store, name: str, arguments: str) -> ToolMessage:
    """Through the chat's own boundary, limits and outbox. It counts as a turn against the person's quota."""
    settings, rules = workspace.settings, load_hosting(workspace.settings).rules
    made = ToolCall(name=name, args=_parsed(arguments, settings.limits.max_message_chars), id="call_1")
    boundary = RunnableLambda[ToolCall, ToolMessage](lambda made: run_tool(workspace.toolbox().tools, made))
    with as_one_turn(store, rules):
        outbox = folder_of(store.owner, settings.home / "outbox")
        with Recorder(RunContext(limits=settings.limits)).recording():
            return boundary.invoke(made, {"configurable": {"outbox": outbox}})


def _parsed(arguments: str, limit: int) -> dict[str, Any]:
    if len(arguments) > limit:
        raise UsageError(f"The arguments are over the limit of {limit:,} characters. Shorten them.")
    try:
        args = json.loads(arguments)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The arguments are not JSON, so nothing was run. {error}.") from error
    if not isinstance(args, dict):
        raise UsageError('The arguments must be a JSON object, such as {"city": "Paris"}.')
    return args
