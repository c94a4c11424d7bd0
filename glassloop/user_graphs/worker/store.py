"""The store that an Agent Server would give a graph. Glassloop keeps its items, so every copy of the app has them.

To filter, rank or list, the items in question are put in LangGraph's own in-memory store, which then does the work.
"""

import asyncio
import hashlib
import json
from array import array
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchItem, SearchOp, ensure_embeddings
from langgraph.store.memory import InMemoryStore

from glassloop.config.scratch_store import ScratchStore
from glassloop.log.to_json import jsonable, to_json
from glassloop.user_graphs.protocol import MOST_MEMORIES, BrowseStore, Memory, Project

from .link import Link
from .load import graph_from
from .one_by_one_store import OneByOneStore
from .saver import Saver, dump, load
from .scratch_store import Overlay, ScratchWrites

Entry = dict[str, Any]  # an item as Glassloop keeps it


class Storage:
    """Makes the checkpointer and the store of each run, as langgraph.json describes them."""

    def __init__(self, link: Link, project: Project, find: Callable[[str], Any]) -> None:
        self.link, self.index, self._find = link, project.index, find
        self._serde = JsonPlusSerializer(pickle_fallback=project.pickles)
        self._changes: dict[str, dict[BaseStore | None, ScratchWrites]] = {}  # of each scratch store, by its name

    def saver(self, key: str, thread: str) -> Saver:
        return Saver(self.link, key, thread, self._serde)

    def store(self, root: tuple[str, ...]) -> "LinkedStore":
        return LinkedStore(self, root)

    def stand_in(self, real: BaseStore, scratch: ScratchStore | None) -> BaseStore:
        """The store that a run gets in place of this one, which may be ours or the graph's own."""
        if not scratch or isinstance(real, Overlay):
            return real
        index: Any = getattr(real, "index_config", None)
        if isinstance(real, LinkedStore) and self.index:
            index = self.index | {"embed": KeptEmbeddings(self, {})}
        # A factory may open a database anew for each run, but a new store in memory must have forgotten everything.
        whose = real if isinstance(real, InMemoryStore) else None
        writes = self._changes.setdefault(scratch.name, {}).setdefault(whose, ScratchWrites(InMemoryStore(index=index)))
        return Overlay(None if scratch.empty else real, writes)

    def drop_scratch_store(self, name: str) -> None:
        self._changes.pop(name, None)

    async def browse(self, found: Any, wanted: BrowseStore) -> tuple[Memory, ...] | None:
        """None if the graph has a store of its own, which is not to be shown."""
        async with graph_from(found, {"configurable": {}}, ours := self.store(wanted.root)) as graph:
            store = graph.store or ours
            if store is not ours and not wanted.own_store_too:
                return None
            items = await store.asearch((), limit=MOST_MEMORIES)
        return tuple(Memory(**jsonable({name: item.dict()[name] for name in Memory.model_fields})) for item in items)

    @cached_property
    def embeddings(self) -> Embeddings:
        named = str((self.index or {}).get("embed"))
        return ensure_embeddings(self._find(named) if ".py:" in named else named)  # otherwise `provider:model`


class LinkedStore(OneByOneStore):
    def __init__(self, storage: Storage, root: tuple[str, ...]) -> None:
        self._storage, self._link, self._root = storage, storage.link, root

    def _do(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            entry = self._link.call(self._root, "get", op.namespace, op.key)
            return Item(**_fields(entry)) if entry else None
        if isinstance(op, PutOp):
            self._link.call(self._root, "put", op.namespace, op.key, None if op.value is None else self._entry(op))
            return None
        entries = self._link.call(self._root, "under", op.namespace_prefix if isinstance(op, SearchOp) else ())
        by_address = {(tuple(entry["namespace"]), entry["key"]): entry for entry in entries}
        vectors = {name: vector for entry in entries for name, vector in entry.get("vectors", {}).items()}
        working = self._in_memory(vectors) if isinstance(op, SearchOp) and op.query else InMemoryStore()
        for address, entry in by_address.items():
            working.batch([PutOp(*address, _value(entry), entry["index"])])
        found: Any = working.batch([op])[0]
        if isinstance(op, SearchOp):
            return [SearchItem(**_fields(by_address[item.namespace, item.key]), score=item.score) for item in found]
        return list(found)

    def _entry(self, op: PutOp) -> Entry:
        self._in_memory(vectors := dict[str, str]()).batch([op._replace(ttl=None)])
        entry = {"json": to_json(op.value), "index": op.index, "vectors": vectors}
        with suppress(Exception):  # what cannot be compared or serialized is remembered as its JSON
            if json.loads(to_json(op.value)) != op.value:  # such as a date, or a Pydantic model
                entry["exact"] = dump(BaseCheckpointSaver.serde, op.value)
        return entry

    def _in_memory(self, vectors: dict[str, str]) -> InMemoryStore:
        index: Any = self._storage.index and self._storage.index | {"embed": KeptEmbeddings(self._storage, vectors)}
        return InMemoryStore(index=index)


@Embeddings.register  # Not a subclass, or the recorder would log each cache hit as an embedding.
class KeptEmbeddings:
    """Embeds only the texts that have no vector yet, and adds theirs to `vectors`."""

    def __init__(self, storage: Storage, vectors: dict[str, str]) -> None:
        self._storage, self._vectors = storage, vectors

    def embed_query(self, text: str) -> list[float]:
        return self._storage.embeddings.embed_query(text)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        if new := [text for text in texts if self._name(text) not in self._vectors]:
            for text, vector in zip(new, self._storage.embeddings.embed_documents(new), strict=True):
                self._vectors[self._name(text)] = b64encode(array("f", vector)).decode()
        return [array("f", b64decode(self._vectors[self._name(text)])).tolist() for text in texts]

    async def aembed_query(self, text: str) -> list[float]:
        return await asyncio.to_thread(self.embed_query, text)

    async def aembed_documents(self, texts: list[str]) -> list[list[float]]:
        return await asyncio.to_thread(self.embed_documents, texts)

    def _name(self, text: str) -> str:
        """Another model or size in the index gives another name, so its vectors are never mixed with the old."""
        return hashlib.sha256(to_json([self._storage.index, text]).encode()).hexdigest()[:32]


def _value(entry: Entry) -> Any:
    return load(BaseCheckpointSaver.serde, entry["exact"]) if "exact" in entry else json.loads(entry["json"])


def _fields(entry: Entry) -> dict[str, Any]:
    times = {f"{name}_at": datetime.fromtimestamp(entry[name], UTC) for name in ("created", "updated")}
    return {"namespace": tuple(entry["namespace"]), "key": entry["key"], "value": _value(entry), **times}
