"""The Evaluations page: the runs in the sidebar, and one run's cases beside those of another."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.evaluation import reports
from glassloop.evaluation.baseline import Baseline, Pair, run_before
from glassloop.evaluation.results import Evaluation, EvaluationRun, find_run, load, runs_in
from glassloop.store.evaluations import EvaluationStore
from glassloop.web import browser_bridge, live, safe_html, session, signin
from glassloop.web.chat_view import open_at
from glassloop.web.widgets import bound_choice

from . import address, case_table, chart, new_run, views

LISTED = 100  # runs
SHOWN = 50  # cases, at first and with each "Show more"
NO_BASELINE = "none"
FILTERS: dict[str, Callable[[Pair], bool]] = {
    "All": lambda pair: True,
    "Failed": lambda pair: not pair.new.passed,
    "Changed": lambda pair: pair.change in ("better", "worse"),
    "Another answer": lambda pair: pair.answer_changed,
    "Flaky": lambda pair: pair.new.flaky,
}


def show() -> None:
    _leave_if_asked()
    st.html(Path(__file__).with_name("evaluations.css"))
    store = EvaluationStore(session.runner().store)
    runs = runs_in(store, LISTED)
    address.restore(runs[0].id if runs else "")
    run = find_run(store, st.query_params.get("run", "")) or next(iter(runs), None)
    is_new = ("new" in st.query_params or not run) and not signin.is_hosted()
    with st.sidebar, st.container(gap="xsmall"):
        if runs and not signin.is_hosted():
            st.button(
                "New run", icon=":material/add:", width="stretch", on_click=st.query_params.update, args=[{"new": ""}]
            )
        safe_html.show(views.run_list(runs, None if is_new else run))
    with st.container(key="evaluations", gap="xsmall"):
        if is_new:
            if started := new_run.form(store, run, st.query_params.get("new", "")):
                _choose_run(started)
                st.rerun()
        elif run:
            _run(store, run, runs)
        else:
            safe_html.show("<h2>Evaluations</h2><p>Cases cannot be run from the page of a shared server.</p>")
    browser_bridge.mount(CLICKS)


def _run(store: EvaluationStore, run: EvaluationRun, runs: list[EvaluationRun]) -> None:
    def is_running() -> bool:
        return run.finished < run.cases and store.is_running(run.id)

    running, evaluation = is_running(), load(store, run)
    live.look_every(0.5 if running else 2)  # no event tells of a run's progress
    live.redraw_when(lambda: (runs_in(store, 1), find_run(store, run.id), is_running()), (runs[:1], run, running))
    wanted = st.query_params.get("baseline")
    before = find_run(store, wanted) if wanted and wanted != run.id else run_before(store, run)
    baseline = Baseline(load(store, before), evaluation) if before else None

    history = [each for each in runs if each.file == run.file and each.finished == each.cases and not each.failed_in]
    safe_html.show(views.heading(evaluation, running, chart.over_time(history, run)))
    with st.container(horizontal=True, vertical_alignment="center", key="run-buttons"):
        _baseline_choice(run, before, runs)
        st.space("stretch")
        problem = _buttons(store, evaluation, running)
    verdict = views.verdict(baseline) if baseline and not running else ""
    safe_html.show(f'<div class="gl-stack">{problem}{views.warnings(evaluation)}{verdict}</div>')
    if evaluation.results:
        _cases(baseline.pairs if baseline else [Pair(None, result) for result in evaluation.results], bool(baseline))


def _baseline_choice(run: EvaluationRun, before: EvaluationRun | None, runs: list[EvaluationRun]) -> None:
    others = {each.id: each for each in [*runs, *([before] if before else [])] if each.id != run.id}
    if not others:
        return
    labels = {NO_BASELINE: "No baseline"} | {
        each.id: f"Against {each.title}, {views.when(each)} ({each.passed}/{each.cases})" for each in others.values()
    }
    shown = bound_choice(
        f"baseline-{run.id}",
        list(labels),
        before.id if before else NO_BASELINE,
        lambda chosen: st.query_params.update(run=run.id, baseline=chosen),
    )
    st.selectbox("Baseline", format_func=labels.__getitem__, label_visibility="collapsed", width=350, **shown)


def _buttons(store: EvaluationStore, evaluation: Evaluation, running: bool) -> str:
    """Gives an alert, if a run could not be started."""
    run, problem = evaluation.run, ""
    if running:
        st.button("Stop", icon=":material/stop_circle:", on_click=store.ask_to_stop, args=[run.id])
        return ""
    can_run = run.passed < run.cases and run.options and not signin.is_hosted()
    if can_run and st.button("Run the failed cases again", icon=":material/replay:"):
        try:
            with st.spinner("Checking the cases…"):
                _choose_run(new_run.run_failed_again(store, run))
            st.rerun()
        except ExplainedError as error:
            problem = safe_html.alert(str(error))
    st.page_link("pages/runs.py", label="On the map", query_params={"evaluation": run.id})
    name = f"{Path(run.file).stem}-results.csv"
    st.download_button(
        "Results as CSV", lambda: reports.as_csv(evaluation), name, "text/csv", type="tertiary", on_click="ignore"
    )
    with st.popover("Delete", type="tertiary", key=f"delete-{run.id}"):
        safe_html.show(
            safe_html.hint("This deletes the run and its cases' chats. Forks and the file of cases are kept.")
        )
        sure = st.button("Delete this run", icon=":material/delete:", key=f"sure-{run.id}")
    if sure:
        for conversation in store.conversations(run.id):
            session.runner().delete(conversation)
        store.delete(run.id)
        address.clear()
        st.rerun()
    return problem


def _cases(pairs: list[Pair], compared: bool) -> None:
    matching = {name: [pair for pair in pairs if applies(pair)] for name, applies in FILTERS.items()}
    chosen = next((name for name in FILTERS if name == st.query_params.get("show")), "All")
    counts = {name: len(found) for name, found in matching.items() if found or name in ("All", "Failed", chosen)}
    shown, limit = matching[chosen], st.session_state.get("cases-shown", SHOWN)
    more = safe_html.button(f"Show more ({len(shown) - limit:,} left)", "more") if shown[limit:] else ""
    table = case_table.table(shown[:limit], compared) if shown else safe_html.hint("No such case.")
    safe_html.show(f'<div class="gl-stack">{views.filters(counts, chosen)}{table}{more}</div>')


def _leave_if_asked() -> None:
    match st.session_state.pop("leave-evaluations", None):
        case ("case", [conversation, turn]):
            open_at(str(conversation), int(turn), "")
        case ("compare", [old, new, turn]):
            st.switch_page("pages/compare.py", query_params={"old": str(old), "new": str(new), "turn": str(turn)})


def _ask_to_leave(where: str, value: object) -> None:
    st.session_state["leave-evaluations"] = where, value  # a click's handler cannot change the page


def _choose_run(run: object) -> None:
    st.query_params.from_dict({"run": str(run)})
    st.session_state.pop("cases-shown", None)


def _show_more(_: object) -> None:
    st.session_state["cases-shown"] = st.session_state.get("cases-shown", SHOWN) + SHOWN


CLICKS: dict[str, Callable[[Any], None]] = {
    "run": _choose_run,
    "case": partial(_ask_to_leave, "case"),
    "compare": partial(_ask_to_leave, "compare"),
    "filter": lambda name: st.query_params.update(show=str(name)),
    "more": _show_more,
}
