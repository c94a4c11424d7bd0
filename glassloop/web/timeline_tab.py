"""Where a turn's time went, as HTML."""

from collections.abc import Iterator
from dataclasses import dataclass

from glassloop.log import captions
from glassloop.log.events import Retrying
from glassloop.log.inspection import RunningTime
from glassloop.log.turn import Turn

from . import safe_html

MOST_LISTED = 200
LEGEND = {"waiting": "waiting for the first token", "generating": "generating", "tool": "tool", "retry": "backoff"}


@dataclass(frozen=True)
class WaterfallRow:
    step: str
    label: str
    bars: list[tuple[str, float, float]]  # kind, start, end


def waterfall(turn: Turn) -> str:
    clock = RunningTime(turn)
    whole, rows = max(clock.total, 0.001), []
    for lane in list(lanes(turn, turn.events[-1].at))[-MOST_LISTED:]:
        spans = [(kind, min(clock.at(begin), whole), min(clock.at(end), whole)) for kind, begin, end in lane.bars]
        bars = "".join(
            f'<span class="gl-bar {kind}" title="{LEGEND.get(kind, kind)}: {captions.duration(end - begin)}" '
            f'style="left:{begin / whole:.2%};width:{(end - begin) / whole:.2%}"></span>'
            for kind, begin, end in spans
        )
        took = captions.duration(max(end for _, _, end in spans) - spans[0][1])
        html = f'<span>{safe_html.escape(lane.label)}</span><span class="gl-track">{bars}</span><small>{took}</small>'
        rows.append(safe_html.button(html, "step", lane.step, "gl-lane"))
    legend = "".join(f'<small><i class="gl-bar {kind}"></i> {name}</small>' for kind, name in LEGEND.items())
    return f'<div class="gl-stack"><div>{"".join(rows)}</div><div class="gl-row">{legend}</div></div>'


def lanes(turn: Turn, now: float) -> Iterator[WaterfallRow]:
    for step in captions.listed_steps(turn):
        for reply in step.replies:
            end = reply.ended or now
            first = min(reply.first_token or end, end)
            generating = [("generating", first, end)] if first < end else []
            yield WaterfallRow(
                step.id, step.node, [("waiting", reply.started, first), *generating, *_waits(reply.retries, end)]
            )
        for call in step.tool_calls:
            end = call.ended or now
            yield WaterfallRow(step.id, call.name, [("tool", call.started, end), *_waits(call.retries, end)])
        if not (step.replies or step.tool_calls):
            yield WaterfallRow(step.id, step.node, [("node", step.started, step.ended or now)])


def _waits(retries: list[Retrying], end: float) -> list[tuple[str, float, float]]:
    return [("retry", retry.at, min(retry.at + retry.wait, end)) for retry in retries if retry.wait]
