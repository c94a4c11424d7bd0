"""The keys that a node returned and its graph's state does not have. No stream of LangGraph's shows them."""

from typing import Any

from langgraph.graph import StateGraph
from langgraph.types import Command

from glassloop.log.events import KeysDropped
from glassloop.log.to_json import valid_text

WHOLE_STATE = "__root__"  # the only channel of a state that is one value, and has no keys
MOST_KEYS = 20


def dropped_keys(step: str, builder: Any, returned: Any) -> KeysDropped | None:
    """`builder` is that of the compiled graph. A graph that is no `StateGraph` has none."""
    if not isinstance(builder, StateGraph) or WHOLE_STATE in builder.channels:
        return None
    dropped = []
    for each in returned if isinstance(returned, list | tuple) else [returned]:
        update = each.update if isinstance(each, Command) and each.graph is None else each
        if isinstance(update, dict):
            dropped += [key for key in update if key not in builder.channels and key not in builder.managed]
    # Keys such as `__interrupt__` are LangGraph's own.
    keys = [valid_text(key) for key in dropped if isinstance(key, str) and not key.startswith("__")]
    return KeysDropped(step=step, keys=tuple(keys[:MOST_KEYS]), state_keys=tuple(builder.channels)) if keys else None
