"""The names that we take from LangGraph although they are not public. No other module imports one.

`tests/record/test_private_api.py` says what we need of each, and fails when a release changes it.
"""

from langgraph._internal._runnable import RunnableCallable, RunnableSeq
from langgraph.func import _TaskFunction as TaskFunction
from langgraph.pregel._utils import find_subgraph_pregel
from langgraph.pregel._write import ChannelWrite, ChannelWriteEntry

__all__ = [
    "ChannelWrite",
    "ChannelWriteEntry",
    "RunnableCallable",
    "RunnableSeq",
    "TaskFunction",
    "find_subgraph_pregel",
]
