"""The Runs page's filters: their fields in the sidebar, and those in force as buttons that remove them."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from glassloop.evaluation.results import find_run
from glassloop.log import captions
from glassloop.log.findings import KINDS, title_of
from glassloop.store.conversations import Store
from glassloop.store.evaluations import EvaluationStore
from glassloop.store.listing import OUTCOMES
from glassloop.store.muted_findings import muted_kinds
from glassloop.store.turn_labels import ANY, values_of
from glassloop.web import safe_html
from glassloop.web.widgets import bound, bound_choice

from . import address
from .address import FILTERS, Address

PERIODS = {"1h": "The last hour", "24h": "The last 24 hours", "7d": "The last 7 days", "30d": "The last 30 days"}
MARKS = {"good": "Marked good", "bad": "Marked bad", ANY: "Marked either way"}
FINDINGS = {ANY: "With a finding"} | {kind: title_of(kind) for kind in KINDS}


def fields(store: Store, now: Address) -> None:
    def select(name: str, label: str, options: Sequence[str], shown: Callable[[str], str] = str) -> None:
        choices = [*dict.fromkeys(filter(None, [*options, now[name]]))]
        choice = bound_choice(f"runs-{name}", choices, now[name] or None, partial(_set, name))
        st.selectbox(label, format_func=shown, placeholder=label, label_visibility="collapsed", **choice)

    def typed(name: str, label: str) -> None:
        field = bound(f"runs-{name}", now[name], partial(_set, name))
        st.text_input(label, type="search", placeholder=label, label_visibility="collapsed", **field)

    typed("words", "Search")
    select("project", "Project", values_of(store, "project"))
    select("graph", "Graph", values_of(store, "graph"))
    select("since", "Time", list(PERIODS), lambda since: PERIODS.get(since, "A chosen period"))
    select("outcome", "Outcome", OUTCOMES)
    select("node", "Node", values_of(store, "node"))
    select("tool", "Tool", values_of(store, "tool"))
    select("finding", "Finding", list(FINDINGS), lambda kind: FINDINGS.get(kind, kind))
    select("mark", "Mark", list(MARKS), lambda verdict: MARKS.get(verdict, verdict))
    typed("metadata", "Metadata, as name=value")
    safe_html.show(_muted(store))


def in_force(store: Store, now: Address) -> str:
    def remover(name: str, value: str) -> str:
        if name == "evaluation" and (run := find_run(EvaluationStore(store), value)):
            value = run.title
        label = f"<small>{name}</small> {safe_html.escape(captions.shorten(value, 60))}"
        return safe_html.button(label, "filter", {name: ""}, "gl-chip", label=f"Remove the filter {name}: {value}")

    removers = [remover(name, value) for name, value in now.filters.items()]
    if len(removers) > 1:
        removers.append(safe_html.button("<u>Clear all</u>", "filter", dict.fromkeys(FILTERS, ""), "gl-link"))
    return "".join(removers)


def _set(name: str, value: str | None) -> None:
    value = value or ""
    if name == "metadata":
        value = "=".join(part.strip() for part in value.split("=", 1))
    address.change(**{name: value})


def _muted(store: Store) -> str:
    rows = ""
    for project, kinds in sorted(muted_kinds(store).items()):
        for kind in sorted(kinds):
            about = safe_html.hint(f"{title_of(kind)} is muted in {project or 'the built-in graphs'}.")
            unmute = safe_html.button("<u>Unmute</u>", "unmute", [project, kind], "gl-link")
            rows += f'<div class="gl-row">{about}{unmute}</div>'
    return rows
