"""Calls a graph as a watched program did: with its config and its input, and on the state that it had then."""

from typing import Any

from langchain_core.messages import messages_from_dict
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointMetadata, empty_checkpoint

from glassloop.log.program_call import ProgramCall
from glassloop.log.to_json import is_message
from glassloop.record.kept_values import revived
from glassloop.user_graphs.protocol import Task

from .load import Graph
from .saver import Saver

FIRST_CHECKPOINT: CheckpointMetadata = {"source": "update", "step": -1, "parents": {}}


def config_of(task: Task, call: ProgramCall) -> RunnableConfig:
    """It has none of the ids that an Agent Server adds, as the program gave none."""
    config: RunnableConfig = {"configurable": task.context | task.configurable | {"thread_id": task.thread}}
    if labels := call.labels:
        config |= {"metadata": dict(labels.metadata), "tags": list(labels.tags)}
        config |= {"recursion_limit": labels.recursion_limit} if labels.recursion_limit else {}
    return config


def input_of(call: ProgramCall) -> Any:
    return revived(call.given, None, "")


async def set_state(graph: Graph, config: RunnableConfig, saver: Saver, call: ProgramCall) -> None:
    """In the latest checkpoint itself, so that no reducer runs, and a pause there still waits for its answer."""
    values = {name: _with_messages(value) for name, value in call.channels.items() if name in graph.channels}
    if not (values or call.fresh_memory):
        return
    saved = None if call.fresh_memory else await saver.aget_tuple(config)
    checkpoint = saved.checkpoint if saved else empty_checkpoint()
    checkpoint["channel_values"] |= values
    checkpoint["channel_versions"] = dict.fromkeys(values, 1) | checkpoint["channel_versions"]
    await saver.aput(
        (saved and saved.parent_config) or config, checkpoint, saved.metadata if saved else FIRST_CHECKPOINT, {}
    )


def _with_messages(value: Any) -> Any:
    """The log has a state as JSON, from which only its messages can be made again."""
    if is_message(value):
        return messages_from_dict([{"type": value["type"], "data": value}])[0]
    if isinstance(value, dict):
        return {name: _with_messages(item) for name, item in value.items()}
    return [*map(_with_messages, value)] if isinstance(value, list) else value
