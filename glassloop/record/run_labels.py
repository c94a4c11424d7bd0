"""Reads from a run's config what people know the run by: its thread, its id, its user, its tags and its metadata."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from langchain_core.runnables import ensure_config

from glassloop.log import events as e
from glassloop.log.to_json import jsonable, valid_text

USER_FIELDS = ("user_id", "userId", "user", "langgraph_auth_user_id", "langfuse_user_id")
LIBRARIES_OWN = ("_", "checkpoint_", "langgraph_", "ls_", "lc_", "thread_id", "run_id")  # the starts of names
LONGEST = 500  # characters; a longer value is a prompt or a document, and no label
MOST = 100  # tags, or entries of `metadata` or of `configurable`


def labels_of(graph: Any, config: Any, context: Any) -> e.RunLabelled:
    own, given = graph.config or {}, ensure_config(config)
    configurable = {**own.get("configurable", {}), **given.get("configurable", {})}
    metadata = {**own.get("metadata", {}), **given.get("metadata", {})}
    in_context = context if isinstance(context, dict) else getattr(context, "__dict__", {})
    places = (configurable, metadata, in_context)
    tags = dict.fromkeys(filter(None, map(_text, [*own.get("tags", ()), *given.get("tags", ())])))
    return e.RunLabelled(
        thread=_text(configurable.get("thread_id")),
        run=_text(given.get("run_id") or configurable.get("run_id") or metadata.get("run_id")),
        name=_text(given.get("run_name") or own.get("run_name")),
        user=next((user for name in USER_FIELDS for place in places if (user := _text(place.get(name)))), ""),
        tags=tuple(tags)[:MOST],
        # LangChain copies the plain values of `configurable` into `metadata`.
        metadata=_labels_in({name: value for name, value in metadata.items() if value is not configurable.get(name)}),
        configurable=_labels_in({**configurable, **in_context}),
        recursion_limit=limit if type(limit := (config or {}).get("recursion_limit")) is int else 0,
    )


def _labels_in(entries: Mapping[Any, Any]) -> dict[str, Any]:
    named = ((name, value) for name, value in entries.items() if isinstance(name, str))
    labels = [(name, value) for name, value in named if not name.startswith(LIBRARIES_OWN) and _is_plain(value)]
    return dict(jsonable(dict(labels[:MOST])))


def _is_plain(value: Any, depth: int = 2) -> bool:
    """Text, a number or an id, or a small list or dict of those."""
    kind = type(value)  # `isinstance` would make a lazy proxy load what it stands for
    if kind in (list, tuple, dict):
        items = list(value.values()) if isinstance(value, dict) else value
        return depth > 0 and 0 < len(items) <= MOST and all(_is_plain(item, depth - 1) for item in items)
    return len(value) <= LONGEST if issubclass(kind, str) else issubclass(kind, int | float | UUID)


def _text(value: Any) -> str:
    return valid_text(str(value))[:LONGEST] if issubclass(type(value), str | int | UUID) else ""
