"""A tool outside any graph: its source, and one call made by hand."""

import inspect
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool

from glassloop.config.errors import UsageError
from glassloop.config.json_object import parse_object
from glassloop.config.keys import hide_keys
from glassloop.hosting import load_hosting
from glassloop.hosting.quota import as_one_turn
from glassloop.record.blueprint.source import source_of
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import RunContext
from glassloop.runtime.tool_boundary import answer_call
from glassloop.store.conversations import Store, folder_of
from glassloop.workspace import Workspace

EMPTY_VALUES = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}
EXAMPLES: dict[str, dict[str, Any]] = {
    "calculator": {"expression": "1234 * 5678"},
    "current_time": {"timezone": "Asia/Tokyo"},
    "get_weather": {"city": "Paris"},
    "web_search": {"query": "LangGraph"},
    "search_flights": {"origin": "London", "destination": "Paris", "date": "2027-03-15"},
    "send_email": {"to": "sam@example.com", "subject": "Lunch", "body": "Lunch is at noon."},
}


def has_pydantic_schema(tool: BaseTool) -> bool:
    """Whether its author wrote a Pydantic model. The one that `@tool` makes from a signature has no source."""
    return inspect.isclass(tool.args_schema) and not tool.args_schema.__module__.startswith(("langchain", "pydantic"))


def source(tool: BaseTool) -> str:
    parts = [source_of(getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool)]
    if has_pydantic_schema(tool):
        parts.insert(0, source_of(tool.args_schema))
    return hide_keys("\n\n".join(filter(None, parts)))


def example(tool: BaseTool) -> dict[str, Any]:
    if set(known := EXAMPLES.get(tool.name, {})) == set(tool.args):
        return known
    return {name: field.get("default", EMPTY_VALUES.get(str(field.get("type")))) for name, field in tool.args.items()}


def call(workspace: Workspace, store: Store, name: str, arguments: str) -> ToolMessage:
    """Runs the tool as the chat would, with its limits and outbox. The person's own call needs no approval.

    It counts as a turn in their quota.
    """
    settings, rules = workspace.settings, load_hosting(workspace.settings).rules
    if len(arguments) > (limit := settings.limits.max_message_chars):
        raise UsageError(f"The arguments are over the limit of {limit:,} characters. Shorten them.")
    args = parse_object(arguments, "input", 'Nothing was run. Write the arguments like {"city": "Paris"}.')
    boundary = RunnableLambda[ToolCall, ToolMessage](lambda call: answer_call(workspace.toolbox().tools, call))
    with as_one_turn(store, rules):
        outbox = folder_of(store.owner, settings.home / "outbox")
        with Recorder(RunContext(limits=settings.limits)).recording():
            return boundary.invoke(ToolCall(name=name, args=args, id="call_1"), {"configurable": {"outbox": outbox}})
