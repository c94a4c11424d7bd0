"""Runs every measure, with the two sides interleaved, and prints one table. Name measures to run only those."""

import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from langchain_openai import ChatOpenAI
from playwright.sync_api import sync_playwright

from glassloop.agent.graphs import scratch
from glassloop.log.events import StepStarted
from tests.support.browser import launch_chromium, node
from tests.support.chat import Chat, environment
from tests.support.server import ModelServer, call, say

from .apps import Chainlit, Glassloop

STARTS, TURNS, FRAME = 5, 12, 1 / 60
ADD = {"a": 1, "b": 2}


def p95(values):
    return quantiles(values, n=20)[-1]


def row(measure, ours, other, unit, target=None):
    ratio = ours / other
    verdict = f"{target:g} | {'met' if ratio <= target else 'missed'}" if target else " | "
    digits = 0 if min(ours, other) >= 10 else 1
    print(f"| {measure} | {ours:.{digits}f} {unit} | {other:.{digits}f} {unit} | {ratio:.2f} | {verdict} |", flush=True)


def cold(browser, server, home):
    usable, answered = {Glassloop: [], Chainlit: []}, {Glassloop: [], Chainlit: []}
    for start in range(STARTS + 1):
        for kind in usable:
            with closing(kind(browser, server, home)) as app:
                first_token, _ = app.turn()
                if start:  # the first fills the disk's cache
                    usable[kind].append(app.cold_start)
                    answered[kind].append(app.page.evaluate("probe.pressed") + first_token - app.launched)
    row("Cold start to a usable page, against Chainlit", *map(median, usable.values()), "s", 0.8)
    row("Cold start to a first token, against Chainlit", *map(median, answered.values()), "s")


def warm(browser, server, home):
    with closing(Glassloop(browser, server, home)) as ours, closing(Chainlit(browser, server, home)) as peer:
        turns = [(ours.turn(), peer.turn()) for _ in range(TURNS + 2)][2:]
        firsts = [median(turn[side][0] for turn in turns) * 1000 for side in (0, 1)]
        tokens = [p95([delay for turn in turns for delay in turn[side][1]]) * 1000 for side in (0, 1)]
        row("Enter to first token painted, against Chainlit", *firsts, "ms", 1)
        row("Token to paint, p95, against Chainlit", *tokens, "ms", 1)
        row("Memory, against Chainlit", ours.megabytes(), peer.megabytes(), "MB", 1.2)
        before = ours.cpu_seconds()
        ours.page.wait_for_timeout(20_000)
        row("CPU while idle, against 1% of a core", (ours.cpu_seconds() - before) / 20 * 100, 1, "%", 1)


def highlight(browser, server, home):
    chat = Chat(thread="highlight")
    with closing(Glassloop(browser, server, home)) as app:
        app.page.goto(f"{app.url}?c={chat.thread}")
        node(app.page, "agent")
        app.turn()
        app.page.evaluate("probe.watchDiagram()")
        for _ in range(TURNS):
            rounds = [call("add", ADD) for _ in range(4)]
            for script in rounds:
                script.parts.insert(0, 0.4)
            app.turn(*rounds)
        lit, blank = app.page.evaluate("[probe.lit, probe.blank]")
    first, later = [], []
    for turn in chat.store.turns(chat.thread, first=1):
        starts = [event.at for event in turn.events if isinstance(event, StepStarted) and event.node == "agent"]
        delays = [min((at - start for at in lit if at > start), default=1) * 1000 for start in starts]
        first.append(delays[0])
        later += delays[1:]
    row(f"Node start to highlight, p95, against two frames ({blank} blank)", p95(first + later), FRAME * 2000, "ms", 1)
    row("The same, without each turn's first node", p95(later), FRAME * 2000, "ms")


def long(browser, server, home):
    chats = [Chat("--context-tokens", "2000", thread=f"{messages}") for messages in (2000, 20)]
    for chat in chats:
        for number in range(int(chat.thread) // 4):
            server.will(call("add", ADD, id=f"c{number}"), say(f"The answer to question {number} is 3."))
            chat.ask(f"Question {number}")
    clicks, tokens = ([], []), ([], [])
    with closing(Glassloop(browser, server, home)) as app:
        for _ in range(3):
            for side, chat in enumerate(chats):
                app.page.goto(f"{app.url}?c={chat.thread}")
                node(app.page, "agent")
                for _ in range(4):
                    clicks[side].append(app.click(".gl-step", ".st-key-inspector .gl-message") * 1000)
                    clicks[side].append(app.click(".gl-step", ".gl-question") * 1000)
                tokens[side].extend(delay * 1000 for delay in app.turn()[1])
    row("A click with 2,000 messages, against 20", *map(median, clicks), "ms", 1.3)
    row("A token with 2,000 messages, against 20", *map(median, tokens), "ms", 1.3)


def overhead(browser, server, home):
    chat, times = Chat(), ([], [])
    graph = scratch.build(ChatOpenAI(model="scripted"), list(chat.workspace.toolbox().tools.values()))

    def bare():
        for _ in graph.stream({"messages": ["Go"]}, stream_mode=["messages", "updates"]):
            pass

    for number in range(110):
        chat.thread = f"overhead-{number}"
        for side, turn in enumerate([chat.ask, bare]):
            server.will(call("add", ADD), say(*["word "] * 30))
            started = time.perf_counter()
            turn()
            times[side].append((time.perf_counter() - started) * 1000)
    row("A turn through the runner and store, against the bare graph", *(median(t[10:]) for t in times), "ms", 1.5)


def main():
    measures = {measure.__name__: measure for measure in (cold, warm, highlight, long, overhead)}
    print("| Measure | Glassloop | Other | Ratio | Target | |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, closing(ModelServer()) as server:
        os.environ.update(environment(server, folder), GLASSLOOP_DATABASE_URL="")
        browser = launch_chromium(playwright)
        for name in sys.argv[1:] or measures:
            measures[name](browser, server, Path(folder))


main()
