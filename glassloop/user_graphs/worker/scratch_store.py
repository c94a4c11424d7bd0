"""A store that reads through to the real one and keeps its writes in memory, so that they can be thrown away."""

import threading
from dataclasses import dataclass, field
from typing import Any

from langgraph.store.base import BaseStore, GetOp, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp
from langgraph.store.memory import InMemoryStore

from .one_by_one_store import OneByOneStore

EVERYTHING = 2**31 - 1


@dataclass
class ScratchWrites:
    """What has been written to a scratch store."""

    items: InMemoryStore
    touched: set[tuple[tuple[str, ...], str]] = field(default_factory=set)  # written or deleted: namespace and key
    lock: threading.Lock = field(default_factory=threading.Lock)


class Overlay(OneByOneStore):
    def __init__(self, real: BaseStore | None, changes: ScratchWrites) -> None:
        """With no `real` store, it starts empty."""
        self._real, self._changes = real, changes
        self.supports_ttl = bool(real and real.supports_ttl)

    def _do(self, op: Op) -> Result:
        if isinstance(op, PutOp):
            self._in_changes(op)
            self._changes.touched.add((op.namespace, op.key))
            return None
        if isinstance(op, GetOp):
            is_changed = not self._real or (op.namespace, op.key) in self._changes.touched
            found: Result = self._in_changes(op) if is_changed else self._in_real(op._replace(refresh_ttl=False))
            return found
        return self._search(op) if isinstance(op, SearchOp) else self._namespaces(op)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """Each store embeds the query for itself, so one that has nothing there is not asked."""
        anything = SearchOp(op.namespace_prefix, limit=1, refresh_ttl=False)
        wide = op._replace(offset=0, limit=op.offset + op.limit + len(self._changes.touched), refresh_ttl=False)
        found: list[SearchItem] = []
        if has_old_items := bool(self._in_real(anything)):
            found += [item for item in self._in_real(wide) if (item.namespace, item.key) not in self._changes.touched]
        if self._in_changes(anything) or not has_old_items:
            found += self._in_changes(wide)
        found.sort(key=lambda item: (item.score is None, -(item.score or 0)))
        return found[op.offset : op.offset + op.limit]

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        every = op._replace(offset=0, limit=EVERYTHING)
        found = sorted({*self._in_real(every), *self._in_changes(every)})
        not_empty = [each for each in found if self._search(SearchOp(each, limit=1))]
        return not_empty[op.offset : op.offset + op.limit]

    def _in_real(self, op: Op) -> Any:
        return self._real.batch([op])[0] if self._real else []

    def _in_changes(self, op: Op) -> Any:
        with self._changes.lock:
            return self._changes.items.batch([op])[0]
