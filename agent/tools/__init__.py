"""The built-in tools.

A tool raises `ToolException` for a fault that the model can act on, and `TimeoutError` or `ConnectionError` for one
that may pass. Anything else is a bug.
"""

from langchain_core.tools import BaseTool

from .calculator import calculator
from .clock import current_time
from .flights import search_flights
from .mail import send_email
from .search import web_search
from .weather import get_weather

BUILT_IN: dict[str, BaseTool] = {
    tool.name: tool for tool in (calculator, current_time, get_weather, web_search, search_flights, send_email)
}

UNPARSED = "unparsed_arguments"  # the only argument of a call whose arguments were not valid JSON


def has_side_effects(tool: BaseTool) -> bool:
    return bool((tool.metadata or {}).get("side_effects"))
