"""Copies a whole store into another database. The source is left as it is, and copying again does no harm."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from langchain_core.runnables import RunnableConfig

from glassloop.config.errors import Busy, ExplainedError

from . import search
from .attachments import ADD_ATTACHMENT, ADD_USE
from .conversations import COLUMNS, LOCAL_OWNER, OUTDATE_SUMMARY, Store
from .database import Database, Statement
from .event_rows import ADD_EVENT
from .graph_checkpoints import GraphCheckpoints
from .graph_memories import EVERYTHING, label_of

EVENTS = "SELECT turn, seq, kind, body FROM events WHERE conversation = ? ORDER BY turn, seq"
ATTACHMENTS = (
    "SELECT hash, body FROM attachments JOIN attachment_uses USING (hash) WHERE conversation = ? ORDER BY hash"
)


def move(source: Database, target: Database, owner: str) -> dict[str, str]:
    """What was made with no sign-in goes to `owner`. Gives each conversation's new key, by its old one."""
    rows = source.read(f"SELECT key, owner, {COLUMNS}, created FROM conversations ORDER BY updated")
    moved = {key: (Store(target, old if old != LOCAL_OWNER else owner), row) for key, old, *row in rows}
    keys = {key: store.key(row[0]) for key, (store, row) in moved.items()}
    seen: dict[str, str] = {}
    for key, (store, (name, *_)) in moved.items():  # first, so that a refusal moves nothing
        pairs = zip(source.read(EVENTS, key), target.read(EVENTS, keys[key]), strict=False)
        if seen.setdefault(keys[key], key) != key or any(ours != theirs for ours, theirs in pairs):
            raise ExplainedError(
                f"{store.owner} already has a different conversation named {name!r}, so nothing was moved. "
                "Delete one of the two, or choose another --owner."
            )
    threads = _threads(source)
    for key, (store, row) in moved.items():
        with ExitStack() as locks:
            for database, lock in ((source, key), (target, keys[key])):
                if not (release := database.lock(lock, 1)):
                    raise Busy(f"The conversation {row[1]!r} is running. Stop Glassloop, then run this again.")
                locks.callback(release)
            for thread in threads.get(key, ()):  # before the events, so that no pause is ever without its checkpoint
                if thread == key:
                    GraphCheckpoints(source, key).move_to(GraphCheckpoints(target, keys[key]))
                else:
                    _copy_thread(source, target, thread, thread.replace(key, keys[key], 1))
            values = (keys[key], store.owner, *row)
            sql = f"""INSERT INTO conversations (key, owner, {COLUMNS}, created) VALUES ({", ".join("?" * len(values))})
                      ON CONFLICT DO NOTHING"""
            target.write((sql, values), *_contents(source, target, key, keys[key]))
    if others := list(_preferences_and_evaluations(source, owner)):
        target.write(*others)
    _copy_memories(source, target, owner)
    return keys


def _contents(source: Database, target: Database, key: str, new_key: str) -> list[Statement]:
    attached = source.read(ATTACHMENTS, key)
    starts = source.read("SELECT turn, step, moment FROM step_starts WHERE conversation = ?", key)
    words = " ".join(text for (text,) in source.read("SELECT words FROM search WHERE conversation = ?", key))
    marks = source.read("SELECT turn, verdict, note FROM marks WHERE conversation = ?", key)
    turns = source.read("SELECT turn FROM events WHERE conversation = ? AND seq = 0 ORDER BY turn", key)
    return [
        *((ADD_ATTACHMENT, row) for row in attached),
        *((ADD_USE, (new_key, name)) for name, _ in attached),
        *((ADD_EVENT, (new_key, *row)) for row in source.read(EVENTS, key)),
        *(("INSERT INTO step_starts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", (new_key, *row)) for row in starts),
        *(("INSERT INTO marks VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", (new_key, *row)) for row in marks),
        *((OUTDATE_SUMMARY, (turn, new_key)) for (turn,) in turns),
        *search.add_words(target.read, new_key, words.split()),
    ]


def _preferences_and_evaluations(source: Database, owner: str) -> Iterator[Statement]:
    for old, *row in source.read("SELECT owner, name, value FROM preferences"):
        yield "INSERT INTO preferences VALUES (?, ?, ?) ON CONFLICT DO NOTHING", (old or owner, *row)
    for old, *row in source.read("SELECT owner, project, kind FROM muted_findings"):
        yield "INSERT INTO muted_findings VALUES (?, ?, ?) ON CONFLICT DO NOTHING", (old or owner, *row)
    for key, old, *row in source.read("SELECT key, owner, name, started, body FROM evaluations"):
        yield "INSERT INTO evaluations VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", (key, old or owner, *row)
    for result in source.read("SELECT evaluation, number, body FROM evaluation_results"):
        yield "INSERT INTO evaluation_results VALUES (?, ?, ?) ON CONFLICT DO NOTHING", result


def _copy_memories(source: Database, target: Database, owner: str) -> None:
    for item in source.memory_store().search((), limit=EVERYTHING):
        whose, *rest = item.namespace
        namespace = (label_of(owner) if whose == label_of(LOCAL_OWNER) else whose, *rest)
        if not target.memory_store().get(namespace, item.key):
            target.memory_store().put(namespace, item.key, item.value)


def _threads(source: Database) -> dict[str, set[str]]:
    """LangGraph's threads, by the conversation's key, with which their ids begin."""
    saver, length = source.checkpointer(), len(Store(source).key(""))
    threads: dict[str, set[str]] = {}
    for saved in saver.list(None):
        thread = saved.config["configurable"]["thread_id"]
        threads.setdefault(thread[:length], set()).add(thread)
    return threads


def _copy_thread(source: Database, target: Database, thread: str, renamed: str) -> None:
    """Of a built-in turn that waits."""
    saver = target.checkpointer()
    for saved in source.checkpointer().list({"configurable": {"thread_id": thread}}):
        place: dict[str, Any] = {"thread_id": renamed, "checkpoint_ns": saved.config["configurable"]["checkpoint_ns"]}
        if saved.parent_config:
            place["checkpoint_id"] = saved.parent_config["configurable"]["checkpoint_id"]
        parent: RunnableConfig = {"configurable": place}
        config = saver.put(parent, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
        by_task: dict[str, list[tuple[str, Any]]] = {}
        for task, channel, value in saved.pending_writes or []:
            by_task.setdefault(task, []).append((channel, value))
        for task, writes in by_task.items():
            saver.put_writes(config, writes, task)
