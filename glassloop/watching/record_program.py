"""Runs inside the watched program: gives each graph run a recorder that writes to the spool."""

import sys
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.runnables import ensure_config
from langgraph.types import Command

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import summary
from glassloop.config.find_keys import names_a_key
from glassloop.config.keys import HIDDEN, RunKeys
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log.program_call import stored_input
from glassloop.log.shape import Shape
from glassloop.log.to_json import described, jsonable, to_json, valid_text
from glassloop.record import hooks
from glassloop.record.blueprint.read import blueprint_of
from glassloop.record.fail_safe import library_versions
from glassloop.record.kept_values import kept
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import RunContext
from glassloop.record.run_labels import labels_of
from glassloop.record.spans import Span

from .question import question_in
from .spool import Header, Spool

NO_LIMITS = Limits(max_model_calls=sys.maxsize)
NOT_CONTEXT = ("__", "checkpoint_", "thread_id")  # the entries of `configurable` that LangGraph itself uses

last_asked: tuple[Path | None, bool] = None, False  # the arguments of `record_into`, to go back to
_shapes: WeakKeyDictionary[Any, Shape] = WeakKeyDictionary()


def record_into(folder: Path | None, no_http: bool = False) -> None:
    """None stops it."""
    global last_asked
    last_asked = folder, no_http
    hooks.record_every_run(partial(_begin, Spool(folder), no_http) if folder else None)


def _begin(spool: Spool, no_http: bool, graph: Any, given: Any, config: Any, context: Any) -> Span | None:
    try:
        keys = RunKeys()
        if not (file := spool.begin(_header(graph, given, config, context, keys))):
            return None
        recorder = Recorder(RunContext(partial(spool.add, file), NO_LIMITS), keys=keys)
    except Exception as error:
        spool.complain(f"{summary(error)} ({library_versions()})")
        return None
    recorder.is_watching, recorder.records_http = True, not no_http
    with recorder.fail_safe:
        shape = _shapes.get(graph) or _shapes.setdefault(graph, blueprint_of(graph).shape)
        recorder.entrypoints = shape.entrypoints
        recorder.run_context.record(e.GraphBuilt(shape=shape))
    with recorder.fail_safe:
        recorder.run_context.record(labels_of(graph, config, context))
    return recorder.root


def _header(graph: Any, given: Any, config: Any, context: Any, keys: RunKeys) -> Header:
    configurable = _configurable(graph, config)
    thread = configurable.get("thread_id")
    keys.never_hide(thread := "" if thread is None else valid_text(str(thread)))
    keys.add_environment()  # the program may have loaded a .env since its last run
    setup = AgentSetup(graph=valid_text(graph.get_name()), context=_context(configurable, context, keys))
    question = question_in(given)
    whole_input = keys.hide(stored_input(to_json(kept(given)), question))  # first: it may name a key in the question
    return Header(
        start=e.TurnStarted(question=keys.hide(question), input=whole_input, setup=setup),
        thread=thread,
        resumes=given is None or isinstance(given, Command),
        answer=keys.hide_in_data(jsonable(given.resume)) if isinstance(given, Command) else None,
    )


def _configurable(graph: Any, config: Any) -> dict[str, Any]:
    inherited = ensure_config()["configurable"]
    if "checkpoint_ns" in inherited:  # from a node whose run has ended, and this run is no turn of that one's thread
        inherited = {}
    with_configurable: Any = {"configurable": {}, **(config or {})}
    given = ensure_config(with_configurable)["configurable"]
    return {**(graph.config or {}).get("configurable", {}), **inherited, **given}


def _context(configurable: dict[str, Any], context: Any, keys: RunKeys) -> str:
    """An entry that is a key is left out, so that a fork or a replay takes its own from the environment."""
    own = {name: value for name, value in configurable.items() if not described(name).startswith(NOT_CONTEXT)}
    values: dict[str, Any] = {}
    for each in (jsonable(own), jsonable(context)):
        values |= each if isinstance(each, dict) else {}
    hidden = keys.hide_in_data(values)
    shown = {name: value for name, value in hidden.items() if not (names_a_key(name) or value == HIDDEN)}
    return to_json(shown) if shown else ""
