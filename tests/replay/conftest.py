import copy
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import pytest

from glassloop.cli import run
from glassloop.replay.check_conversation import Replay, ReplayOptions
from glassloop.replay.export import export_of, read_export
from glassloop.replay.report import as_text
from glassloop.replay.saved_test import as_recording
from glassloop.replay.verdict import unchecked_lines
from glassloop.store.conversations import Conversation
from tests.support import odd_graphs
from tests.support.chat import KEY, PROBES, Chat
from tests.support.server import ModelServer, call, say
from tests.watching.conftest import watch  # noqa: F401 (a fixture)

LOOK_UP = call("look_up", {"order": "7"})


@pytest.fixture
def glassloop(home, capfd):
    """Runs a command with the probes as its tools. Gives its exit status, its output and its errors."""

    def command(*arguments):
        capfd.readouterr()
        status = run([*map(str, arguments), *([] if "--tools" in arguments else ["--tools", PROBES])])
        return status, *capfd.readouterr()

    return command


class Project:
    """The graphs in `project/`, with one worker that both records and replays them."""

    def __init__(self, folder, home):
        self.folder, self.server = folder, ModelServer()
        (folder / ".env").write_text(f"OPENAI_BASE_URL={self.server.url}\nOPENAI_API_KEY={KEY}\n")
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(home)
            patch.setenv("GLASSLOOP_HOME", str(home))
            self._chat = Chat("--graph", str(folder))
        self.workspace = self._chat.workspace

    def today(self, **code):
        (self.folder / "today.json").write_text(json.dumps(code))

    def chat(self, graph="shop", context="", owner=None):
        """A new conversation, of someone who has no memories yet."""
        chat = copy.copy(self._chat)
        chat.thread, chat.setup = uuid4().hex, chat.setup.model_copy(update={"graph": graph, "context": context})
        chat.runner = self.workspace.runner(owner or uuid4().hex)
        chat.store = chat.runner.store
        return chat

    @property
    def activity(self):
        """Of the model's server, and of the tools."""
        ran = self.folder / "ran.txt"
        return len(self.server.visits), ran.read_text().split() if ran.exists() else []

    def replay(self, chat, keep_as=None, unchecked=False, **options):
        """Through a saved recording. Gives the report, and sees that nothing was sent or run.

        Today's run becomes the conversation of the chat `keep_as`. With `unchecked`, the report has those lines too.
        """
        before, saved = self.activity, as_recording(export_of(chat.store, chat.thread))
        turns = read_export(saved.encode(), self.workspace.settings.limits).turns
        with closing(Replay(turns, self.workspace, chat.runner, ReplayOptions(**options))) as replay:
            verdicts = [each.verdict for each in replay.check()]
            if keep_as:
                today = [turn.events for turn in chat.store.turns(replay.conversation)]
                keep_as.store.create(Conversation(keep_as.thread, "Kept"), today)
        assert self.activity == before or options.get("allow_network")
        return verdicts[-1].kind, "\n".join(
            [*map(as_text, verdicts), *(unchecked_lines(verdicts) if unchecked else ())]
        )


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("project"), tmp_path_factory.mktemp("replay") / "project")
    shutil.copy(odd_graphs.__file__, folder)
    project = Project(folder, tmp_path_factory.mktemp("home"))
    yield project
    project.workspace.graphs().close()
    project.server.close()


@pytest.fixture
def project(shared_project):
    shared_project.today()
    shared_project.server.scripts.clear()
    shared_project.server.otherwise = lambda request: say("Done.")
    return shared_project


@pytest.fixture
def watched(project, watch, monkeypatch):  # noqa: F811
    """Runs a program in this process, watched. Gives its conversation as a chat that `project` can replay."""
    monkeypatch.setenv("OPENAI_BASE_URL", project.server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def run(program):
        program()
        chat = project.chat()
        chat.store, [chat.thread] = watch.store, watch.conversations()
        return chat

    return run


@pytest.fixture
def shop(home):
    """A copy of the project in the working folder."""
    shutil.copytree(Path(__file__).with_name("project"), home, dirs_exist_ok=True)
    return home


def shell(line, keys=True):
    program, *arguments = shlex.split(line)
    variables = {name: value for name, value in os.environ.items() if keys or not name.startswith("OPENAI_")}
    command = [sys.executable, "-m", "pytest"] if program == "pytest" else [Path(sys.executable).with_name(program)]
    done = subprocess.run([*command, *arguments], env=variables, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout
