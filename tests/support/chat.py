"""A conversation through the real runner, store and client, in the test's own process."""

import json
import sys
import time
from pathlib import Path

from glassloop.cli import parse
from glassloop.config.settings import load_settings
from glassloop.record.turn_commands import Stop
from glassloop.runtime.engine import RunControls
from glassloop.workspace import Workspace

PROBES = str(Path(__file__).with_name("probes.py"))
COMMAND = str(Path(sys.executable).with_name("glassloop"))
KEY = "sk-a-key-that-must-stay-private"
IMPLEMENTATIONS = ["scratch", "toolnode", "create_agent", "functional", "pregel"]


def environment(server, home):
    return {
        "OPENAI_BASE_URL": server.url,
        "OPENAI_API_KEY": KEY,
        "GLASSLOOP_MODEL": "openai:scripted",
        "GLASSLOOP_HOME": str(home),
    }


def runs_in(home):
    """Each run of a probe, as [name, arguments]."""
    file = home / "runs.jsonl"
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


class Chat:
    def __init__(self, *flags, thread="test", owner=""):
        """Takes the flags of `glassloop serve`. The tools are the probes unless others are named."""
        self.settings = load_settings(parse(["serve", *flags, *([] if "--tools" in flags else ["--tools", PROBES])]))
        self.workspace = Workspace(self.settings)
        self.runner, self.thread = self.workspace.runner(owner), thread
        self.store, self.setup = self.runner.store, self.workspace.default_setup()

    def start(self, question="Go", controls=None, retry=False, **setup):
        """Gives the running turn's feed. Other keywords change the setup, for this turn only."""
        controls = RunControls(self.settings.server, **(controls or {}))
        return self.runner.ask(self.thread, question, self.setup.model_copy(update=setup), controls, retry)

    def ask(self, question="Go", **how):
        return self.start(question, **how).finish()

    def answer(self, answer):
        answers = {interrupt.id: answer for interrupt in self.store.last_turn(self.thread).pause.interrupts}
        return self.runner.resume(self.thread, answers, self.setup.model, RunControls(self.settings.server)).finish()

    def send(self, command):
        self.runner.send(self.thread, command)

    def stop(self):
        self.send(Stop())

    @property
    def runs(self):
        return runs_in(self.settings.home)


def reach(feed, condition):
    """Follows a running turn until the condition holds of it."""
    until(lambda: feed.wait(0.05) is not None and condition(feed.turn))
    return feed.turn
