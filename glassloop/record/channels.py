"""Changes the channels of a running graph or subgraph, as if an update had come just before the step."""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from langgraph.channels import LastValue
from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

from glassloop.config.errors import UsageError, summary
from glassloop.log.decisions import check_channels
from glassloop.log.events import Edit

from .adapter.local_graph import loop_of
from .commands import OVERWRITE
from .graph_spans import GraphSpan, StepSpan


def update(graph: GraphSpan, edits: Sequence[Edit]) -> None:
    """Makes all the edits, or raises `UsageError` and makes none."""
    loop = loop_of(graph)
    assert loop  # a step on an Agent Server is never edited
    known = [name for name in loop.state_keys if not name.startswith("__")]
    check_channels([edit.target for edit in edits], known)
    changed: dict[str, Any] = {}
    for edit in edits:
        channel = changed.setdefault(edit.target, loop.channels[edit.target].copy())
        try:
            channel.update([_write_for(channel, edit.value)])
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


def _write_for(channel: Any, value: Any) -> Any:
    """A whole new value is given the channel's type, so that JSON becomes the model or dataclass that nodes expect."""
    overwrites = isinstance(value, dict) and list(value) == [OVERWRITE]
    if not (overwrites or isinstance(channel, LastValue)):
        return value
    value = value[OVERWRITE] if overwrites else value
    with suppress(PydanticUserError):  # a type that JSON cannot hold
        value = TypeAdapter(channel.ValueType).validate_python(value)
    has_reducer = hasattr(channel, "operator") or hasattr(channel, "reducer")
    return {OVERWRITE: value} if has_reducer else value
