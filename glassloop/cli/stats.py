"""Print the totals of each node over many runs: how often it ran and failed, its time, tokens and cost."""

import argparse
from collections.abc import Iterator
from typing import Any

from glassloop.log import captions
from glassloop.log.cost import as_dollars
from glassloop.log.findings import title_of
from glassloop.log.summary import NodeTotals
from glassloop.store.conversations import Store
from glassloop.store.graph_totals import GraphTotals, graph_totals
from glassloop.store.run_filter import RunFilter, labels_among
from glassloop.store.run_trends import failure_groups, finding_counts, trend

from .filters import add_filters, add_owner, close_killed_turns, runner_for, summarise_all
from .terminal import print_escaped, print_json, say

MOST_FAILURES = 10  # groups that are printed, unless as JSON
HEADINGS = ("node", "runs", "failed", "time", "mean", "tokens", "cost")

Json = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_filters(parser, outcome_of="each turn")
    parser.add_argument("--json", action="store_true", help="print one object")
    add_owner(parser)


def run(flags: argparse.Namespace) -> int:
    labels, typed = labels_among(" ".join(flags.words))
    wanted = RunFilter(labels, typed, flags.since, flags.before)
    for name in ("project", "origin", "outcome"):
        wanted = wanted.having(name, getattr(flags, name) or "")
    runner = runner_for(flags)
    close_killed_turns(runner)
    summarise_all(runner.store)
    totals = _totals(runner.store, wanted)
    if flags.json:
        print_json(totals)
    elif totals["turns"]:
        print_escaped("\n".join(_lines(totals)))
    else:
        say("No runs found.")
    return 0


def _totals(store: Store, wanted: RunFilter) -> Json:
    whole = trend(store, wanted).whole
    return {
        "turns": whole.runs,
        "failed": whole.failures,
        "p50_seconds": whole.p50 and round(whole.p50, 4),
        "p95_seconds": whole.p95 and round(whole.p95, 4),
        "estimated_dollars": whole.dollars,
        "graphs": [*map(_graph, graph_totals(store, wanted))],
        "failures": [
            {"node": group.node, "error": group.example, "turns": group.runs} for group in failure_groups(store, wanted)
        ],
        "findings": dict(finding_counts(store, wanted).most_common()),
    }


def _graph(totals: GraphTotals) -> Json:
    """With the nodes and edges that no turn reached."""
    edges = dict.fromkeys([*((edge.source, edge.target) for edge in totals.shape.edges), *totals.edges])
    return {
        "project": totals.project,
        "graph": totals.graph,
        "turns": totals.turns,
        "nodes": [_node(name, of_node) for name, of_node in totals.of_every_node().items()],
        "edges": [
            {"source": source, "target": target, "taken": totals.edges[source, target]} for source, target in edges
        ],
    }


def _node(name: str, totals: NodeTotals) -> Json:
    return {
        "node": name,
        "runs": round(totals.runs),
        "failures": round(totals.failures),
        "seconds": round(totals.seconds, 4),
        "input_tokens": round(totals.input_tokens),
        "output_tokens": round(totals.output_tokens),
        "estimated_dollars": round(totals.dollars, 6),
    }


def _lines(totals: Json) -> Iterator[str]:
    facts = [captions.count(totals["turns"], "turn"), f"{totals['failed']:,} failed"]
    if totals["p50_seconds"] is not None:
        facts += [
            f"p50 {captions.duration(totals['p50_seconds'])}",
            f"p95 {captions.duration(totals['p95_seconds'])}",
        ]
    if totals["estimated_dollars"] is not None:
        facts.append(f"est. {as_dollars(totals['estimated_dollars'])}")
    yield ", ".join(facts)
    for graph in totals["graphs"]:
        name = " / ".join(filter(None, [graph["project"], graph["graph"]]))
        yield f"\n{name}: {captions.count(graph['turns'], 'turn')}"
        yield from _table([HEADINGS, *map(_cells, graph["nodes"])])
    if failures := totals["failures"]:
        yield "\nFailures"
        for group in failures[:MOST_FAILURES]:
            where = captions.shorten(group["node"] or "outside any node", 60)
            yield f"  {group['turns']:>6,}  {where}: {captions.shorten(group['error'], 120)}"
        if failures[MOST_FAILURES:]:
            yield f"  --json has the other {len(failures) - MOST_FAILURES:,}."
    if totals["findings"]:
        yield "\nFindings"
        yield from (f"  {turns:>6,}  {title_of(kind)} (finding:{kind})" for kind, turns in totals["findings"].items())


def _cells(node: Json) -> tuple[str, ...]:
    runs, tokens, dollars = node["runs"], node["input_tokens"] + node["output_tokens"], node["estimated_dollars"]
    return (
        captions.shorten(node["node"], 60),
        f"{runs:,}",
        f"{node['failures']:,}",
        captions.duration(node["seconds"]) if runs else "",
        captions.duration(node["seconds"] / runs) if runs else "",
        f"{tokens:,}" if tokens else "",
        as_dollars(dollars) if dollars else "",
    )


def _table(rows: list[tuple[str, ...]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        cells = (figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=True))
        yield "  ".join(["", name.ljust(widths[0]), *cells]).rstrip()
