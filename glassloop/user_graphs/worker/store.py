"""The store that an Agent Server would give a graph: LangGraph's in-memory one, with a journal that outlives it."""

import asyncio
import json
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from langgraph.store.base import Op, PutOp, Result
from langgraph.store.memory import InMemoryStore

from glassloop.log.to_json import to_json


class Stores:
    """One for each journal, and so for each person."""

    def __init__(self, index: dict[str, Any] | None, find: Callable[[str], Any]) -> None:
        self._index, self._find = index, find
        self._stores: dict[Path, JournalledStore] = {}

    def at(self, journal: Path) -> "JournalledStore":
        if journal not in self._stores:
            index: Any = self._index
            if index and ".py:" in str(index.get("embed")):  # otherwise it is `provider:model`
                index = index | {"embed": self._find(index["embed"])}
            self._stores[journal] = JournalledStore(journal, index)
        return self._stores[journal]


class JournalledStore(InMemoryStore):
    def __init__(self, journal: Path, index: Any) -> None:
        super().__init__(index=index)
        self._journal, self._restored = journal, False
        self._lock, self._restoring = threading.Lock(), asyncio.Lock()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        with self._lock:
            if not self._restored:  # only now, as an index calls a model
                super().batch(self._past_puts())
                self._restored = True
        ops = list(ops)
        results = super().batch(ops)
        self._record(ops)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        async with self._restoring:
            if not self._restored:
                await super().abatch(self._past_puts())
                self._restored = True
        ops = list(ops)
        results = await super().abatch(ops)
        self._record(ops)
        return results

    def _record(self, ops: list[Op]) -> None:
        if puts := [f"\n{to_json(op)}" for op in ops if isinstance(op, PutOp)]:
            self._journal.parent.mkdir(parents=True, exist_ok=True)
            with self._lock, self._journal.open("a", encoding="utf-8") as journal:
                journal.writelines(puts)

    def _past_puts(self) -> list[Op]:
        puts: list[Op] = []
        for line in self._journal.read_bytes().splitlines() if self._journal.exists() else ():
            with suppress(ValueError):  # a kill may have cut a line short
                namespace, *rest = json.loads(line)
                puts.append(PutOp(tuple(namespace), *rest))
        return puts
