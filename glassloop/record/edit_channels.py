"""Changes the channels of a running graph or subgraph, as if an update had come just before the step."""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import langgraph.types
from langchain_core.messages import RemoveMessage
from langgraph.channels import BinaryOperatorAggregate, LastValue
from langgraph.graph.message import REMOVE_ALL_MESSAGES, add_messages
from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

from glassloop.config.errors import UsageError, summary
from glassloop.log.decisions import check_channels
from glassloop.log.events import Edit

from .adapter.local_graph import loop_of
from .graph_spans import GraphSpan, StepSpan
from .turn_commands import OVERWRITE


def update(graph: GraphSpan, edits: Sequence[Edit]) -> None:
    """Makes all the edits, or raises `UsageError` and makes none."""
    loop = loop_of(graph)
    assert loop  # a step on an Agent Server is never edited
    known = [name for name in loop.state_keys if not name.startswith("__")]
    check_channels([edit.target for edit in edits], known)
    changed: dict[str, Any] = {}
    for edit in edits:
        try:
            changed[edit.target] = _updated(changed.get(edit.target, loop.channels[edit.target]), edit.value)
        except ValidationError as error:
            raise UsageError(f"The value for {edit.target} is wrong. {error.errors()[0]['msg']}.") from error
        except Exception as error:
            raise UsageError(f"The reducer of {edit.target} refused that value. {summary(error)}") from error
    for name, channel in changed.items():
        loop.replace_channel(name, channel)
    graph.report_state()


def read_again(step: StepSpan, names: Sequence[str]) -> None:
    """The step's input was read from the channels before they changed. That of a `Send` never was."""
    if step.has_own_input or not (loop := loop_of(step.graph)):
        return
    reads = loop.channels_read_by(step.step)
    values = {name: loop.channels[name].get() for name in names if name == reads or name in list(reads)}
    if isinstance(reads, str):
        step.input = values.get(reads, step.input)
    elif isinstance(step.input, BaseModel):
        step.input = step.input.model_copy(update=values)
    elif isinstance(step.input, dict):
        step.input = step.input | values
    else:
        step.input = dataclasses.replace(step.input, **values)


def overwriting(channel: Any, value: Any) -> Any:
    """The write that gives a channel this whole value, past its reducer if it has one."""
    reducer = getattr(channel, "operator", None) or getattr(channel, "reducer", None)
    if not reducer:
        return value
    if hasattr(langgraph.types, "Overwrite"):  # LangGraph 1.0.0 lacks it
        return {OVERWRITE: value}
    if reducer is add_messages:
        return [RemoveMessage(REMOVE_ALL_MESSAGES), *value]
    raise UsageError("The project's LangGraph cannot write past a reducer. Upgrade it, or fork from an earlier step.")


def _updated(channel: Any, value: Any) -> Any:
    """A copy of the channel after this update."""
    overwrites = isinstance(value, dict) and list(value) == [OVERWRITE]
    if overwrites or isinstance(channel, LastValue):
        value = value[OVERWRITE] if overwrites else value
        with suppress(PydanticUserError):  # a type that JSON cannot hold
            value = TypeAdapter(channel.ValueType).validate_python(value)  # the model or dataclass that nodes expect
        if isinstance(channel, BinaryOperatorAggregate):
            return channel.from_checkpoint(value)
        value = overwriting(channel, value)
    channel = channel.copy()
    channel.update([value])
    return channel
