"""The Steps tab: a turn's steps as a tree, with one block for each row."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from glassloop.log import captions
from glassloop.log.findings import Finding
from glassloop.log.tree import MIDDLEWARE_NODE, Row, rows
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import GraphRun, Step, ToolCall

from . import outside_calls
from .findings import line
from .safe_html import attribute, button, escape, hint, tag
from .tool_call_cards import call_card, tokens

MOST_ROWS = 5000
DEEPEST_INDENT = 8
IDLE_MIDDLEWARE = "idle middleware"  # it starts folded, and all else starts open


class StepTree:
    def __init__(self, toggled: Collection[str]) -> None:
        """`toggled` names what the user has folded or unfolded. The page needs the handlers "step" and "fold"."""
        self._toggled = toggled
        self._rendered: dict[str, tuple[object, str]] = {}  # by row: what it showed, and its HTML
        self._findings: Sequence[Finding] = ()

    def blocks(self, turn: Turn, chosen: str = "", findings: Sequence[Finding] = ()) -> dict[str, str]:
        self._findings = findings
        every = rows(turn)
        parents = {row.parent for row in every}
        calls: dict[str, list[ToolCall]] = defaultdict(list)  # a call that ran no sub-agent is part of its step's row
        step_of = {"": ""}  # by row: the step that a click on it opens
        hidden, shown, idle = set[str](), [], sum(row.foldable for row in every)
        for row in every:
            step_of[row.id] = row.id if isinstance(row.part, Step) else step_of[row.parent]
            if row.parent in hidden or row.parent in self._toggled:
                hidden.add(row.id)
            elif isinstance(row.part, ToolCall) and row.id not in parents and row.parent == step_of[row.id] != "":
                calls[row.parent].append(row.part)
            elif IDLE_MIDDLEWARE in self._toggled or row.id == chosen or not _looks_idle(row):
                shown.append(row)
        branches = {row.parent for row in shown} | set(self._toggled)
        blocks = {IDLE_MIDDLEWARE: self._idle_switch(idle)} if idle else {}
        if len(shown) > MOST_ROWS:
            blocks["earlier"] = hint(f"{captions.count(len(shown) - MOST_ROWS, 'earlier row')}: the export has them.")
        for row in shown[-MOST_ROWS:]:
            blocks[row.id] = self._row(row, step_of[row.id], calls[row.id], row.id == chosen, row.id in branches)
        return blocks

    def _idle_switch(self, idle: int) -> str:
        verb = "Hide" if IDLE_MIDDLEWARE in self._toggled else "Show"
        label = f"{verb} {captions.count(idle, 'middleware step')} that changed nothing"
        return button(label, "fold", IDLE_MIDDLEWARE, "gl-link")

    def _row(self, row: Row, step: str, calls: list[ToolCall], chosen: bool, is_branch: bool) -> str:
        """A step that is done is not rendered again, so a long turn costs little more than a short one."""
        part, folded = row.part, row.id in self._toggled
        results = [(call.status, call.message, call.args, call.rejected) for call in calls]
        beside = len(part.beside) if isinstance(part, Step) else 0
        found = "".join(line(finding) for finding in self._findings if finding.step is part)
        showing = row.number, row.tokens, chosen, is_branch, folded, results, beside, found
        if (last := self._rendered.get(row.id)) and last[0] == showing and part.status == "done":
            return last[1]
        if isinstance(part, Step):
            body = button(_step(row, part, calls) + found, "step", step, f"gl-step {part.status}", chosen)
        elif isinstance(part, ToolCall):
            body = button(_call(part), "step", step, "gl-step call")
        else:
            body = button(_graph(row, part), "step", step, f"gl-step graph {part.status}")
        arrow = _arrow(row, folded) if is_branch else ""
        html = f'<div class="gl-branch" style="--depth:{min(row.depth, DEEPEST_INDENT)}">{arrow}{body}</div>'
        if part.status == "done":
            self._rendered[row.id] = showing, html
        return html


def _looks_idle(row: Row) -> bool:
    """Middleware that has only just started counts too, or its row would flash by."""
    step = row.part
    starting = isinstance(step, Step) and step.status == "active" and not step.children
    return row.foldable or (starting and bool(MIDDLEWARE_NODE.search(row.name)))


def _arrow(row: Row, folded: bool) -> str:
    return (
        f'<button type="button" class="gl-arrow" data-action="fold" data-value="{attribute(row.id)}" '
        f'aria-expanded="{str(not folded).lower()}" aria-label="What ran inside {escape(row.name)}"></button>'
    )


def _step(row: Row, step: Step, calls: list[ToolCall]) -> str:
    tags = tag(f"{len(step.beside)} in parallel") * (len(step.beside) > 1)
    tags += tag("replayed") * any(reply.replayed for reply in step.replies)
    busy = ' class="gl-busy"' * (step.status == "active")
    doing = f"<span{busy}>{escape(captions.shorten(captions.doing(step), 120))}</span>"
    lines = [_head(row, f'<span class="number">{row.number}</span>', f"{doing} {tags}", timed=not step.open)]
    lines += [outside_calls.summary(step.outside_calls), *map(_call, calls)]
    lines += [f'<span class="mark">⚠ {escape(captions.shorten(mark, 240))}</span>' for mark in captions.marks(step)]
    remarks = [*map(captions.memory, step.memories[-8:]), *map(captions.note, step.notes[-8:])]
    return "".join(lines + [f"<small>{escape(captions.shorten(remark, 240))}</small>" for remark in remarks])


def _call(call: ToolCall) -> str:
    return call_card(call, 90) + outside_calls.summary(call.outside_calls)


def _graph(row: Row, graph: GraphRun) -> str:
    about = tag("sub-agent" if graph.in_tool else "subgraph") + tag("failed", "error") * (graph.status == "failed")
    return _head(row, "", about, timed=graph.status not in ("active", "paused"))


def _head(row: Row, number_html: str, about_html: str, timed: bool) -> str:
    facts = [captions.duration(row.seconds)] if timed and row.part.ended else []
    facts += [tokens(*row.tokens)] if any(row.tokens) else []
    return (
        f'<span class="gl-row">{number_html}<span><b>{escape(captions.shorten(row.name, 120))}</b> {about_html}</span>'
        f'<small class="end">{" · ".join(facts)}</small></span>'
    )
