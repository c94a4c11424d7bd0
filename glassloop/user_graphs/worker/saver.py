"""The checkpointer of one conversation. It serializes here, with the graph's own serializer, and Glassloop stores."""

from base64 import b64decode, b64encode
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.base.id import uuid6
from langgraph.checkpoint.serde.base import SerializerProtocol

from glassloop.config.keys import mask, unmask
from glassloop.log.to_json import jsonable
from glassloop.user_graphs.protocol import DEFAULT_SERIALIZER

from .link import Link
from .unsavable_values import ForgivingSerializer, without_unsaved


class Saver(BaseCheckpointSaver[int]):
    def __init__(self, link: Link, key: str, thread: str, serde: SerializerProtocol) -> None:
        super().__init__(serde=serde)
        self._link, self._key, self._thread = link, key, thread
        self.goes_on = False  # from the last checkpoint, so that every value in it is needed
        self._tell: Callable[[str], None] = lambda notice: None

    def serve(self, own_checkpointer: Any, tell: Callable[[str], None]) -> None:
        """Takes the serializer of the checkpointer that the graph was compiled with, if it has one."""
        self.serde, self._tell = ForgivingSerializer(getattr(own_checkpointer, "serde", self.serde)), tell

    def mark_start(self, turn: int, step: str = "") -> None:
        self._link.send(self._key, "mark_starts", [(turn, step, str(uuid6()))])

    def has_started(self, turn: int) -> bool:
        return bool(self._link.call(self._key, "has_started", turn))

    def is_empty(self) -> bool:
        return not self._link.call(self._key, "find", "", None, None)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return next(self.list(config), None)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        found = self._newest_first(_where(config), _where(before).get("checkpoint_id"))
        return islice((each for each in found if (filter or {}).items() <= each.metadata.items()), limit)

    def put(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata, new_versions: Any
    ) -> RunnableConfig:
        self._link.call(self._key, "put", *self._packed(config, checkpoint, metadata))
        return _address(_where(config), checkpoint["id"])

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._link.call(self._key, "put_writes", *self._packed_writes(config, writes, task_id, task_path))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        where = _where(config)
        found = await self._link.acall(self._key, "find", self._ns(where), where.get("checkpoint_id"), None)
        return self._unpacked(where, found) if found else None

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        for found in self.list(config, **options):
            yield found

    async def aput(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata, new_versions: Any
    ) -> RunnableConfig:
        await self._link.acall(self._key, "put", *self._packed(config, checkpoint, metadata))
        return _address(_where(config), checkpoint["id"])

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await self._link.acall(self._key, "put_writes", *self._packed_writes(config, writes, task_id, task_path))

    def _ns(self, where: dict[str, Any]) -> str:
        """A node may run a subgraph under a thread id of its own, which must not mix with ours."""
        thread, ns = where.get("thread_id", self._thread), where.get("checkpoint_ns", "")
        return str(ns) if thread == self._thread else f"{thread}/{ns}"

    def _newest_first(self, where: dict[str, Any], before: str | None) -> Iterator[CheckpointTuple]:
        while found := self._link.call(self._key, "find", self._ns(where), where.get("checkpoint_id"), before):
            yield self._unpacked(where, found)
            before = found["checkpoint"]["id"]

    def _packed(self, config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata) -> Sequence[Any]:
        where = _where(config)
        values = {name: self._dump(value) for name, value in checkpoint["channel_values"].items()}
        about = jsonable(get_checkpoint_metadata(config, metadata))
        return self._ns(where), where.get("checkpoint_id"), {**checkpoint, "channel_values": values}, about

    def _packed_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task: str, path: str
    ) -> Sequence[Any]:
        where, values = _where(config), [(channel, self._dump(value)) for channel, value in writes]
        return self._ns(where), where["checkpoint_id"], task, path, str(uuid6()), values

    def _unpacked(self, where: dict[str, Any], found: dict[str, Any]) -> CheckpointTuple:
        checkpoint = found["checkpoint"]
        checkpoint["channel_values"] = {name: self._load(value) for name, value in checkpoint["channel_values"].items()}
        parent = _address(where, found["parent"]) if found["parent"] else None
        writes = [(task, channel, self._load(value)) for task, channel, value in found["writes"]]
        saved = CheckpointTuple(_address(where, checkpoint["id"]), checkpoint, found["metadata"], parent, writes)
        return without_unsaved(saved, self.goes_on, self._tell)

    def _dump(self, value: Any) -> str:
        return dump(self.serde, value)

    def _load(self, text: str) -> Any:
        return load(self.serde, text)


def dump(serde: SerializerProtocol, value: Any) -> str:
    kind, data = serde.dumps_typed(value)
    return f"{kind}:{b64encode(mask(data)).decode()}"


def load(serde: SerializerProtocol, text: str) -> Any:
    kind, _, data = text.rpartition(":")
    serde = BaseCheckpointSaver.serde if kind.startswith(DEFAULT_SERIALIZER) else serde
    return serde.loads_typed((kind.removeprefix(DEFAULT_SERIALIZER), unmask(b64decode(data))))


def _where(config: RunnableConfig | None) -> dict[str, Any]:
    return (config or {}).get("configurable", {})


def _address(where: dict[str, Any], checkpoint: str) -> RunnableConfig:
    thread, ns = where.get("thread_id"), where.get("checkpoint_ns", "")
    return {"configurable": {"thread_id": thread, "checkpoint_ns": ns, "checkpoint_id": checkpoint}}
