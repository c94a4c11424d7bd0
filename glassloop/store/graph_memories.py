"""What a user's graph remembers between conversations, kept by LangGraph's own store for SQLite or PostgreSQL."""

import hashlib
import time
from collections.abc import Sequence
from typing import Any

from .database import Database

EVERYTHING = 2**31 - 1

Entry = dict[str, Any]  # an item as the graph's process packed it; `namespace`, `key`, `created` and `updated` are ours


def label_of(owner: str) -> str:
    """A namespace's labels may hold no dot, and an email address has one."""
    return hashlib.sha256(owner.encode()).hexdigest()[:16]


class GraphMemories:
    """Of one person in one project. `root` starts each of their namespaces in the shared store."""

    def __init__(self, database: Database, root: Sequence[str]) -> None:
        self.database, self.root = database, tuple(root)

    def get(self, namespace: Sequence[str], key: str) -> Entry | None:
        from langgraph.store.base import GetOp

        item = self._do(GetOp((*self.root, *namespace), key))
        return item.value if item else None

    def under(self, prefix: Sequence[str]) -> list[Entry]:
        """The oldest first."""
        from langgraph.store.base import SearchOp

        items = self._do(SearchOp((*self.root, *prefix), limit=EVERYTHING))
        return sorted((item.value for item in items), key=lambda entry: entry["created"])

    def put(self, namespace: Sequence[str], key: str, entry: Entry | None) -> None:
        """None deletes it."""
        from langgraph.store.base import PutOp

        if entry is not None:
            now, old = time.time(), self.get(namespace, key)
            entry = entry | {
                "namespace": namespace,
                "key": key,
                "created": old["created"] if old else now,
                "updated": now,
            }
        self._do(PutOp((*self.root, *namespace), key, entry))

    def _do(self, operation: Any) -> Any:
        with self.database.explained():
            return self.database.memory_store().batch([operation])[0]
