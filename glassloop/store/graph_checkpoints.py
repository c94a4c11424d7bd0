"""The checkpoints of a user's graph, kept by LangGraph's own saver for SQLite or PostgreSQL.

The graph's process serializes each value, and this process never loads one: a value is the text `TYPE:BASE64`.
A saver would store a growing value whole at every step, so it gets only a reference to an attachment.

Checkpoint ids sort by time. Each write and the start of each step get such an id too, as their `moment`, so a copy
can be cut back to just before any step, however deep in subgraphs it ran.
"""

from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from . import attachments
from .attachments import NewAttachments
from .database import Database, StoreError

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.base import CheckpointTuple

LONGEST_INLINE = 200  # characters of base64
ATTACHED = "@"  # and then a reference, in place of the base64

Json = dict[str, Any]


class GraphCheckpoints:
    """Of the conversation with this key."""

    def __init__(self, database: Database, key: str) -> None:
        self.database, self.key = database, key

    def mark_starts(self, starts: Iterable[Sequence[Any]]) -> None:
        """Each is a turn, a step or nothing for the turn itself, and a moment."""
        sql = "INSERT INTO step_starts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        if statements := [(sql, (self.key, *start)) for start in starts]:
            self.database.write(*statements)

    def has_started(self, turn: int | None = None) -> bool:
        """That turn, or any."""
        sql = "SELECT 1 FROM step_starts WHERE conversation = ? AND turn BETWEEN ? AND ? LIMIT 1"
        return bool(self.database.read(sql, self.key, *((0, 2**31 - 1) if turn is None else (turn, turn))))

    def put(self, ns: str, parent: str | None, checkpoint: Json, metadata: Json) -> None:
        values = checkpoint["channel_values"]
        stored = dict(zip(values, self._stored(values.values()), strict=True))
        self._put(ns, parent, checkpoint | {"channel_values": stored}, metadata)

    def put_writes(
        self, ns: str, checkpoint: str, task: str, path: str, moment: str, writes: Sequence[Sequence[str]]
    ) -> None:
        """Each write is a channel and a value."""
        stored = self._stored(value for _, value in writes)
        rows = [(channel, [moment, path, value]) for (channel, _), value in zip(writes, stored, strict=True)]
        with self.database.explained():
            self.database.checkpointer().put_writes(self._place(ns, checkpoint), rows, task, path)

    def find(self, ns: str, checkpoint: str | None, before: str | None) -> Json | None:
        """The one with this id; or else the latest, or the latest before another."""
        with self.database.explained():
            saver, place = self.database.checkpointer(), self._place(ns, checkpoint)
            found = [*saver.list(place, before=self._place(ns, before) if before else None, limit=1)]
        if not found:
            return None
        [saved] = found
        values, writes = saved.checkpoint["channel_values"], saved.pending_writes or []
        loaded = self._loaded(_values_in(saved))
        return {
            "parent": _parent_of(saved),
            "checkpoint": saved.checkpoint | {"channel_values": {name: loaded[v] for name, v in values.items()}},
            "metadata": saved.metadata,
            "writes": [(task, channel, loaded[value]) for task, channel, (_, _, value) in writes],
        }

    def copy_to(self, other: "GraphCheckpoints", turn: int, step: str, finished: Sequence[str]) -> bool:
        """As they stood before the step or, with none, before the turn. False if that step is not on record."""
        sql = "SELECT turn, step, moment FROM step_starts WHERE conversation = ?"
        starts = self.database.read(sql, self.key)
        # A turn may fail before it starts, and then the next one that started stands in for it.
        turns = range(turn, turn + 1 if step else 2**31)
        cuts = [moment for number, each, moment in starts if each == step and number in turns]
        if not starts or (step and not cuts):
            return not step
        cut = min(cuts, default="~")
        kept = [saved for saved in self._all() if saved.checkpoint["id"] <= cut]
        followed = {_parent_of(saved) for saved in kept}
        for place, saved in enumerate(kept):
            # Writes are saved in the background, so those of a step that had finished may bear a later moment.
            writes = [
                (task, channel, write)
                for task, channel, write in saved.pending_writes or []
                if write[0] <= cut or task in finished or saved.checkpoint["id"] in followed
            ]
            kept[place] = saved._replace(pending_writes=writes)
        references = [_reference_in(value) for saved in kept for value in _values_in(saved)]
        if uses := attachments.share(self.database.read, filter(None, references), other.key):
            self.database.write(*uses)
        other.mark_starts(start for start in starts if start[2] < cut)
        for saved in kept:
            other._put_whole(saved)
        return True

    def move_to(self, other: "GraphCheckpoints") -> None:
        """Into another database, which is given the attachments and the starts with the conversation."""
        for saved in self._all():
            other._put_whole(saved)

    def delete(self) -> None:
        """Its attachments go with the conversation, whose events may share them."""
        if self.has_started():  # otherwise LangGraph need not even be imported
            with self.database.explained():
                self.database.checkpointer().delete_thread(self.key)
            self.database.write(("DELETE FROM step_starts WHERE conversation = ?", (self.key,)))

    def _all(self) -> list["CheckpointTuple"]:
        with self.database.explained():
            return [*self.database.checkpointer().list({"configurable": {"thread_id": self.key}})]

    def _place(self, ns: str, checkpoint: str | None) -> "RunnableConfig":
        return {"configurable": {"thread_id": self.key, "checkpoint_ns": ns, "checkpoint_id": checkpoint}}

    def _put(self, ns: str, parent: str | None, checkpoint: Any, metadata: Any) -> None:
        with self.database.explained():
            self.database.checkpointer().put(self._place(ns, parent), checkpoint, metadata, {})

    def _put_whole(self, saved: "CheckpointTuple") -> None:
        from langgraph.checkpoint.base import WRITES_IDX_MAP

        ns, batches = saved.config["configurable"]["checkpoint_ns"], defaultdict(list)
        self._put(ns, _parent_of(saved), saved.checkpoint, saved.metadata)
        for task, channel, write in saved.pending_writes or []:
            batches[task, write[1], channel in WRITES_IDX_MAP].append((channel, write))
        with self.database.explained():
            for (task, path, _), writes in batches.items():
                self.database.checkpointer().put_writes(self._place(ns, saved.checkpoint["id"]), writes, task, path)

    def _stored(self, values: Iterable[str]) -> list[str]:
        new, stored = NewAttachments(), []
        for value in values:
            kind, _, data = value.rpartition(":")
            stored.append(value if len(data) <= LONGEST_INLINE else f"{kind}:{ATTACHED}{new.add(b64decode(data))}")
        if statements := new.statements(self.database.read, self.key):
            self.database.write(*statements)
        return stored

    def _loaded(self, stored: list[str]) -> dict[str, str]:
        references = {value: reference for value in stored if (reference := _reference_in(value))}
        try:
            data = attachments.load(self.database.read, references.values())
        except ValueError as error:
            cure = "Restore the database from a backup, or start a new conversation."
            raise StoreError(f"This conversation's checkpoint is damaged, and was left as it is. {cure}") from error
        return {value: value for value in stored} | {
            value: f"{value.rpartition(':')[0]}:{b64encode(data[reference]).decode()}"
            for value, reference in references.items()
        }


def _values_in(saved: "CheckpointTuple") -> list[str]:
    return [*saved.checkpoint["channel_values"].values(), *(write[2] for _, _, write in saved.pending_writes or [])]


def _reference_in(value: str) -> str:
    return value.rpartition(":")[2].partition(ATTACHED)[2]


def _parent_of(saved: "CheckpointTuple") -> str | None:
    return saved.parent_config["configurable"]["checkpoint_id"] if saved.parent_config else None
