"""The pass rate and the cost of a file's runs over time, as two small rows of bars."""

from collections.abc import Sequence

from glassloop.evaluation.results import EvaluationRun
from glassloop.log.cost import as_dollars
from glassloop.web import safe_html

from .views import when

MOST_RUNS = 16


def over_time(newest_first: Sequence[EvaluationRun], current: EvaluationRun) -> str:
    """Each run is a button. Empty until there are two."""
    runs = list(newest_first[:MOST_RUNS])[::-1]
    if len(runs) < 2:
        return ""
    dearest = max(run.cost.dollars for run in runs)
    bars = "".join(_bars(run, dearest, run.id == current.id) for run in runs)
    labels = "<span>Pass rate<small>to 100%</small></span>"
    labels += f"<span>Cost<small>{_up_to(dearest)}</small></span>" if dearest else ""
    return (
        '<div class="gl-chart" role="group" aria-label="The runs of this file, oldest first">'
        f'<div class="labels">{labels}</div>{bars}</div>'
    )


def _up_to(dollars: float) -> str:
    amount = as_dollars(dollars)
    return f"to {amount}" if amount.startswith("$") else amount


def _bars(run: EvaluationRun, dearest: float, is_current: bool) -> str:
    rate = run.passed / run.cases
    about = ", ".join(filter(None, [run.title, when(run), f"{rate:.0%} passed", str(run.cost)]))
    shares = {"rate": rate} | ({"cost": run.cost.dollars / dearest} if dearest else {})
    bars = "".join(
        f'<span class="{kind}" title="{safe_html.escape(about)}"><i style="height: {share:.1%}"></i></span>'
        for kind, share in shares.items()
    )
    return safe_html.button(bars, "run", run.id, "bars", is_current, about)
