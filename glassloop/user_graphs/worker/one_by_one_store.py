"""The base of our LangGraph stores, which do a batch's operations one at a time."""

import asyncio
from abc import abstractmethod
from collections.abc import Iterable

from langgraph.store.base import BaseStore, Op, PutOp, Result


class OneByOneStore(BaseStore):
    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Writes come last, as in LangGraph's own stores."""
        ordered = sorted(enumerate(ops), key=lambda each: isinstance(each[1], PutOp))
        results = {place: self._do(op) for place, op in ordered}
        return [results[place] for place in sorted(results)]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    @abstractmethod
    def _do(self, op: Op) -> Result: ...
