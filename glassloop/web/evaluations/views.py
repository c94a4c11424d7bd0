"""Evaluation runs as HTML: their list, one run's heading, and how it compares with its baseline."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path

import streamlit as st

from glassloop.evaluation import reports
from glassloop.evaluation.baseline import Baseline
from glassloop.evaluation.results import Evaluation, EvaluationRun
from glassloop.web import safe_html

TONES = {"passed": "good", "better": "good", "failed": "error", "worse": "error", "error": "wait", "not scored": "wait"}


def run_list(runs: Sequence[EvaluationRun], current: EvaluationRun | None) -> str:
    def row(run: EvaluationRun) -> str:
        tone = "good" if run.passed == run.cases else "error" if run.passed < run.finished else ""
        about = " · ".join(filter(None, [when(run), run.commit[:7]]))
        score = safe_html.tag(f"{run.passed}/{run.cases}", tone)
        label = f"<span>{safe_html.escape(run.title)}<small>{about}</small></span>{score}"
        return safe_html.button(label, "run", run.id, "gl-chat gl-run", bool(current and run.id == current.id))

    return f'<nav aria-label="Evaluation runs">{"".join(map(row, runs))}</nav>'


def heading(evaluation: Evaluation, running: bool, chart_html: str) -> str:
    run = evaluation.run
    about = " · ".join([*([Path(run.file).name] if run.name else []), when(run), *reports.about(run)])
    progress = (
        f'<progress aria-label="Cases run" value="{run.finished}" max="{run.cases}"></progress>' if running else ""
    )
    summary = f"<p>{safe_html.escape(reports.summary(evaluation, running))}</p>"
    words = (
        f'<div class="gl-stack"><h2>{safe_html.escape(run.title)}</h2>{safe_html.hint(about)}{summary}{progress}</div>'
    )
    return f'<div class="gl-run-heading">{words}{chart_html}</div>'


def warnings(evaluation: Evaluation) -> str:
    problem = safe_html.alert(evaluation.run.problem) if evaluation.run.problem else ""
    return problem + "".join(safe_html.alert(warning, "wait") for warning in reports.warnings_in(evaluation))


def verdict(baseline: Baseline) -> str:
    counts = baseline.counts
    tags = "".join(
        safe_html.tag(f"{counts[kind]:,} {kind}", TONES.get(kind, "")) for kind in reports.CHANGES if counts[kind]
    )
    totals = "".join(
        f"<div><dt>{safe_html.escape(name)}</dt><dd>{old_and_new(old, new)}</dd></div>"
        for name, (old, new) in reports.totals_beside(baseline).items()
    )
    old = safe_html.hint(f"The baseline: {' · '.join(reports.about(baseline.old.run))}")
    return (
        f'<div class="gl-against {baseline.verdict}" role="status">'
        f'<div class="gl-row"><h3>{safe_html.escape(baseline.headline)}</h3>{tags}</div>'
        f"<p>{safe_html.escape(baseline.explanation)}</p><dl>{totals}</dl>{old}</div>"
    )


def filters(counts: Mapping[str, int], chosen: str) -> str:
    buttons = "".join(
        safe_html.button(f"<span>{name}</span> <small>{count:,}</small>", "filter", name, "gl-button", name == chosen)
        for name, count in counts.items()
    )
    return f'<div class="gl-row gl-filters" role="group" aria-label="Cases to show">{buttons}</div>'


def old_and_new(old: str | None, new: str) -> str:
    was = f'<span class="was">{safe_html.escape(old)} →</span> ' if old and old != new else ""
    return was + safe_html.escape(new)


def when(run: EvaluationRun) -> str:
    """In the browser's time zone."""
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    return f"{datetime.fromtimestamp(run.started, zone):%d %b, %H:%M}"
