"""Four small charts of the runs over time, as SVG. Streamlit's own charts would load pandas."""

from collections.abc import Callable
from datetime import datetime, tzinfo

from glassloop.log import words
from glassloop.log.cost import as_dollars
from glassloop.store.run_trends import DAY, MINUTE, Period, Trend
from glassloop.web import text

FEWEST_SLOTS = 12  # so that one period is a bar, and not a wall
HEIGHT = 100

Series = dict[str, Callable[[Period], float | None]]  # by the CSS class of its bars; later ones are drawn in front


def charts(trend: Trend, zone: tzinfo) -> str:
    whole = trend.whole
    if not whole.runs:
        return ""

    def chart(title: str, figure: str, series: Series, describe: Callable[[Period], str]) -> str:
        bars = _bars(trend, series, lambda period: f"{_when(period.start, trend, zone)}: {describe(period)}")
        first, last = (_when(period.start, trend, zone) for period in (trend.periods[0], trend.periods[-1]))
        axis = f"<small>{first}</small><small>{last if last != first else ''}</small>"
        caption = f"<figcaption><small>{title}</small><b>{text.escape(figure)}</b></figcaption>"
        return f'<figure class="gl-chart">{caption}{bars}<div>{axis}</div></figure>'

    each_chart = [
        chart("Runs", f"{whole.runs:,}", {"runs": lambda each: each.runs}, lambda each: words.count(each.runs, "run")),
        chart("Failed", _failed(whole), {"failures": lambda each: each.failures}, _failed),
        chart("p50 / p95", _times(whole), {"p95": lambda each: each.p95, "p50": lambda each: each.p50}, _times),
        chart("Est. cost", _cost(whole), {"cost": lambda each: each.dollars}, _cost),
    ]
    return f'<div class="gl-charts">{"".join(each_chart)}</div>'


def _bars(trend: Trend, series: Series, describe: Callable[[Period], str]) -> str:
    tallest = max(height(period) or 0 for period in trend.periods for height in series.values()) or 1
    slots = []
    for place, period in enumerate(trend.periods):
        bars = f'<rect class="slot" x="{place}" width="1" height="{HEIGHT}"/>'
        for name, height in series.items():
            if value := height(period):
                tall = max(3, HEIGHT * value / tallest)
                bars += (
                    f'<rect class="{name}" x="{place + 0.1}" y="{HEIGHT - tall:.1f}" width="0.8" height="{tall:.1f}"/>'
                )
        slots.append(f"<g><title>{text.escape(describe(period))}</title>{bars}</g>")
    box = f"0 0 {max(FEWEST_SLOTS, len(slots))} {HEIGHT}"
    return f'<svg viewBox="{box}" preserveAspectRatio="none" aria-hidden="true">{"".join(slots)}</svg>'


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
    return f"{words.duration(period.p50)} / {words.duration(period.p95)}"


def _cost(period: Period) -> str:
    return "no known price" if period.dollars is None else as_dollars(period.dollars)
