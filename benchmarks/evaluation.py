"""`glassloop eval` beside promptfoo, on one graph, one sheet of checks and an instant scripted model.

    npm install --prefix /some/folder promptfoo@0.121.20
    python -m benchmarks.evaluation --promptfoo /some/folder/node_modules/.bin/promptfoo [--cases 1000]

Both run four cases at once and store their results. Time is from the command to its exit. Memory is the peak of the
command and its child processes together. Last, Chromium opens the run on the Evaluations page, beside a baseline.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from tests.support.browser import App, at_rest, launch_chromium, shown
from tests.support.chat import COMMAND, environment
from tests.support.server import ModelServer

AT_ONCE = "4"
GRAPH = """
from langchain.agents import create_agent

graph = create_agent("openai:scripted")
"""
PROVIDER = """
def call_api(prompt, options, context):
    from my_graph import graph  # late, as promptfoo gives up a worker that takes 30 seconds to start

    return {"output": graph.invoke({"messages": [("user", prompt)]})["messages"][-1].text}
"""
CONFIG = {"prompts": ["{{input}}"], "providers": ["file://provider.py"], "tests": "file://cases.csv"}
TURNED_OFF = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.megabytes:.0f} MB"


def measure(command, cases, folder, env, server):
    rows = "".join(f"Question {n},contains: Done,not-icontains: sorry,regex: ^\\w+\n" for n in range(cases))
    (folder / "cases.csv").write_text("input,__expected1,__expected2,__expected3\n" + rows)
    server.bodies.clear()
    began, peak, cpu = time.monotonic(), 0, {}
    child = psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    while child.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [child, *child.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        time.sleep(0.25)
    assert (child.returncode, len(server.bodies)) == (0, cases), "a case failed, or did not reach the model"
    return Measured(time.monotonic() - began, sum(cpu.values()), peak / 1e6)


def promptfoo_environment(folder, server):
    """With telemetry off, it still reports that. So its proxy is the scripted server, which forwards nothing."""
    proxies = dict.fromkeys(("http_proxy", "https_proxy"), server.url.removesuffix("/v1")) | {"no_proxy": "127.0.0.1"}
    own = {f"PROMPTFOO_DISABLE_{name}": "1" for name in TURNED_OFF}
    own |= {"PROMPTFOO_PYTHON": sys.executable, "PROMPTFOO_PYTHON_WORKERS": AT_ONCE}
    return {"PATH": os.environ["PATH"], "HOME": str(folder)} | environment(server, folder) | proxies | own


def seconds_to_open(folder, env, cases):
    """The median of five clicks on Evaluations, until the first cases show."""
    app, times = App(env=env, cwd=folder), []
    try:
        with sync_playwright() as playwright:
            page = launch_chromium(playwright).new_page()
            page.set_default_timeout(120_000)
            page.goto(app.url + "evaluations")
            page.locator(".gl-case").first.wait_for()
            for _ in range(5):
                page.get_by_role("link", name="Compare").first.click()
                page.locator(".gl-cases").wait_for(state="detached")
                at_rest(page)
                began = time.monotonic()
                page.get_by_role("link", name="Evaluations").click()
                page.locator(".gl-case").first.wait_for()
                times.append(time.monotonic() - began)
            shown(page, f"{cases:,} of {cases:,} cases passed")
    finally:
        app.kill()
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--promptfoo", help="its command; without it, only Glassloop is measured")
    flags, server = parser.parse_args(), ModelServer()
    with tempfile.TemporaryDirectory() as name:
        folder, env = Path(name), os.environ | environment(server, name)
        (folder / "my_graph.py").write_text(GRAPH)
        (folder / "provider.py").write_text(PROVIDER)
        (folder / "promptfooconfig.json").write_text(json.dumps(CONFIG))
        ours = [COMMAND, "eval", "cases.csv", "--graph", "my_graph.py:graph", "--concurrency", AT_ONCE]
        few = measure(ours, flags.cases // 10, folder, env, server)
        print(f"Glassloop, {flags.cases // 10:,} cases: {few}", flush=True)
        many = measure(ours, flags.cases, folder, env, server)
        print(f"Glassloop, {flags.cases:,} cases: {many} ({many.megabytes / few.megabytes:.2f} times)", flush=True)
        if flags.promptfoo:
            theirs = [flags.promptfoo, "eval", "--no-cache", "--no-table", "--no-progress-bar", "-j", AT_ONCE]
            peer = measure(theirs, flags.cases, folder, promptfoo_environment(folder, server), server)
            print(f"promptfoo, {flags.cases:,} cases: {peer}")
            print(f"Glassloop takes {many.seconds / peer.seconds:.2f} of promptfoo's time.", flush=True)
        print(f"The page opens the run in {seconds_to_open(folder, env, flags.cases):.2f} s.")
    server.close()


if __name__ == "__main__":
    main()
