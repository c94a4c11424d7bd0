"""LangGraph's own saver and store. Their writes are upserts, so they too can wait for a restart and try again."""

from functools import partial
from typing import Any

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore

from glassloop.store.serializer import Serializer

from .pool import Pool

__all__ = ["PatientSaver", "PatientStore", "PostgresSaver", "PostgresStore"]


class PatientSaver(PostgresSaver):
    def __init__(self, pool: Pool) -> None:
        super().__init__(pool.connections, serde=Serializer())
        self._patiently = pool.patiently

    def get_tuple(self, *args: Any, **options: Any) -> Any:
        return self._patiently(partial(super().get_tuple, *args, **options))

    def list(self, *args: Any, **options: Any) -> Any:
        listing = super().list
        return iter(self._patiently(lambda: [*listing(*args, **options)]))

    def put(self, *args: Any, **options: Any) -> Any:
        return self._patiently(partial(super().put, *args, **options))

    def put_writes(self, *args: Any, **options: Any) -> None:
        self._patiently(partial(super().put_writes, *args, **options))

    def delete_thread(self, thread_id: str) -> None:
        self._patiently(partial(super().delete_thread, thread_id))


class PatientStore(PostgresStore):
    def __init__(self, pool: Pool) -> None:
        super().__init__(pool.connections)
        self._patiently = pool.patiently

    def batch(self, ops: Any) -> Any:
        return self._patiently(partial(super().batch, list(ops)))
