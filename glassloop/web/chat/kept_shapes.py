"""The shapes of the built-in graphs, kept in a file so that the first screen has its diagram before LangGraph loads.

`make shapes` writes the file, and a test checks that it equals the real graphs.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE
from glassloop.log.shape import Blueprint, Shape

FILE = Path(__file__).with_suffix(".json")


def kept_shape(chosen: AgentSetup) -> Shape | None:
    """There is one for each agent, and for each middleware by itself."""
    kept = None if chosen.graph else _read().get(_name_of(chosen))
    return Shape.model_validate(kept) if kept else None


def file_text(setup: AgentSetup, describe: Callable[[AgentSetup], Blueprint]) -> str:
    """What the file should hold: a line for each graph."""
    variants: list[dict[str, Any]] = [{"agent": name} for name in AGENTS]
    variants += [{"agent": TAKES_MIDDLEWARE, "middleware": (name,)} for name in MIDDLEWARE]
    setups = [setup.model_copy(update=variant) for variant in variants]
    lines = [f'"{_name_of(each)}": {describe(each).shape.model_dump_json(exclude_defaults=True)}' for each in setups]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _name_of(setup: AgentSetup) -> str:
    return "+".join([setup.agent, *setup.middleware]) if setup.agent == TAKES_MIDDLEWARE else setup.agent


@cache
def _read() -> dict[str, Any]:
    shapes: dict[str, Any] = json.loads(FILE.read_text(encoding="utf-8"))
    return shapes
