"""Runs each measure with the apps taking turns, and prints one table."""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median, quantiles

from langchain_openai import ChatOpenAI
from playwright.sync_api import sync_playwright

from glassloop.agent.graphs import scratch
from tests.support.browser import launch_chromium, node
from tests.support.chat import COMMAND, Chat, environment
from tests.support.server import ModelServer, call, say

from . import first_run, large_image
from .apps import Chainlit, Glassloop

CHAINLIT = Path(__file__).parents[2] / ".venv-chainlit/bin/chainlit"
STARTS, TURNS, IDLE, TWO_FRAMES = 3, 10, 10, 2000 / 60
ADD = {"a": 1, "b": 2}
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 720}


class Bench:
    def __init__(self, browser, server, folder, before):
        self.browser, self.server, self.folder = browser, server, folder
        self.programs = {"now": COMMAND, "before": before, "peer": CHAINLIT}
        self.ours = ["now", "before"] if before else ["now"]
        self.everyone = [*self.ours, "peer"]

    def start(self, name, home, window=LAPTOP):
        kind = Chainlit if name == "peer" else Glassloop
        return closing(kind(self.browser, self.server, self.folder / f"{name}-{home}", self.programs[name], window))


def p95(values):
    return quantiles(values, n=20, method="inclusive")[-1]


def row(measure, figures, unit, times=None, at_most=None, against="peer"):
    """`figures` has one for "now", and may have one for "before" and for the "peer".

    The target is a number of `times` the figure that it is set `against`, or else `at_most` so many units.
    """

    def written(figure):
        return "" if figure is None else f"{figure:.{0 if figure >= 10 else 1}f} {unit}"

    ratio = figures["now"] / figures[against] if figures.get(against) else None
    cells = [written(figures.get(name)) for name in ("now", "before", "peer")]
    cells.append("" if ratio is None else f"{ratio:.2f}" + ("" if against == "peer" else f" of {against}"))
    if times and ratio:
        cells += [f"{times:g}", "met" if ratio <= times else "missed"]
    elif at_most:
        cells += [written(at_most), "met" if figures["now"] <= at_most else "missed"]
    else:
        cells += ["", ""]
    print(f"| {' | '.join([measure, *cells])} |", flush=True)


def each(summarize, samples):
    return {name: summarize(values) for name, values in samples.items()}


def cold(bench):
    usable, answered = ({name: [] for name in bench.everyone} for _ in range(2))
    drawn = {name: [] for name in bench.ours}
    for start in range(STARTS + 1):
        for name in bench.everyone:
            with bench.start(name, "cold") as app:
                first_token, _ = app.turn(tokens=1)
                if start:  # the first fills the disk's cache
                    usable[name].append(app.cold_start)
                    answered[name].append(app.page.evaluate("probe.pressed") + first_token - app.launched)
                    if name in drawn:
                        drawn[name].append(app.when("drawn") - app.launched)
    row("Cold start to the input box", each(median, usable), "s", 0.65)
    row("Cold start to the diagram (Chainlit: its input box)", each(median, drawn | {"peer": usable["peer"]}), "s")
    row("Cold start to a first token", each(median, answered), "s")


def warm(bench):
    with ExitStack() as stack:
        apps = {name: stack.enter_context(bench.start(name, "warm")) for name in bench.everyone}
        for app in [*apps.values()] * 2:
            app.turn(tokens=3)
        firsts, tokens, cpu = ({name: [] for name in apps} for _ in range(3))
        for _ in range(TURNS):
            for name, app in apps.items():
                before = app.cpu_seconds()
                first, later = app.turn()
                cpu[name].append((app.cpu_seconds() - before) * 1000)
                firsts[name].append(first * 1000)
                tokens[name] += [delay * 1000 for delay in later]
        row("Enter to first token painted", each(median, firsts), "ms", 0.7)
        row("Token to paint, p95", each(p95, tokens), "ms", 0.5)
        row("Memory", {name: app.megabytes() for name, app in apps.items()}, "MB", 0.9)
        row("Server CPU for a turn", each(lambda ms: sum(ms) / TURNS, cpu), "ms", against="before")
        before = {name: app.cpu_seconds() for name, app in apps.items()}
        time.sleep(IDLE)
        idle = {name: (app.cpu_seconds() - before[name]) / IDLE * 100 for name, app in apps.items()}
        row("CPU while idle, of one core", idle, "%", at_most=1)


def highlight(bench):
    """Chainlit has no diagram, so its app shows a line for each node that starts."""
    first, later, blank = {}, {}, {}
    for name in bench.everyone:
        with bench.start(name, "highlight") as app:
            app.turn(tokens=3)
            app.watch_nodes()
            for _ in range(TURNS):
                rounds = [call("add", ADD) for _ in range(4)]
                for script in rounds:
                    script.parts.insert(0, 0.25)
                app.turn(*rounds, tokens=8)
            turns = [[delay * 1000 for delay in turn] for turn in app.delays_of("agent")]
            blank[name] = app.page.evaluate("probe.blank")
        first[name], later[name] = [turn[0] for turn in turns], [delay for turn in turns for delay in turn[1:]]
    whole = {name: p95(first[name] + later[name]) for name in first}
    row(f"Node start to highlight, p95 ({blank['now']} blank frames)", whole, "ms", at_most=TWO_FRAMES)
    row("The same, without each turn's first node", each(p95, later), "ms", at_most=TWO_FRAMES)
    row("Each turn's first node, median, against the others' p95", each(median, first), "ms", at_most=p95(later["now"]))


