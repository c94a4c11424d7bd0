"""The cache for a built-in graph's nodes. LangGraph's own keeps each result until the same key is asked for again."""

from collections.abc import Mapping
from typing import Any

from langgraph.cache.base import FullKey
from langgraph.cache.memory import InMemoryCache

MOST_RESULTS = 100  # of each node


class NodeCache(InMemoryCache[Any]):
    def set(self, keys: Mapping[FullKey, tuple[Any, int | None]]) -> None:
        with self._lock:
            super().set(keys)
            for results in self._cache.values():
                for oldest in list(results)[:-MOST_RESULTS]:
                    del results[oldest]
