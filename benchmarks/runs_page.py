"""How the Runs page's table, map and charts grow with the store: python -m benchmarks.runs_page [--turns N]

It stores a tenth of the turns, measures, stores the rest, and measures again. Each is a run of one real graph, by one
of 64 routes. The filters marked "same" match as many turns both times. The store is SQLite, or the empty PostgreSQL
database at GLASSLOOP_DATABASE_URL.

Only the first 2,000 turns are stored and summarised in full. The others are copies of their summaries, under other
times and threads and with no events, since the page reads nothing else.
"""

import argparse
import itertools
import os
import statistics
import sys
import tempfile
import time
import timeit
from pathlib import Path

from glassloop.store import open_database
from glassloop.store.conversations import Store
from glassloop.store.graph_totals import graph_totals
from glassloop.store.run_filter import RunFilter
from glassloop.store.run_rows import count, rows
from glassloop.store.run_trends import failure_groups, finding_counts, trend
from glassloop.store.summaries import summarise
from tests.support.shop_runs import add_run

REAL, MOST_MS, MOST_GROWTH = 2000, 300, 2
ROUTES = list(itertools.product(["answer", "refund"], repeat=6))
BEGINNING = 1_800_000_000
ALL = RunFilter()
GROWING = {
    "All": ALL,
    "Project, graph and node": ALL.having("project", "shop").having("graph", "shop").having("node", "answer"),
    "Failed (3%)": ALL.having("outcome", "failed"),
}
SAME = {
    "Same: a period": RunFilter(before=BEGINNING + REAL),
    "Same: a project and a user": ALL.having("project", "shop").having("user", "early"),
    "Same: a word": RunFilter(words="walrus"),
}
PARTS = {
    "table": lambda store, wanted: (rows(store, wanted, 25), count(store, wanted)),
    "table by duration": lambda store, wanted: (rows(store, wanted, 25, sort="duration"), count(store, wanted)),
    "map": graph_totals,
    "charts": lambda store, wanted: [part(store, wanted) for part in (trend, failure_groups, finding_counts)],
}
COPIED = "turn, owner, stale, seconds, dollars, tokens, outcome, labels, path, project, findings, question, user_id"
COPIED += ", failed_node, error, failure, figures"


def add_real_runs(store):
    for number in range(REAL):
        route = ["broken"] if number % 33 == 0 else ["sloppy"] if number % 20 == 0 else ROUTES[number % len(ROUTES)]
        question = f"Where is order {number}?" + " It is a walrus." * (number < 500)
        labels = {"thread": f"t{number}", "user": "early" if number < 500 else f"u{number % 50}"}
        add_run(store, str(number), route, at=BEGINNING + number, question=question, metadata={"plan": "pro"}, **labels)
    started = time.process_time()
    summarise(store)
    print(f"Summarising takes {1000 * (time.process_time() - started) / REAL:.1f} ms of CPU for each turn.\n")


def add_copies(store, rounds):
    for copy in rounds:
        shift, name = copy * REAL, f"-{copy}"
        conversations = """INSERT INTO conversations (key, owner, id, title, updated, parent, parent_turn, origin)
            SELECT key || ?, owner, id || ?, title, updated, '', 0, origin FROM conversations WHERE length(key) = 32"""
        summaries = f"""INSERT INTO turn_summaries (number, conversation, started, thread, {COPIED})
            SELECT number + ?, conversation || ?, started + ?, thread || ?, {COPIED}
            FROM turn_summaries WHERE number <= {REAL} ORDER BY number"""
        labels = f"""INSERT INTO turn_labels SELECT owner, field,
            CASE WHEN field IN ('thread', 'user') THEN value || ? ELSE value END, started + ?, summary + ?
            FROM turn_labels WHERE summary <= {REAL}"""
        store.database.write(
            (conversations, (name, name)), (summaries, (shift, name, shift, name)), (labels, (name, shift, shift))
        )
    if os.environ.get("GLASSLOOP_DATABASE_URL"):
        store.database.write(("VACUUM ANALYZE", ()))  # as autovacuum would within a minute


def measure(store, timer):
    return {
        (name, part): 1000 * statistics.median(timeit.repeat(lambda: read(store, wanted), timer=timer, number=1))  # noqa: B023
        for name, wanted in (GROWING | SAME).items()
        for part, read in PARTS.items()
    }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--cpu", action="store_true", help="measure this process's CPU time, on a busy machine")
    flags = parser.parse_args()
    many, timer = max(1, flags.turns // REAL), time.process_time if flags.cpu else time.perf_counter
    few = max(1, many // 10)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(open_database(Path(folder), os.environ.get("GLASSLOOP_DATABASE_URL", "")))
        add_real_runs(store)
        add_copies(store, range(1, few))
        before = measure(store, timer)
        add_copies(store, range(few, many))
        after = measure(store, timer)
        store.database.close()
    print(f"| Filter | Part | {few * REAL:,} turns, ms | {many * REAL:,} turns, ms | Times |\n|---|---|---|---|---|")
    for (name, part), ms in after.items():
        print(f"| {name} | {part} | {before[name, part]:.1f} | {ms:.1f} | {ms / before[name, part]:.1f} |")
    return any(ms > MOST_MS or (key[0] in SAME and ms > MOST_GROWTH * before[key]) for key, ms in after.items())


if __name__ == "__main__":
    sys.exit(main())
