"""Runs that `glassloop watch` records. They belong to another program, so the page shows them and sends nothing."""

import time
from functools import lru_cache

import streamlit as st

from glassloop.log import outside_call_captions
from glassloop.log.captions import shorten
from glassloop.log.turn import Turn
from glassloop.store.conversations import Conversation, Store
from glassloop.store.listing import Filter, listed
from glassloop.web import live, safe_html, session
from glassloop.web.chat_view import View
from glassloop.web.widgets import bound

IN_URL = "follow"
WAITING = (
    '<div class="gl-stack gl-welcome"><h2>Waiting for a run</h2>'
    "<p>Start your program with <code>glassloop watch -- COMMAND</code>, and each run of a graph shows here.</p></div>"
)


def is_following() -> bool:
    return IN_URL in st.query_params


def set_following(on: bool) -> None:
    st.session_state.pop("followed", None)
    if on:
        st.query_params[IN_URL] = "1"
    else:
        st.query_params.pop(IN_URL, None)


def keep_newest_open() -> None:
    """Follow waits while the user looks into a run, and ends when they open another chat."""
    if not is_following():
        return
    opened = session.conversation()
    if st.session_state.get("followed", opened) != opened:
        set_following(False)
        return
    store, writes, view = session.runner().store, live.writes(), st.session_state.get("view")
    if "followed" not in st.session_state or not _is_looking_into(view):
        newest = _newest(store)
        session.open_conversation(opened := newest.id if newest else "")
        latest = lru_cache(maxsize=1)(lambda _writes: (run := _newest(store)) and run.id)
        live.redraw_when(lambda: latest(writes()) or "", opened)
    st.session_state["followed"] = opened


def bar(run: Conversation | None) -> None:
    """Takes the place of the chat box."""
    about = "No watched run yet"
    if run:
        about = f"{safe_html.tag('Watched', 'good')} <code>{safe_html.escape(shorten(run.command, 200))}</code>"
        safe_html.show(_labels(run))
    with st.container(key="watched", horizontal=True, vertical_alignment="center", wrap=False):
        safe_html.show(f"<p>{about}</p>")
        st.toggle(
            "Follow", help="Keeps the newest watched run on screen.", **bound("follow", is_following(), set_following)
        )


def _labels(run: Conversation) -> str:
    """Of the latest run. The line that opens them names the project, the thread and the user."""
    labels = {"project": run.project, "command": run.command} | outside_call_captions.labels(run.latest_run)
    named = [f"{name} {shorten(labels[name], 24)}" for name in ("project", "thread", "user") if labels.get(name)]
    rows = (
        f"<dt>{safe_html.escape(name)}</dt><dd><code>{safe_html.escape(value)}</code></dd>"
        for name, value in labels.items()
    )
    return safe_html.fold(
        safe_html.escape(" · ".join(named)), f'<dl class="gl-labels" tabindex="0">{"".join(rows)}</dl>'
    )


def pause_notice(turn: Turn | None) -> None:
    if turn and turn.pause:
        asked = "".join(safe_html.data(interrupt.value) for interrupt in turn.pause.interrupts)
        safe_html.show(safe_html.alert("The graph is paused. Only the watched program can answer it.", "wait", asked))


def announce(view: View) -> None:
    """In an empty chat, tells of a run that is going on or has come since the chat was opened."""
    store, writes, since = session.runner().store, live.writes(), st.session_state.setdefault("opened", time.time())

    def paint() -> str:
        if view.conversation or not (run := _newest(store)) or (run.updated < since and run.outcome != "running"):
            return ""
        buttons = safe_html.button("Open this run", "open", run.id) + safe_html.button("Follow new runs", "follow")
        about = f"A watched program{f' in {run.project}' if run.project else ''} started a run: {run.title}"
        return safe_html.alert(about, "info", f'<div class="gl-row">{buttons}</div>')

    live.region("announcement", paint, changes_with=lambda: (writes(), view.conversation))


def _newest(store: Store) -> Conversation | None:
    return next(iter(listed(store, Filter(origins=("watched",)), 1)), None)


def _is_looking_into(view: View | None) -> bool:
    return bool(view and (view.step or view.node or view.moment is not None))
