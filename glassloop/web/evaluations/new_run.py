"""Starts a run from the page: of a file, or of the cases that failed in another run."""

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
from glassloop.web import session, text

from .add_case import LAST_FILE, path_of
from .command import eval_command

ABOUT = "Each row of the file is sent to the agent, with your real model and tools, and its answer is checked."
EXAMPLE = "input,expected,tools\nWhat is 1234 * 5678?,7006652,calculator\nHello,,none"
STORE_HELP = "Cases get a copy of your graph's long-term store, or each gets an empty one. Neither is kept."
AT_ONCE_HELP = "With 1, cases run in the order of the file."

_starting = threading.Lock()


def form(store: EvaluationStore, like: EvaluationRun | None, file: str) -> str:
    """Gives the new run's id, once one has started. It is filled in as the run `like` was."""
    usual = (like and like.options) or RunOptions()
    file = file or (like.file if like else st.session_state.get(LAST_FILE, "cases.csv"))
    setup = session.setup()
    agent = setup.graph or f"{setup.agent}, {setup.model}"
    text.show(f'<div class="gl-stack"><h2>New run of {text.escape(agent)}</h2><p>{ABOUT}</p></div>')
    with st.form("new-run", border=False, width=720), st.container(gap="xsmall"):
        with st.container(horizontal=True):
            typed = st.text_input("File of cases", _short(file), help="CSV, .xlsx, JSON or JSON Lines, on this machine")
            name = st.text_input("Name of the run", placeholder="Such as: shorter prompt")
        with st.container(horizontal=True):
            chosen = {
                "repeat": st.number_input("Runs of each case", 1, MOST_REPEATS, usual.repeat),
                "concurrency": st.number_input("Cases at once", 1, MOST_AT_ONCE, usual.concurrency, help=AT_ONCE_HELP),
                "judge_model": st.text_input("Judge, for llm-rubric", usual.judge_model, placeholder="provider:name"),
            }
            if setup.graph:
                chosen["store"] = st.selectbox("Store", STORES, STORES.index(usual.store), help=STORE_HELP)
        if setup.graph:
            context = st.text_input("Context, as JSON", setup.context, placeholder='{"name": "value"}')
            setup = setup.model_copy(update={"context": context.strip()})
        text.show(text.hint("A file keeps the evaluators of its last run. To change those, use the terminal."))
        is_sent = st.form_submit_button("Run the cases", type="primary", icon=":material/play_arrow:")
    notice, path = st.empty(), path_of(typed.strip().strip('"').replace("\0", ""))
    command = text.code(eval_command(path, setup, session.workspace().settings))
    usage = text.hint("A file of cases looks like this:") + text.code(EXAMPLE) + text.hint("In a terminal:") + command
    text.show(f'<div class="gl-stack gl-usage">{usage}</div>')
    if not is_sent:
        return ""
    try:
        with notice, st.spinner("Checking the cases…"), _starting:
            last = next(iter(runs_in(store, 1, str(path.resolve()))), None)
            if last and store.is_running(last.id):  # as after a double click
                return last.id
            options = ((last and last.options) or RunOptions()).model_copy(update=chosen)
            return _start(path, options, last, name=name, setup=setup)
    except ExplainedError as problem:
        text.show(text.alert(str(problem)), notice)
        return ""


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
