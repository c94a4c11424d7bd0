"""Lays out the Runs page."""

import threading
from collections.abc import Callable
from datetime import timedelta, timezone
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.log import captions
from glassloop.store.conversations import Store
from glassloop.store.muted_findings import set_muted, unmuted_findings
from glassloop.store.run_filter import RunFilter
from glassloop.store.run_rows import rows
from glassloop.store.run_trends import trend
from glassloop.store.summaries import stale_count, summarise
from glassloop.store.turn_labels import ANY
from glassloop.web import browser_bridge, live, marks, safe_html, session, signin
from glassloop.web.chat_view import open_at

from . import address, filters, map_pane, ticked_rows
from .address import Address
from .cases import Cases, cases_of
from .charts import charts
from .failure_groups import groups
from .table import table

TO_OPEN = "run-to-open"
SUMMARISE_FOR = 0.3  # seconds before each paint
NO_RUNS = "No runs yet. Send a message in the chat, or start your program with: glassloop watch -- COMMAND"


def show() -> None:
    store = session.runner().store
    if clicked := st.session_state.pop(TO_OPEN, None):
        _open(store, str(clicked[0]), int(clicked[1]))
    st.html(Path(__file__).with_name("runs.css"))
    now = address.read()
    summarise(store, SUMMARISE_FOR)
    live.follow(partial(_keep_summarising, store))
    with st.sidebar, st.container(gap="xsmall"):
        filters.fields(store, now)
        signin.account()
    with st.container(key="runs", gap="xsmall"):
        safe_html.show(f'<div class="gl-row gl-runs-title"><h2>Runs</h2>{filters.in_force(store, now)}</div>')
        try:
            wanted = now.run_filter()
            cases = cases_of(store, wanted.evaluation) if wanted.evaluation else None
        except UsageError as problem:
            safe_html.show(safe_html.alert(str(problem)))
        else:
            _runs(store, wanted, now, cases)
    marks.note_dialog()
    browser_bridge.mount(CLICKS | marks.CLICKS)


def _runs(store: Store, wanted: RunFilter, now: Address, cases: Cases | None) -> None:
    writes, ticked = live.writes(), set(ticked_rows.conversations())
    zone = timezone(ahead := -timedelta(minutes=st.context.timezone_offset or 0))
    live.region("runs-notice", lambda: _notice(store, wanted, now), writes)
    live.region("runs-charts", lambda: charts(trend(store, wanted, ahead.total_seconds()), zone, bool(cases)), writes)
    with st.container(key="overview"):
        with st.container(key="map", gap="xxsmall"):
            map_pane.show(store, wanted, now, cases)
        live.region("runs-groups", lambda: groups(store, wanted, now, cases), writes)
    live.region("runs-table", lambda: table(store, wanted, now, ticked, cases.failed if cases else {}, zone), writes)
    ticked_rows.bar()


def _keep_summarising(store: Store, _wake: threading.Event) -> float | None:
    return 0 if summarise(store, SUMMARISE_FOR) else None


def _notice(store: Store, wanted: RunFilter, now: Address) -> str:
    if (left := stale_count(store)) > 100:  # a few are only the runs that have just come in
        return safe_html.alert(
            f"Reading {captions.count(left, 'turn')} that are not counted yet. This is done once.", "wait"
        )
    if rows(store, wanted, 1):
        return ""
    return safe_html.alert("No run matches this filter." if now.filters else NO_RUNS, "info")


def _open(store: Store, conversation: str, number: int) -> None:
    """In the chat, at the step that failed, or else at the first finding. A filter's kind of finding comes first."""
    step, kind = "", st.session_state.get(address.REMEMBERED, {}).get("finding", "")
    for turn in store.turns(conversation, number, number):
        findings = unmuted_findings(store, conversation, turn)
        wanted = [each.step.id for each in findings if kind in (each.kind, ANY)]
        failed = [turn.end.step] if turn.end and turn.end.step else []
        step = next(iter([*wanted, *failed, *(each.step.id for each in findings)]), "")
    open_at(conversation, number, step)


def _change_address(changes: dict[str, Any]) -> None:
    address.change(**{str(name): str(value) for name, value in changes.items()})


def _ask_to_open(clicked: object) -> None:
    st.session_state[TO_OPEN] = clicked  # a click's handler cannot change the page


CLICKS: dict[str, Callable[[Any], None]] = {
    "filter": _change_address,
    "open-run": _ask_to_open,
    "choose": ticked_rows.choose,
    "node": partial(map_pane.choose, "node"),
    "edge": partial(map_pane.choose, "edge"),
    "fold": map_pane.fold,
    "unmute": lambda muted: set_muted(session.runner().store, str(muted[0]), str(muted[1]), False),
}
