"""Starts a run from the page: of a file, or of the cases that failed in another run."""

import os
import threading
from pathlib import Path

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError, UsageError
from glassloop.evaluation.job import EvaluationJob
from glassloop.evaluation.options import MOST_AT_ONCE, MOST_REPEATS, STORES, RunOptions
from glassloop.evaluation.results import EvaluationRun, runs_in
from glassloop.runtime.engine import RunControls
from glassloop.store.evaluations import EvaluationStore
from glassloop.web import safe_html, session
from glassloop.web.drafts import Draft

from .add_case import LAST_FILE, path_of
from .command import eval_command

ABOUT = "Each row of the file is sent to the agent, with your real model and tools, and its answer is checked."
EXAMPLE = "input,expected,tools\nWhat is 1234 * 5678?,7006652,calculator\nHello,,none"
STORE_HELP = "Cases get a copy of your graph's long-term store, or each gets an empty one. Neither is kept."
FILE_HELP = "CSV, .xlsx, JSON or JSON Lines, on the machine that runs Glassloop"
AT_ONCE_HELP = "With 1, cases run in the order of the file."

_starting = threading.Lock()


def form(store: EvaluationStore, newest: EvaluationRun | None, file: str) -> str:
    """Gives the new run's id, once one has started. The fields begin as in the last run of the file."""
    draft, setup = Draft.of("new run", file), session.setup()
    file = file or (newest.file if newest else st.session_state.get(LAST_FILE, "cases.csv"))
    path = path_of(draft.get("file", file).strip().strip('"').replace("\0", ""))
    last = next(iter(runs_in(store, 1, os.path.realpath(path))), None)
    agent = setup.graph or f"{setup.agent}, {setup.model}"
    safe_html.show(f'<div class="gl-stack"><h2>New run of {safe_html.escape(agent)}</h2><p>{ABOUT}</p></div>')
    with draft.form(width=720):
        with st.container(horizontal=True):
            st.text_input("File of cases", help=FILE_HELP, **draft.field("file", _short(file)))
            st.text_input("Name of the run", placeholder="Such as: shorter prompt", **draft.field("name"))
        options = _option_fields(draft, (last and last.options) or RunOptions(), bool(setup.graph))
        if setup.graph:
            st.text_input("Context, as JSON", placeholder='{"name": "value"}', **draft.field("context", setup.context))
            setup = setup.model_copy(update={"context": draft["context"].strip()})
        if last and last.evaluators:
            names = ", ".join(each.rpartition(":")[2] for each in last.evaluators)
            safe_html.show(safe_html.hint(f"With the evaluators of this file's last run: {names}."))
        is_sent = st.button("Run the cases", type="primary", icon=":material/play_arrow:")
        notice = st.empty()
    command = eval_command(path, setup, session.workspace().settings, options, last.evaluators if last else ())
    usage = (
        safe_html.hint("The same in a terminal:")
        + safe_html.code(command)
        + safe_html.hint("A file of cases:")
        + safe_html.code(EXAMPLE)
    )
    safe_html.show(f'<div class="gl-stack gl-usage">{usage}</div>')
    if not is_sent:
        return ""
    try:
        with notice, st.spinner("Checking the cases…"), _starting:
            running = (run.id for run in runs_in(store, 1, os.path.realpath(path)) if store.is_running(run.id))
            started = next(running, "") or _start(
                path, options, last, draft["name"], setup
            )  # a double click starts one
    except ExplainedError as problem:
        safe_html.show(safe_html.alert(str(problem)), notice)
        return ""
    draft["name"] = ""
    return started


def _option_fields(draft: Draft, usual: RunOptions, has_a_store: bool) -> RunOptions:
    with st.container(horizontal=True):
        st.number_input("Runs of each case", 1, MOST_REPEATS, **draft.field("repeat", usual.repeat))
        at_once = draft.field("concurrency", usual.concurrency)
        st.number_input("Cases at once", 1, MOST_AT_ONCE, help=AT_ONCE_HELP, **at_once)
        judge = draft.field("judge_model", usual.judge_model)
        st.text_input("Judge, for llm-rubric", placeholder="provider:name", **judge)
        if has_a_store:
            st.selectbox("Store", help=STORE_HELP, **draft.choice("store", STORES, usual.store))
    chosen = {name: draft.get(name, None) for name in ("repeat", "concurrency", "judge_model", "store")}
    return usual.model_copy(update={name: value for name, value in chosen.items() if value is not None})


def run_failed_again(store: EvaluationStore, run: EvaluationRun) -> str:
    """With today's code and today's file, and all else as in that run. Gives the new run's id."""
    with _starting:
        for other in runs_in(store, 5, run.file):
            if other.failed_in == run.id and store.is_running(other.id):
                return other.id
        name = f"{run.title.removesuffix(', again')[:150]}, again"
        return _start(Path(run.file), run.options or RunOptions(), run, name=name, setup=run.setup, failed_in=run)


def _start(
    file: Path,
    options: RunOptions,
    last: EvaluationRun | None,
    name: str,
    setup: AgentSetup | None,
    failed_in: EvaluationRun | None = None,
) -> str:
    """The run goes on in a thread, whatever becomes of the tab. It has the evaluators of the run `last`."""
    evaluators = last.evaluators if last else ()
    if functions := [each for each in evaluators if ".py:" not in each]:
        raise UsageError(f"The evaluator {functions[0]} was given by a Python program. Run that program again.")
    controls = RunControls(session.controls().server)  # without breakpoints, which nobody would release
    job = EvaluationJob(
        file,
        session.workspace(),
        options,
        evaluators=evaluators,
        name=name,
        setup=setup,
        controls=controls,
        failed_in=failed_in,
    )
    threading.Thread(target=job.finish, name="evaluation", daemon=True).start()
    return job.run.id


def _short(file: str) -> str:
    return str(Path(file).relative_to(Path.cwd())) if Path(file).is_relative_to(Path.cwd()) else file
