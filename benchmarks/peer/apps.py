"""The apps, each in its own process with one page open."""

import json
import os
import re
import sqlite3
import subprocess
import time
from collections import defaultdict
from contextlib import closing
from itertools import count, groupby
from pathlib import Path

import psutil

from tests.support.browser import free_port, is_listening
from tests.support.chat import PROBES, environment, until
from tests.support.server import Script

HERE = Path(__file__).parent
TOKENS, GAP = 30, 0.03

_words = (f"w{number}x" for number in count())


class Contender:
    message = "Go on"

    def __init__(self, browser, server, home, program, window):
        self.server, self.home, self.program, port = server, home, program, free_port()
        home.mkdir(exist_ok=True)
        self.url = f"http://127.0.0.1:{port}/"
        self.page = browser.new_context(viewport=window).new_page()
        self.page.set_default_timeout(120_000)
        self.page.add_init_script(path=HERE / "probe.js")
        env = os.environ | environment(server, home) | {"GLASSLOOP_DATABASE_URL": ""}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed app starts from compiled files, as the peer does
        self.launched = time.time()
        self.process = subprocess.Popen(
            self.command(port), env=env, cwd=home, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        until(lambda: is_listening(port), 120)
        self.page.goto(self.url, wait_until="commit")
        self.cold_start = self.when("usable") - self.launched

    def when(self, noted):
        """The time that the probe notes under this name, once it has."""
        return self.page.wait_for_function(f"window.probe?.{noted}", polling=50).json_value()

    def turn(self, *before, tokens=TOKENS):
        """Gives the seconds from Enter to the first token's paint, and from each later token's sending to its paint."""
        sent, words = {}, [next(_words) for _ in range(tokens)]

        def parts():
            for word in words:
                sent[word] = time.time()
                yield from ({"content": f"{word} "}, GAP)

        self.server.will(*before, Script(parts()))
        self.page.locator(self.INPUT).fill(self.message)
        self.page.wait_for_timeout(300)
        self.page.locator(self.INPUT).press("Enter")
        self.page.wait_for_function("word => probe.painted[word]", arg=words[-1], polling=250)
        self.page.wait_for_timeout(400)
        pressed, painted = self.page.evaluate("[probe.pressed, probe.painted]")
        return painted[words[0]] - pressed, [painted[word] - sent[word] for word in words[1:]]

    def megabytes(self):
        process = psutil.Process(self.process.pid)
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6

    def cpu_seconds(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    def close(self):
        self.page.context.close()
        self.process.kill()
        self.process.wait()


class Glassloop(Contender):
    INPUT = '[data-testid="stChatInputTextArea"]'
    CHAT = ":has(> .st-key-transcript)"

    def command(self, port):
        return [self.program, "serve", "--no-browser", "--port", str(port), "--tools", PROBES]

    def watch_nodes(self):
        self.when("drawn")
        self.page.evaluate("probe.watchDiagram()")

    def delays_of(self, node):
        """For each turn since `watch_nodes`, the seconds from each start of the node to its highlight."""
        lit, since = self.page.evaluate("[probe.lit, probe.watchedSince]")
        turns = [starts for starts in self._starts_of(node) if starts[0] > since]
        return [[min((at - start for at in lit if at > start), default=1) for start in starts] for starts in turns]

    def _starts_of(self, node):
        """When the node started, for each turn. Read with SQL, since the store may be in another release's format."""
        with closing(sqlite3.connect(self.home / "glassloop.db")) as database:
            sql = "SELECT turn, body FROM events WHERE kind = 'step_started' ORDER BY turn, seq"
            rows = [(turn, json.loads(body)) for turn, body in database.execute(sql)]
        turns = groupby(rows, lambda row: row[0])
        return [[event["at"] for _, event in group if event["node"] == node] for _, group in turns]

    def click(self, target, result):
        """Gives the seconds from the click to the paint of its result."""
        self.page.evaluate("wanted => Object.assign(probe, {wanted, found: 0})", result)
        self.page.locator(target).last.click()
        self.page.wait_for_function("probe.found", polling=250)
        self.page.wait_for_timeout(300)
        return self.page.evaluate("probe.found - probe.pressed")


class Chainlit(Contender):
    INPUT = "#chat-input"
    CHAT = ".overflow-y-auto:has(.ai-message)"

    def command(self, port):
        app = HERE / "chainlit_app.py"
        return [self.program, "run", app, "--headless", "--host", "127.0.0.1", "--port", str(port)]

    def watch_nodes(self):
        self.message = "Go on, and show your steps"

    def delays_of(self, node):
        """As Glassloop's. The line for a step says which it is, and when it started."""
        turns = defaultdict(list)
        for word, painted in self.page.evaluate("probe.painted").items():
            if step := re.fullmatch(rf"w{node}_(\d+)_(\d+)x", word):
                turns[step[1]].append(painted - int(step[2]) / 1e6)
        return list(turns.values())
