"""Four small charts of the runs over time, as HTML. Streamlit's own charts would load pandas."""

from collections.abc import Callable
from datetime import datetime, tzinfo

from glassloop.log import captions
from glassloop.log.cost import as_dollars
from glassloop.store.run_trends import DAY, MINUTE, Period, Trend
from glassloop.web import safe_html

Series = dict[str, Callable[[Period], float | None]]  # by the CSS class of its bars; later ones are drawn in front


def charts(trend: Trend, zone: tzinfo, of_cases: bool) -> str:
    """A click on a bar keeps only the runs of its period. The page needs the handler "filter"."""
    whole = trend.whole
    if not whole.runs:
        return ""

    def chart(title: str, figure: str, series: Series, describe: Callable[[Period], str]) -> str:
        first, last = (_when(period.start, trend, zone) for period in (trend.periods[0], trend.periods[-1]))
        caption = f"<figcaption><small>{title}</small><b>{safe_html.escape(figure)}</b></figcaption>"
        axis = f'<div class="axis"><small>{first}</small><small>{last if last != first else ""}</small></div>'
        return f'<figure class="gl-chart">{caption}{_bars(trend, zone, series, describe)}{axis}</figure>'

    failed = "Crashed" if of_cases else "Failed"  # a case also fails by its checks
    each_chart = [
        chart(
            "Runs",
            f"{whole.runs:,}",
            {"runs": lambda each: each.runs},
            lambda each: captions.count(each.runs, "run"),
        ),
        chart(failed, _failed(whole), {"failures": lambda each: each.failures}, _failed),
        chart("p50 / p95", _times(whole), {"p95": lambda each: each.p95, "p50": lambda each: each.p50}, _times),
        chart("Tokens", f"{whole.tokens:,}", {"cost": lambda each: each.tokens}, _tokens)
        if whole.dollars is None
        else chart("Est. cost", _cost(whole), {"cost": lambda each: each.dollars}, _cost),
    ]
    return f'<div class="gl-charts">{"".join(each_chart)}</div>'


def _bars(trend: Trend, zone: tzinfo, series: Series, describe: Callable[[Period], str]) -> str:
    tallest = max(height(period) or 0 for period in trend.periods for height in series.values()) or 1
    slots = ""
    for period in trend.periods:
        heights = {name: (height(period) or 0) / tallest for name, height in series.items()}
        bars = "".join(f'<i class="{name}" style="height:{share:.0%}"></i>' for name, share in heights.items() if share)
        since, before = (str(datetime.fromtimestamp(at, zone)) for at in (period.start, period.start + trend.width))
        about = safe_html.escape(f"{_when(period.start, trend, zone)}: {describe(period)}")
        slots += (
            f'<button type="button" tabindex="-1" title="{about}" data-action="filter" '
            f'data-value="{safe_html.attribute({"since": since, "before": before})}">{bars}</button>'
        )
    return f'<div class="bars">{slots}</div>'


def _when(at: float, trend: Trend, zone: tzinfo) -> str:
    moment = datetime.fromtimestamp(at, zone)
    if trend.width < MINUTE:
        return f"{moment:%H:%M:%S}"
    return f"{moment:%b} {moment.day}" + ("" if trend.width >= DAY else f", {moment:%H:%M}")


def _failed(period: Period) -> str:
    return f"{period.failures:,} ({period.failures / period.runs:.1%})" if period.failures else "0"


def _times(period: Period) -> str:
    if period.p50 is None or period.p95 is None:
        return "none"
    return f"{captions.duration(period.p50)} / {captions.duration(period.p95)}"


def _tokens(period: Period) -> str:
    return captions.count(period.tokens, "token")


def _cost(period: Period) -> str:
    return "no known price" if period.dollars is None else as_dollars(period.dollars)
