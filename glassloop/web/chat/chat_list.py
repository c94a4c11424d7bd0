"""The sidebar's list: chats grouped by date, then watched runs, with a search and filters over both."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from itertools import groupby
from typing import Any

import streamlit as st

from glassloop.log.captions import count
from glassloop.runtime.bulk_delete import delete_all
from glassloop.store.conversations import Conversation, Origin, Store
from glassloop.store.listing import OUTCOMES, Filter, every, of_each_origin, projects
from glassloop.store.run_filter import labels_among
from glassloop.store.summaries import summarise
from glassloop.web import live, safe_html, session
from glassloop.web.widgets import bound, bound_choice

from . import actions

AT_FIRST: dict[Origin, int] = {"chat": 30, "watched": 10}
MORE = 30
FILTERS = ("project", "outcome", "period")
# The days before today on which a period begins and ends.
PERIODS: dict[str, tuple[int | None, int | None]] = {
    "Today": (0, None),
    "Last 7 days": (7, None),
    "Last 30 days": (30, None),
    "Older than 7 days": (None, 7),
    "Older than 30 days": (None, 30),
}
TAGS = {"failed": "error", "interrupted": "error", "limit": "error", "waiting": "wait", "running": "good"}
SEARCH_HELP = (
    "Search finds words in messages, calls, results and notes. "
    "Narrow it with tool:NAME, node:NAME, error:WORD, finding:any or mark:bad."
)


def chat_list() -> None:
    store, zone = session.runner().store, timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    chosen: dict[str, str] = st.session_state.setdefault("list-choices", {"project": session.runner().project})
    with st.container(horizontal=True, gap="xxsmall", vertical_alignment="center", wrap=False):
        typed = bound("list-text", chosen.get("text", ""), lambda now: chosen.update(text=now))
        st.text_input("Search", type="search", placeholder="Search", live=True, label_visibility="collapsed", **typed)
        filters = st.popover("Filter", type="tertiary", size="small", key="list-filters", on_change="rerun")
    wanted = _filter(chosen, zone)
    if filters.open:
        with filters, st.container(width=260, gap="xsmall"):
            _filters(store, chosen, wanted)
    if in_force := [chosen[name] for name in FILTERS if chosen.get(name)]:
        clear = safe_html.button("Clear", "unfilter", kind="gl-link")
        safe_html.show(f'<div class="gl-row">{"".join(map(safe_html.tag, in_force))}{clear}</div>')
    limits = dict(st.session_state.setdefault("list-limits", dict(AT_FIRST)))
    chat = session.current().chat
    live.region("chats", lambda: _lists(store, wanted, limits, chat, zone), changes_with=live.writes())


def _show_more(origin: Origin) -> None:
    st.session_state["list-limits"][origin] += MORE


def _clear_filters(_: object = None) -> None:
    st.session_state["list-choices"].update(dict.fromkeys(FILTERS, ""))


CLICKS: dict[str, Callable[[Any], None]] = {"older": _show_more, "unfilter": _clear_filters}


def heading_of(day: date, today: date) -> str:
    age = (today - day).days
    named = {0: "Today", 1: "Yesterday", 7: "Previous 7 days", 30: "Previous 30 days"}
    return next((name for oldest, name in named.items() if age <= oldest), f"{day:%B %Y}")


def _filter(chosen: dict[str, str], zone: tzinfo) -> Filter:
    midnight = datetime.combine(datetime.now(zone), time(), zone)
    since, before = (
        0 if days is None else (midnight - timedelta(days)).timestamp()
        for days in PERIODS.get(chosen.get("period", ""), (None, None))
    )
    named = Filter(chosen.get("text", ""), project=chosen.get("project", ""), outcome=chosen.get("outcome", ""))
    is_ours = named.project and named.project == session.runner().project
    return replace(
        named, since=since, before=before, graphs=tuple(session.workspace().graphs().names() if is_ours else ())
    )


def _filters(store: Store, chosen: dict[str, str], wanted: Filter) -> None:
    def select(label: str, name: str, options: list[str]) -> None:
        choices = list(dict.fromkeys(["", *options, chosen.get(name, "")]))
        shown = bound_choice(f"list-{name}", choices, chosen.get(name, ""), lambda now: chosen.update({name: now}))
        st.selectbox(label, format_func=lambda each: each or "Any", **shown)

    if (names := projects(store)) or wanted.project:
        select("Project", "project", names)
    select("Outcome", "outcome", list(OUTCOMES))
    select("Date", "period", list(PERIODS))
    safe_html.show(safe_html.hint(SEARCH_HELP))
    if (wanted.project or wanted.before) and not wanted.text.strip():
        _offer_to_delete(every(store, replace(wanted, origins=("watched",))))


def _offer_to_delete(runs: list[Conversation]) -> None:
    """The button deletes the runs that were counted, and not one that has come since."""
    if runs and st.checkbox(f"I want to delete {count(len(runs), 'watched run')}", key=f"delete-{len(runs)}-runs"):
        st.button("Delete for good", icon=":material/delete:", key="delete-runs", on_click=_delete, args=(runs,))


def _delete(runs: list[Conversation]) -> None:
    with actions.explained():
        st.toast(f"Deleted {count(delete_all(session.runner(), runs), 'watched run')}.")
        _clear_filters()
        st.session_state["list-filters"] = False
        if not session.runner().store.find(session.conversation()):
            session.open_conversation("")


def _lists(store: Store, wanted: Filter, limits: dict[Origin, int], current: str, zone: tzinfo) -> dict[str, str]:
    """Each has its own room, so that a thousand watched runs do not push a person's chats out of sight."""
    today, lists = datetime.now(zone).date(), {}

    def heading(conversation: Conversation) -> str:
        day = datetime.fromtimestamp(conversation.updated, zone).date()
        return "Watched runs" if conversation.origin == "watched" else heading_of(day, today)

    if labels_among(wanted.text)[0]:
        summarise(store, seconds=1)
    both = of_each_origin(store, wanted, max(limits.values()) + 1)
    for origin, limit in limits.items():
        found, rows = [each for each in both if each.origin == origin], []
        for name, group in groupby(found[:limit], heading):
            rows += [f'<p class="gl-hint">{name}</p>', *(_row(each, each.chat == current, zone) for each in group)]
        label = "Watched runs" if origin == "watched" else "Conversations"
        if found[limit:]:
            rows.append(
                safe_html.button(f"Show older {'runs' if origin == 'watched' else 'chats'}", "older", origin, "gl-link")
            )
        if rows:
            lists[str(origin)] = f'<nav class="gl-chats {origin}" aria-label="{label}">{"".join(rows)}</nav>'
    is_unfiltered = wanted == Filter(project=wanted.project if wanted.graphs else "", graphs=wanted.graphs)
    return lists or ({} if is_unfiltered else {"none": safe_html.hint("Nothing matches.")})


def _row(conversation: Conversation, current: bool, zone: tzinfo) -> str:
    outcome, watched = conversation.outcome, conversation.origin == "watched"
    tag = safe_html.tag(outcome, TAGS[outcome]) if outcome in TAGS and (watched or outcome == "waiting") else ""
    when = datetime.fromtimestamp(conversation.updated, zone)
    about = f"<small>{safe_html.escape(conversation.project)} · {when:%b} {when.day}, {when:%H:%M}</small>" * watched
    html = f"<span>{safe_html.escape(conversation.title)}</span>{tag}{about}"
    return safe_html.button(html, "open", conversation.id, "gl-chat", current)
