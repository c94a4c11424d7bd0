import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from glassloop.store import open_database
from glassloop.store.conversations import Store
from glassloop.store.listing import Filter, every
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
