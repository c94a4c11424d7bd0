"""The Memory tab: what each step of the turn read from the graph's store and wrote there, and what the store holds."""

from contextlib import suppress
from itertools import groupby
from typing import Any

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.log import captions
from glassloop.log.events import MemoryUsed
from glassloop.log.to_json import to_json
from glassloop.log.turn import Turn
from glassloop.user_graphs.protocol import MOST_MEMORIES, Memory
from glassloop.web import live, safe_html, session

from .scene import Scene

MOST_SHOWN = 100


def in_use(scene: Scene) -> bool:
    """Whether the graph's store has items, or a step of this conversation has used a store.

    The page is drawn again after the first turn that does.
    """
    store, conversation = session.runner().store, scene.view.id
    if store.has_event(conversation, "memory_used") or _store_has_items(scene):
        return True
    live.redraw_when(lambda: not scene.running and bool(scene.newest and _uses(scene.newest)), False)
    return False


def _store_has_items(scene: Scene) -> bool:
    """The graph's process is asked once for each chat that is opened."""
    graph, known = scene.chosen_setup.graph, st.session_state.setdefault("store-has-items", {})
    if graph and not scene.watched and (graph, scene.view.id) not in known:
        known[graph, scene.view.id] = False
        with suppress(ExplainedError):  # it has no store that we can read
            known[graph, scene.view.id] = bool(session.workspace().graphs().memories(graph, scene.runner.store.owner))
    return bool(known.get((graph, scene.view.id)))


def tab(scene: Scene) -> None:
    label = "Search the memories"
    typed = st.text_input(label, type="search", placeholder=label, live=True, label_visibility="collapsed").casefold()
    stored = _stored(scene, typed)
    live.redraw_when(lambda: None if scene.running else scene.newest)  # a turn that has run may have written there
    live.region(
        "details",
        lambda: f'<div class="gl-stack">{_this_turn(scene.focus, typed)}{stored}</div>',
        changes_with=lambda: live.progress_of(scene.focus),
    )


def _uses(turn: Turn) -> list[tuple[str, MemoryUsed]]:
    steps = enumerate(captions.listed_steps(turn), 1)
    return [(f"{number} {step.node}", use) for number, step in steps for use in step.memories]


def _this_turn(turn: Turn | None, typed: str) -> str:
    if not turn or turn.withholds_text:
        return ""
    rows = [
        _entry(f"<b>{safe_html.escape(step)}</b> {safe_html.escape(captions.memory(use))}", _value_of(use))
        for step, use in _uses(turn)
        if _matches(typed, use.namespace, use.key, _value_of(use))
    ]
    nothing = safe_html.hint("Nothing matches." if typed else "No step has used the store.")
    return f"<h3>In turn {turn.number + 1}</h3>{_some(rows) or nothing}"


def _value_of(use: MemoryUsed) -> Any:
    found = use.found[0] if use.action == "get" and use.found else use.found
    if use.action == "search":
        return {_address(item): item.get("value") for item in use.found if isinstance(item, dict)} or None
    return use.value if use.action == "put" else found.get("value") if isinstance(found, dict) else found


def _address(item: dict[str, Any]) -> str:
    namespace = item.get("namespace")
    return "/".join(map(str, [*(namespace if isinstance(namespace, list) else ()), item.get("key")]))


def _stored(scene: Scene, typed: str) -> str:
    store, heading = session.runner().store, "<h3>In the store now</h3>"
    graph = scene.newest.setup.graph if scene.newest else scene.chosen_setup.graph
    conversation = store.find(scene.view.id)
    if not graph or (conversation and conversation.origin == "watched"):
        return safe_html.hint("The store itself is in the program that ran, so only what its steps used is shown.")
    try:
        memories = session.workspace().graphs().memories(graph, store.owner)
    except ExplainedError as problem:
        return heading + safe_html.alert(str(problem), "info")
    found = [memory for memory in memories if _matches(typed, memory.namespace, memory.key, memory.value)]
    found.sort(key=lambda memory: (memory.namespace, memory.key))
    parts = [heading]
    for namespace, group in groupby(found[:MOST_SHOWN], lambda memory: memory.namespace):
        parts += [safe_html.hint("/".join(namespace)), *map(_memory, group)]
    if not found:
        parts.append(safe_html.hint("Nothing matches." if memories else "It is empty."))
    if len(found) > MOST_SHOWN:
        parts.append(safe_html.hint(f"{len(found) - MOST_SHOWN:,} more. Search to narrow them down."))
    if len(memories) == MOST_MEMORIES:
        parts.append(safe_html.hint(f"Only {MOST_MEMORIES:,} of the store's items were read."))
    return "".join(parts)


def _memory(memory: Memory) -> str:
    return _entry(f"<b>{safe_html.escape(memory.key)}</b>", memory.value)


def _entry(label: str, value: Any) -> str:
    if value is None or value == []:
        return f"<p>{label}</p>"
    return safe_html.fold(
        f"{label} <small>{safe_html.escape(captions.shorten(to_json(value), 40))}</small>", safe_html.data(value)
    )


def _matches(typed: str, *fields: Any) -> bool:
    haystack = to_json(fields).casefold() if typed else ""
    return all(word in haystack for word in typed.split())


def _some(rows: list[str]) -> str:
    more = safe_html.hint(f"{len(rows) - MOST_SHOWN:,} more. Search to narrow them down.") if rows[MOST_SHOWN:] else ""
    return "".join(rows[:MOST_SHOWN]) + more
