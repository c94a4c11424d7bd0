"""Evaluation runs as HTML: their list, one run's heading, and how it compares with its baseline."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path

import streamlit as st

from glassloop.evaluation import reports
from glassloop.evaluation.baseline import Baseline
from glassloop.evaluation.results import Evaluation, EvaluationRun
from glassloop.web import text

TONES = {"passed": "good", "better": "good", "failed": "error", "worse": "error", "error": "wait", "not scored": "wait"}


def run_list(runs: Sequence[EvaluationRun], current: EvaluationRun | None) -> str:
    def row(run: EvaluationRun) -> str:
        tone = "good" if run.passed == run.cases else "error" if run.passed < run.finished else ""
        about = " · ".join(filter(None, [when(run), run.commit[:7]]))
        label = (
            f"<span>{text.escape(run.title)}<small>{about}</small></span>{text.tag(f'{run.passed}/{run.cases}', tone)}"
        )
        return text.button(label, "run", run.id, "gl-chat gl-run", bool(current and run.id == current.id))

    return f'<nav aria-label="Evaluation runs">{"".join(map(row, runs))}</nav>'


def heading(evaluation: Evaluation, running: bool, chart_html: str) -> str:
    run = evaluation.run
    about = " · ".join([*([Path(run.file).name] if run.name else []), when(run), *reports.about(run)])
    progress = (
        f'<progress aria-label="Cases run" value="{run.finished}" max="{run.cases}"></progress>' if running else ""
    )
    summary = f"<p>{text.escape(reports.summary(evaluation, running))}</p>"
    words = f'<div class="gl-stack"><h2>{text.escape(run.title)}</h2>{text.hint(about)}{summary}{progress}</div>'
    return f'<div class="gl-run-heading">{words}{chart_html}</div>'


def warnings(evaluation: Evaluation) -> str:
    problem = text.alert(evaluation.run.problem) if evaluation.run.problem else ""
    return problem + "".join(text.alert(warning, "wait") for warning in reports.warnings_in(evaluation))


def verdict(baseline: Baseline) -> str:
    counts = baseline.counts
    tags = "".join(
        text.tag(f"{counts[kind]:,} {kind}", TONES.get(kind, "")) for kind in reports.CHANGES if counts[kind]
    )
    totals = "".join(
        f"<div><dt>{text.escape(name)}</dt><dd>{old_and_new(old, new)}</dd></div>"
        for name, (old, new) in reports.totals_beside(baseline).items()
    )
    old = text.hint(f"The baseline: {' · '.join(reports.about(baseline.old.run))}")
    return (
        f'<div class="gl-against {baseline.verdict}" role="status">'
        f'<div class="gl-row"><h3>{text.escape(baseline.headline)}</h3>{tags}</div>'
        f"<p>{text.escape(baseline.explanation)}</p><dl>{totals}</dl>{old}</div>"
    )


def filters(counts: Mapping[str, int], chosen: str) -> str:
    buttons = "".join(
        text.button(f"<span>{name}</span> <small>{count:,}</small>", "filter", name, "gl-button", name == chosen)
        for name, count in counts.items()
    )
    return f'<div class="gl-row gl-filters" role="group" aria-label="Cases to show">{buttons}</div>'


def old_and_new(old: str | None, new: str) -> str:
    was = f'<span class="was">{text.escape(old)} →</span> ' if old and old != new else ""
    return was + text.escape(new)


def when(run: EvaluationRun) -> str:
    """In the browser's time zone."""
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    return f"{datetime.fromtimestamp(run.started, zone):%d %b, %H:%M}"
