"""Runs inside the watched program: gives each graph run a recorder that writes to the spool."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.messages import convert_to_messages
from langchain_core.runnables import ensure_config
from langgraph.types import Command

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import summary
from glassloop.config.keys import NAME_OF_A_KEY, guard, guard_environment
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log.shape import Shape
from glassloop.log.to_json import jsonable, to_json, valid_text
from glassloop.record import hooks
from glassloop.record.blueprint.read import blueprint_of
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import RunContext

from .spool import Header, Spool

NO_LIMITS = Limits(max_model_calls=sys.maxsize)
NOT_CONTEXT = ("__", "checkpoint_", "thread_id")  # the entries of `configurable` that LangGraph itself uses

recording_into: Path | None = None
_shapes: WeakKeyDictionary[Any, Shape] = WeakKeyDictionary()


def record_into(folder: Path | None) -> None:
    """None stops it."""
    global recording_into
    recording_into = folder
    hooks.record_every_run(partial(_begin, Spool(folder)) if folder else None)


def _begin(spool: Spool, graph: Any, given: Any, config: Any, context: Any) -> Recorder | None:
    try:
        guard_environment()  # the program may have loaded a .env since its last run
        shape = _shapes.get(graph) or _shapes.setdefault(graph, blueprint_of(graph).shape)
        file = spool.begin(_header(graph, given, config, context))
    except Exception as error:
        spool.complain(summary(error))
        return None
    if not file:
        return None
    spool.add(file, e.GraphBuilt(shape=shape))
    recorder = Recorder(RunContext(partial(spool.add, file), NO_LIMITS))
    recorder.entrypoints = shape.entrypoints
    return recorder


def _header(graph: Any, given: Any, config: Any, context: Any) -> Header:
    configurable = (graph.config or {}).get("configurable", {}) | ensure_config(config).get("configurable", {})
    setup = AgentSetup(graph=valid_text(graph.get_name()), context=_context(configurable, context))
    return Header(
        start=e.TurnStarted(question=_question(given), setup=setup),
        thread=valid_text(str(configurable.get("thread_id", ""))),
        resumes=given is None or isinstance(given, Command),
        answer=jsonable(given.resume) if isinstance(given, Command) else None,
    )


def _question(given: Any) -> str:
    """The text, if the input is one message from a person. Any other input as JSON."""
    if isinstance(given, Mapping) and given.keys() == {"messages"}:
        with suppress(ValueError, TypeError, NotImplementedError):
            listed = given["messages"]
            [message] = convert_to_messages(listed if isinstance(listed, list) else [listed])
            if message.type == "human" and isinstance(message.content, str) and message.content.strip():
                return valid_text(message.content)
    return to_json(given)


def _context(configurable: dict[str, Any], context: Any) -> str:
    values = jsonable({name: value for name, value in configurable.items() if not name.startswith(NOT_CONTEXT)})
    values |= given if isinstance(given := jsonable(context), dict) else {}
    for name in [name for name in values if NAME_OF_A_KEY.search(name)]:
        guard(str(values.pop(name)))
    return to_json(values) if values else ""
