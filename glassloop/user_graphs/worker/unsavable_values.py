"""Lets a graph run on when its state holds something that cannot be saved, such as a lock or an open connection.

Only going on after a pause, and a fork, need the saved value. A new turn starts with that channel empty.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.serde.base import SerializerProtocol

from glassloop.config.errors import ExplainedError, summary
from glassloop.log.to_json import jsonable

UNSAVED = "unsaved"
CURE = "Keep that value out of the state, or annotate its channel with UntrackedValue."


@dataclass(frozen=True)
class Unsaved:
    """Stands in for a value that a checkpoint lacks."""

    reason: str
    cure: str


class ForgivingSerializer(SerializerProtocol):
    def __init__(self, inner: SerializerProtocol) -> None:
        self._inner = inner

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        try:
            return self._inner.dumps_typed(obj)
        except Exception as error:
            try:
                return self._inner.dumps_typed(_simplified(obj))
            except Exception:
                return UNSAVED, summary(error).encode(errors="replace")

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, content = data
        if kind == UNSAVED:
            return Unsaved(f"could not be saved ({content.decode()})", CURE)
        try:
            return self._inner.loads_typed(data)
        except Exception as error:
            if kind != "pickle":
                raise
            return Unsaved(f"could not be unpickled ({summary(error)})", "Put its class back, or ask again.")


def _simplified(value: Any) -> Any:
    """One of numpy's numbers, or one tool's artifact, must not cost the whole channel."""
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        return value.item()
    if isinstance(value, ToolMessage):
        return value.model_copy(update={"artifact": jsonable(value.artifact)})
    if type(value) is dict:
        return {name: _simplified(item) for name, item in value.items()}
    return [_simplified(item) for item in value] if type(value) is list else value


def without_unsaved(saved: CheckpointTuple, is_needed: bool, tell: Callable[[str], None]) -> CheckpointTuple:
    """`is_needed` when the graph is to go on from this checkpoint."""
    values, writes = saved.checkpoint["channel_values"], saved.pending_writes or []
    pairs = [*values.items(), *((channel, value) for _, channel, value in writes)]
    lost = {name: value for name, value in pairs if isinstance(value, Unsaved)}
    for name, value in lost.items():
        what = "A step's input or result" if name.startswith("__") else f"The channel {name}"
        if is_needed:
            raise ExplainedError(f"{what} {value.reason}, so the graph cannot go on from here. {value.cure}")
        if not name.startswith("__"):
            tell(f"{what} {value.reason}, so this turn starts without it.")
        values.pop(name, None)
    return saved._replace(pending_writes=[write for write in writes if write[1] not in lost])
