"""The names that we take from LangGraph although they are not public. No other module imports one.

`tests/record/test_private_api.py` says what we need of each, and fails when a release changes it.
"""

from typing import Any

from langgraph._internal._constants import CONFIG_KEY_RUNTIME, ERROR, INTERRUPT, PUSH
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
    "CONFIG_KEY_RUNTIME",
    "ERROR",
    "INTERRUPT",
    "PUSH",
    "BranchSpec",
    "ChannelWrite",
    "ChannelWriteEntry",
    "PregelLoop",
    "RunnableCallable",
    "RunnableSeq",
    "TaskFunction",
    "find_subgraph_pregel",
    "read_channels",
    "retry",
    "runner",
    "server_runtimes",
    "without_injected_args",
]


def without_injected_args(tool: Any, args: dict[str, Any]) -> Any:
    """What the model gave a tool, without the state, store and runtime that `ToolNode` adds."""
    return tool._filter_injected_args(args) if hasattr(tool, "_filter_injected_args") else args


def server_runtimes() -> tuple[Any, Any]:
    """The classes of the `ServerRuntime` that a factory gets: for a look at its graph, and for a run."""
    from langgraph_sdk.runtime import _ExecutionRuntime, _ReadRuntime  # not in older versions

    return _ReadRuntime, _ExecutionRuntime
