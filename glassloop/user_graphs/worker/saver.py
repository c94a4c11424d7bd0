"""A checkpointer on one conversation's file. LangGraph's own for SQLite is a package that most projects lack."""

import hashlib
import json
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.base.id import uuid6

from glassloop.user_graphs import thread_files


class FileSaver(BaseCheckpointSaver[int]):
    """Each value, and each item of a list, is stored once however many checkpoints hold it."""

    def __init__(self, file: Path, thread: str) -> None:
        super().__init__()
        self._connection, self._thread, self._lock = thread_files.connect(file), thread, threading.RLock()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def mark_start(self, turn: int, step: str = "") -> None:
        with self._lock, self._connection:
            self._connection.execute("INSERT OR IGNORE INTO starts VALUES (?, ?, ?)", (turn, step, str(uuid6())))

    def has_started(self, turn: int) -> bool:
        return bool(self._read("SELECT 1 FROM starts WHERE turn = ? LIMIT 1", turn))

    def is_empty(self) -> bool:
        return not self._read("SELECT 1 FROM checkpoints LIMIT 1")

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return next(self.list(config, limit=1), None)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        where = (config or {}).get("configurable", {})
        ns, wanted = self._ns(where), where.get("checkpoint_id")
        last = (before or {}).get("configurable", {}).get("checkpoint_id") or "~"
        sql = "SELECT id FROM checkpoints WHERE ns = ? AND id BETWEEN ? AND ? AND id < ? ORDER BY id DESC LIMIT ?"
        ids = self._read(sql, ns, wanted or "", wanted or "~", last, -1 if filter or limit is None else limit)
        found = (self._load(where, checkpoint) for (checkpoint,) in ids)
        yield from islice((each for each in found if (filter or {}).items() <= each.metadata.items()), limit)

    def put(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata, new_versions: Any
    ) -> RunnableConfig:
        where = config["configurable"]
        body = self.serde.dumps_typed([{**checkpoint, "channel_values": {}}, get_checkpoint_metadata(config, metadata)])
        with self._lock, self._connection:
            channels = {
                name: [self._keep(item) for item in value] if type(value) is list else self._keep(value)
                for name, value in checkpoint["channel_values"].items()
            }
            row = (self._ns(where), checkpoint["id"], where.get("checkpoint_id"), *body, json.dumps(channels))
            self._connection.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?)", row)
        return _address(where, checkpoint["id"])

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        where = config["configurable"]
        with self._lock, self._connection:
            for place, (channel, value) in enumerate(writes):
                on_conflict = "REPLACE" if channel in WRITES_IDX_MAP else "IGNORE"  # as in LangGraph's own savers
                key = (self._ns(where), where["checkpoint_id"], task_id, WRITES_IDX_MAP.get(channel, place))
                row = (*key, task_path, channel, *self.serde.dumps_typed(value), str(uuid6()))
                self._connection.execute(f"INSERT OR {on_conflict} INTO writes VALUES (?,?,?,?,?,?,?,?,?)", row)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self.get_tuple(config)

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        for found in self.list(config, **options):
            yield found

    async def aput(self, *arguments: Any, **options: Any) -> RunnableConfig:
        return self.put(*arguments, **options)

    async def aput_writes(self, *arguments: Any, **options: Any) -> None:
        self.put_writes(*arguments, **options)

    def _ns(self, where: dict[str, Any]) -> str:
        """A node may run a subgraph under a thread id of its own, which must not mix with ours."""
        thread, ns = where.get("thread_id", self._thread), where.get("checkpoint_ns", "")
        return str(ns) if thread == self._thread else f"{thread}/{ns}"

    def _read(self, sql: str, *parameters: Any) -> Sequence[Any]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def _keep(self, value: Any) -> int:
        kind, body = self.serde.dumps_typed(value)
        digest = hashlib.sha256(kind.encode() + body).digest()
        if known := self._read("SELECT id FROM parts WHERE digest = ?", digest):
            return int(known[0][0])
        return self._connection.execute("INSERT INTO parts VALUES (NULL, ?, ?, ?)", (digest, kind, body)).lastrowid or 0

    def _part(self, part: int) -> Any:
        return self.serde.loads_typed(self._read("SELECT type, body FROM parts WHERE id = ?", part)[0])

    def _load(self, where: dict[str, Any], checkpoint_id: str) -> CheckpointTuple:
        key = self._ns(where), checkpoint_id
        sql = "SELECT parent, type, body, channels FROM checkpoints WHERE ns = ? AND id = ?"
        [(parent, kind, body, channels)] = self._read(sql, *key)
        checkpoint, metadata = self.serde.loads_typed((kind, body))
        for name, kept in json.loads(channels).items():
            checkpoint["channel_values"][name] = self._part(kept) if isinstance(kept, int) else [*map(self._part, kept)]
        sql = "SELECT task, channel, type, body FROM writes WHERE ns = ? AND checkpoint = ? ORDER BY path, task, place"
        writes = [(task, name, self.serde.loads_typed((t, b))) for task, name, t, b in self._read(sql, *key)]
        parent_address = _address(where, parent) if parent else None
        return CheckpointTuple(_address(where, checkpoint_id), checkpoint, metadata, parent_address, writes)


def _address(where: dict[str, Any], checkpoint: str) -> RunnableConfig:
    thread, ns = where.get("thread_id"), where.get("checkpoint_ns", "")
    return {"configurable": {"thread_id": thread, "checkpoint_ns": ns, "checkpoint_id": checkpoint}}