def phone(bench):
    heights, buttons = {}, {}
    for name in bench.everyone:
        with bench.start(name, "phone", PHONE) as app:
            app.turn(tokens=3)
            heights[name] = app.page.locator(app.CHAT).first.bounding_box()["height"]
            if name in bench.ours:  # the peer has no sidebar
                buttons[name] = app.page.get_by_test_id("stExpandSidebarButton").bounding_box()["width"]
    row(f"A phone: the chat's height, of {PHONE['height']}", heights, "px")
    row("A phone: the width of the sidebar's button", buttons, "px")


def long(bench):
    os.environ["GLASSLOOP_HOME"] = str(bench.folder / "now-long")
    chats = {name: Chat("--context-tokens", "2000", thread=size) for name, size in (("now", "2000"), ("peer", "20"))}
    for chat in chats.values():
        for number in range(int(chat.thread) // 4):
            bench.server.will(call("add", ADD, id=f"c{number}"), say(f"The answer to question {number} is 3."))
            chat.ask(f"Question {number}")
    clicks, tokens = ({name: [] for name in chats} for _ in range(2))
    with bench.start("now", "long") as app:
        for _ in range(3):
            for name, chat in chats.items():
                app.page.goto(f"{app.url}?c={chat.thread}")
                node(app.page, "agent")
                for _ in range(4):
                    clicks[name].append(app.click(".gl-step", ".st-key-inspector .gl-message") * 1000)
                    clicks[name].append(app.click(".gl-step", ".gl-question") * 1000)
                tokens[name] += [delay * 1000 for delay in app.turn()[1]]
    row("A click with 2,000 messages, against 20", each(median, clicks), "ms", 1.3)
    row("A token with 2,000 messages, against 20", each(median, tokens), "ms", 1.3)


def overhead(bench):
    chat, times = Chat(), {"now": [], "peer": []}
    graph = scratch.build(ChatOpenAI(model="scripted"), list(chat.workspace.toolbox().tools.values()))

    def bare():
        for _ in graph.stream({"messages": ["Go"]}, stream_mode=["messages", "updates"]):
            pass

    for number in range(110):
        chat.thread = f"overhead-{number}"
        for name, turn in (("now", chat.ask), ("peer", bare)):
            bench.server.will(call("add", ADD), say(*["word "] * 30))
            started = time.perf_counter()
            turn()
            times[name].append((time.perf_counter() - started) * 1000)
    figures = each(lambda samples: median(samples[10:]), times)
    row("A turn through the runner and store, against the bare graph", figures, "ms", 1.5)


def image(bench):
    def cost(*flags):
        runs = {
            name: [large_image.cost_of_a_turn(bench.server, bench.programs[name], *flags) for _ in range(STARTS)]
            for name in bench.ours
        }
        return [{name: median(run[column] for run in runs[name]) for name in runs} for column in range(2)]

    bare, _ = cost()
    for kind, how in large_image.IMAGES.items():
        large_image.make(file := bench.folder / kind, *how)
        seconds, megabytes = cost("--attach", str(file))
        about = f"{kind}, {file.stat().st_size / 1e6:.0f} MB"
        added = {name: seconds[name] - bare[name] for name in bare}
        row(f"{about}: CPU added to a turn", added, "s", at_most=2, against="before")
        row(f"{about}: memory", megabytes, "MB", at_most=250, against="before")


def install(bench):
    checkouts = {name: Path(bench.programs[name]).parents[2] for name in bench.ours}
    seconds = {name: first_run.seconds_until_the_diagram(checkouts[name], bench.browser) for name in checkouts}
    row("`make run` in a new clone, to the diagram", seconds, "s", 0.25, against="before")


def main():
    measures = {one.__name__: one for one in (cold, warm, highlight, phone, overhead, image, install, long)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"of {', '.join(measures)} (default: all but long)")
    parser.add_argument("--before", type=os.path.abspath, metavar="COMMAND", help="another checkout's glassloop")
    flags = parser.parse_args()
    if unknown := set(flags.measures) - set(measures):
        parser.error(f"there is no measure {', '.join(unknown)}")
    print("| Measure | Glassloop | Before | Chainlit, or as named | Ratio | Target | |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, closing(ModelServer()) as server:
        os.environ.update(environment(server, folder), GLASSLOOP_DATABASE_URL="")
        bench = Bench(launch_chromium(playwright), server, Path(folder), flags.before)
        for name in flags.measures or list(measures)[:-1]:
            measures[name](bench)


main()
