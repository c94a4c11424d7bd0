"""A checkpointer for the plain loops. They pause only if the gate asks, so most turns never open the real one."""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver

from .tool_gate import Gate


class PausedOnlySaver(InMemorySaver):
    """For a run with `durability="exit"`, which saves once, when it is known whether the gate has asked."""

    def __init__(self, gate: Gate, real: Callable[[], BaseCheckpointSaver[Any]]) -> None:
        super().__init__()
        self._gate, self._real = gate, real

    def put(self, config: RunnableConfig, *checkpoint: Any, **more: Any) -> RunnableConfig:
        return self._real().put(config, *checkpoint, **more) if self._gate.has_asked else config

    def put_writes(self, config: RunnableConfig, *writes: Any, **more: Any) -> None:
        if self._gate.has_asked:
            self._real().put_writes(config, *writes, **more)
