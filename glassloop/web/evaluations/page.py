"""The runs of `glassloop eval` in the sidebar, and one run's cases against their scores."""

from itertools import zip_longest
from pathlib import Path

import streamlit as st

from glassloop.evaluation import reports
from glassloop.evaluation.results import CaseResult, Change, Evaluation, Run, changes, load, run_before, runs_in
from glassloop.store.evaluations import EvaluationStore
from glassloop.web import bridge, live, session, text

from . import views

LISTED = 100  # runs
SHOWN = 50  # cases, at first and with each "Show more"
ABOUT = "An evaluation runs each row of a spreadsheet as a chat, and checks the answers. Start one in a terminal:"
EXAMPLE = "input,expected,tools\nWhat is 1234 * 5678?,7006652,calculator\nHello,,none"


def show() -> None:
    if conversation := st.session_state.pop("case-to-open", ""):
        session.go_to_chat(conversation)
    st.html(Path(__file__).with_name("evaluations.css"))
    store = EvaluationStore(session.runner().store)
    runs = runs_in(store, LISTED)
    run = next((run for run in runs if run.id == st.query_params.get("run")), next(iter(runs), None))
    with st.container(key="evaluations", gap="xsmall"):
        if run:
            text.show(views.run_list(runs, run), st.sidebar)
            _run(store, run)
        else:
            usage = text.code("glassloop eval cases.csv") + text.hint("where cases.csv holds") + text.code(EXAMPLE)
            text.show(f'<div class="gl-stack"><h2>Evaluations</h2><p>{ABOUT}</p>{usage}</div>')
    live.look_every(2)  # for a run that is going on in a terminal
    live.redraw_when(lambda: runs_in(store, 1), runs[:1])
    bridge.mount({"run": _choose_run, "case": _open_case, "more": _show_more})


def _run(store: EvaluationStore, run: Run) -> None:
    evaluation, before = load(store, run), run_before(store, run)
    changed = changes(evaluation, load(store, before)) if before else []
    text.show(views.heading(evaluation, before, changed))
    rows: list[tuple[CaseResult, Change | None]] = list(zip_longest(evaluation.results, changed))
    filters = {"All": rows, "Failed": [(result, change) for result, change in rows if not result.passed]}
    if before:
        filters["Changed"] = [(result, change) for result, change in rows if change in ("better", "worse")]
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.segmented_control(
            "Cases to show", list(filters), default="All", required=True, label_visibility="collapsed"
        )
        st.space("stretch")
        _buttons(store, evaluation)
    rows, limit = filters[chosen], st.session_state.get("cases-shown", SHOWN)
    more = text.button(f"Show more ({len(rows) - limit:,} left)", "more") if rows[limit:] else ""
    table = views.table(rows[:limit], evaluation.score_names) if rows else text.hint(f"No case has {chosen.lower()}.")
    text.show(f'<div class="gl-stack">{table}{more}</div>')


def _buttons(store: EvaluationStore, evaluation: Evaluation) -> None:
    name = f"{Path(evaluation.run.file).stem}-results.csv"
    st.download_button(
        "Results as CSV", lambda: reports.as_csv(evaluation), name, "text/csv", type="tertiary", on_click="ignore"
    )
    with st.popover("Delete", type="tertiary", key=f"delete-{evaluation.run.id}"):
        text.show(text.hint("This deletes the run and its cases' chats. Forks and the file of cases are kept."))
        sure = st.button("Delete this run", icon=":material/delete:", key=f"sure-{evaluation.run.id}")
    if sure:
        for conversation in store.conversations(evaluation.run.id):
            session.runner().delete(conversation)
        store.delete(evaluation.run.id)
        st.rerun()


def _choose_run(run: object) -> None:
    st.query_params["run"] = str(run)
    st.session_state.pop("cases-shown", None)


def _open_case(conversation: object) -> None:
    st.session_state["case-to-open"] = str(conversation)  # a click's handler cannot change the page


def _show_more(_: object) -> None:
    st.session_state["cases-shown"] = st.session_state.get("cases-shown", SHOWN) + SHOWN
