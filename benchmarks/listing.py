"""How listing and searching grow from 1,000 stored runs to 10,000: python -m benchmarks.listing

Each run is a copy of one real turn with a calculator call, under its own question. One in 50 has failed, and they
belong to 20 projects. The store is SQLite, or the empty PostgreSQL database at GLASSLOOP_DATABASE_URL.
"""

import os
import statistics
import sys
import tempfile
import timeit

from glassloop.log.events import TurnEnded
from glassloop.store.conversations import Conversation
from glassloop.store.listing import Filter, listed
from tests.support.chat import Chat, environment
from tests.support.server import ModelServer, call, say

FEW, MANY, MOST_GROWTH = 1_000, 10_000, 2
SHOWN = 10
QUERIES = {
    "The list": Filter(),
    "One project": Filter(project="project7"),
    "Failed runs": Filter(outcome="failed"),
    "A word in one run": Filter("order123"),
    "A word in every run": Filter("total"),
    "Both words": Filter("total order123"),
    "A word in none": Filter("nowhere"),
    "A tool": Filter("tool:calculator"),
    "An error": Filter("error:timeout"),
    "A word in one project": Filter("total", project="project7"),
    "The start of a word in every run": Filter("calcul"),
}


def add_runs(store, events, numbers):
    for number in numbers:
        question = f"What is the total of order{number}?"
        end = events[-1] if number % 50 else TurnEnded(outcome="failed", message="Timeout")
        run = Conversation(str(number), question, origin="watched", project=f"project{number % 20}")
        store.create(run, [[events[0].model_copy(update={"question": question}), *events[1:-1], end]])
    if os.environ.get("GLASSLOOP_DATABASE_URL"):
        store.database.write(("ANALYZE", ()))  # as autovacuum would within a minute


def milliseconds(store, wanted):
    return 1000 * statistics.median(timeit.repeat(lambda: listed(store, wanted, SHOWN), number=1, repeat=201))


def main():
    server = ModelServer()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(environment(server, folder))
        os.chdir(folder)  # away from any .env
        server.will(call("calculator", {"expression": "6 * 7"}), say("The total is 42."))
        events = (chat := Chat("--tools", "calculator")).ask("What is the total?").events
        times = []
        for numbers in (range(FEW), range(FEW, MANY)):
            add_runs(chat.store, events, numbers)
            times.append([milliseconds(chat.store, wanted) for wanted in QUERIES.values()])
        chat.workspace.database.close()
    print(f"| Query | {FEW:,} runs, ms | {MANY:,} runs, ms | Times |\n|---|---|---|---|")
    for name, few, many in zip(QUERIES, *times, strict=True):
        print(f"| {name} | {few:.2f} | {many:.2f} | {many / few:.1f} |")
    return any(many > MOST_GROWTH * few for few, many in zip(*times, strict=True))


if __name__ == "__main__":
    sys.exit(main())
