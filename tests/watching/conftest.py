import argparse
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

import pytest

from glassloop.store import open_database
from glassloop.store.conversations import Store
from glassloop.store.listing import Filter, every
from glassloop.watching import record_program
from glassloop.watching.collector import Collector
from tests.store.fixtures import postgres, postgres_url  # noqa: F401 (fixtures)
from tests.support.chat import COMMAND
from tests.support.server import call, say
from tests.user_graphs.conftest import other_python  # noqa: F401 (a fixture)


def clerk(request):
    """Looks up whatever is asked for, and repeats the result."""
    last = request["messages"][-1]
    return say(last["content"]) if last["role"] == "tool" else call("price", {"item": last["content"]})


class Project:
    def __init__(self, folder):
        self.folder = folder
        shutil.copy(Path(__file__).with_name("shop.py"), folder)

    def write(self, code, name="main.py"):
        (self.folder / name).write_text(dedent(code))

    def run(self, *command, **how):
        return subprocess.run(command or [sys.executable, "main.py"], capture_output=True, check=False, **how)

    def watch(self, *command, flags=(), **how):
        return self.run(COMMAND, "watch", *flags, "--", *(command or [sys.executable, "main.py"]), **how)

    def start(self, *command, **how):
        return subprocess.Popen([COMMAND, "watch", "--", *(command or [sys.executable, "main.py"])], **how)

    def store(self, url="", owner=""):
        return Store(open_database(self.folder, url), owner)

    def recorded(self, **where):
        """Each conversation with its turns, oldest first."""
        store = self.store(**where)
        found = sorted(every(store, Filter()), key=lambda conversation: conversation.updated)
        return [(conversation, store.turns(conversation.id)) for conversation in found]

    def answers(self):
        return sorted((turn.question, turn.answer) for _, turns in self.recorded() for turn in turns)


@pytest.fixture
def project(home, server):
    server.otherwise = clerk
    return Project(home)


class WatchHere:
    """Watches this process. It collects when a test asks what was stored."""

    def __init__(self, home):
        self.store, self._spool = Store(open_database(home, ""), ""), home / "spool"
        self._spool.mkdir()
        self.collector = self._new_collector()
        record_program.record_into(self._spool)

    def _new_collector(self):
        return Collector(self._spool, "python main.py", argparse.Namespace(project=None, owner=None))

    @contextmanager
    def off(self):
        record_program.record_into(None)
        yield
        record_program.record_into(self._spool)

    def kill_the_collector(self):
        """After it has stored what there is. Its locks die with it, and a page then marks its turn as interrupted."""
        self.collector.collect(last=False)
        for run in self.collector._open.values():
            run.abandon()
            assert self.collector._runner.follow(run.conversation).turn.end.outcome == "interrupted"
        self.collector = self._new_collector()

    def stored(self):
        return [each.id for each in sorted(every(self.store, Filter()), key=lambda each: each.updated)]

    def conversations(self):
        """Their ids, as when the program has ended."""
        self.collector.finish()
        return self.stored()

    def turns(self):
        [conversation] = self.conversations()
        return self.store.turns(conversation)


@pytest.fixture
def watch(home):
    yield WatchHere(home)
    record_program.record_into(None)
