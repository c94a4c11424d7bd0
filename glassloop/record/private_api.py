"""The names that we take from LangGraph and LangChain although they are not public. No other module imports one.

`tests/record/test_private_api.py` says what we need of each, and fails when a release changes it.
"""

from collections.abc import Iterator
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools.base import _is_injected_arg_type, get_all_basemodel_annotations
from langgraph._internal._constants import (
    CONFIG_KEY_RUNTIME,
    CONFIG_KEY_SCRATCHPAD,
    CONFIG_KEY_SEND,
    ERROR,
    INTERRUPT,
    PUSH,
    RESUME,
)
from langgraph._internal._runnable import RunnableCallable, RunnableSeq
from langgraph.func import _TaskFunction as TaskFunction
from langgraph.graph._branch import BranchSpec
from langgraph.pregel import _retry as retry
from langgraph.pregel import _runner as runner
from langgraph.pregel._io import read_channels
from langgraph.pregel._loop import PregelLoop
from langgraph.pregel._utils import find_subgraph_pregel
from langgraph.pregel._write import ChannelWrite, ChannelWriteEntry

__all__ = [
    "AGENERATE",
    "CONFIG_KEY_RUNTIME",
    "CONFIG_KEY_SCRATCHPAD",
    "CONFIG_KEY_SEND",
    "ERROR",
    "GENERATE",
    "INTERRUPT",
    "PUSH",
    "RESUME",
    "BranchSpec",
    "ChannelWrite",
    "ChannelWriteEntry",
    "PregelLoop",
    "RunnableCallable",
    "RunnableSeq",
    "TaskFunction",
    "check_arguments",
    "decision_message",
    "find_subgraph_pregel",
    "read_channels",
    "retry",
    "runner",
    "server_runtimes",
    "stream_unreported",
    "with_edit_notice",
    "without_injected_args",
]


GENERATE, AGENERATE = "_generate_with_cache", "_agenerate_with_cache"  # of a chat model; every `invoke` calls one


def stream_unreported(model: Any, messages: Any, **options: Any) -> Iterator[Any]:
    """A chat model's chunks. Its public `stream` would report a model call of its own, inside the caller's."""
    yield from model._stream(messages, **options)


def check_arguments(tool: Any, given: Any, call: str) -> None:
    """Raises as the tool would if they do not fit its schema, and does not run it."""
    tool._parse_input(dict(given) if isinstance(given, dict) else given, call)


def without_injected_args(tool: Any, args: dict[str, Any]) -> Any:
    """What the model gave a tool, without the state, store and runtime that `ToolNode` adds."""
    if hasattr(tool, "_filter_injected_args"):  # langchain-core 1.0.0 lacks it
        return tool._filter_injected_args(args)
    types = get_all_basemodel_annotations(tool.args_schema) if isinstance(tool.args_schema, type) else {}
    return {name: value for name, value in args.items() if not _is_injected_arg_type(types.get(name))}


def decision_message(call: ToolCall, decision: Any) -> ToolMessage:
    """What `HumanInTheLoopMiddleware` tells the model of a call that a person turned down."""
    from langchain.agents.middleware.human_in_the_loop import _answer_message  # a user's project may lack `langchain`

    return _answer_message(call, decision)


def with_edit_notice(result: ToolMessage, action: Any) -> ToolMessage:
    """The result with that middleware's notice that a person edited the call."""
    from langchain.agents.middleware import HumanInTheLoopMiddleware

    return HumanInTheLoopMiddleware[Any, Any, Any]({})._prepend_notice(result, action)


def server_runtimes() -> tuple[Any, Any]:
    """The classes of the `ServerRuntime` that a factory gets: for a look at its graph, and for a run."""
    from langgraph_sdk.runtime import _ExecutionRuntime, _ReadRuntime  # not in older versions

    return _ReadRuntime, _ExecutionRuntime
