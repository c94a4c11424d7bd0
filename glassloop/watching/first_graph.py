"""Starts the recorder when a watched program builds its first graph. Until then LangGraph may be half imported."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

from glassloop.record.patching import Function, after_import, wrap


def record_from_the_first_graph(spool: Path, no_http: bool) -> None:
    @cache
    def start() -> None:
        try:
            from .record_program import record_into

            record_into(spool, no_http)
        except Exception as error:
            cause = f"the recorder failed to load with langgraph {_langgraph_version()}: {error}"
            cure = "It needs LangGraph 0.6 or later; for a newer one than it knows, upgrade Glassloop."
            print(f"glassloop: Runs are not recorded, as {cause}. {cure}", file=sys.stderr)

    def starting_first(original: Function) -> Function:
        def build(*args: Any, **kwargs: Any) -> None:
            start()
            original(*args, **kwargs)

        return build

    after_import("langgraph.pregel", lambda module: wrap(module.Pregel, "__init__", starting_first))


def _langgraph_version() -> str:
    from importlib.metadata import distributions  # slow to import

    return next((found.version for found in distributions(name="langgraph")), "of an unknown version")
