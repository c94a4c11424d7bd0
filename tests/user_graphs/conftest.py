"""One project serves most tests, as its host takes seconds to start. Each test has a conversation of its own."""

import copy
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.browser import free_port, is_listening
from tests.support.chat import KEY, Chat, until
from tests.support.server import ModelServer


@pytest.fixture(scope="session")
def shared_model():
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture
def model(shared_model):
    for record in (shared_model.scripts, shared_model.bodies, shared_model.refusals):
        record.clear()
    return shared_model


@pytest.fixture(scope="session")
def project(tmp_path_factory, shared_model):
    folder = shutil.copytree(Path(__file__).with_name("project"), tmp_path_factory.mktemp("own") / "my project")
    settings = f"OPENAI_BASE_URL={shared_model.url}\nOPENAI_API_KEY={KEY}\nSHOP_TOKEN=only-the-project-knows\n"
    (folder / ".env").write_text(settings)
    return folder


@pytest.fixture(scope="session")
def other_python():
    """An environment without Glassloop. The Agent Server needs one, as it pins older libraries than ours."""
    python = Path(__file__).parents[2] / ".venv-agent-server/bin/python"
    assert python.exists(), "run `make test`, which makes this environment"
    return python


@pytest.fixture(scope="session")
def agent_server(project, other_python):
    port, quiet = free_port(), {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    command = [other_python.with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--allow-blocking"]
    with (project.parent / "server.log").open("w") as log:
        process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)],
            cwd=project,
            env=os.environ | quiet,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        until(lambda: is_listening(port) or process.poll() is not None, 180)
        assert process.poll() is None, f"see {log.name}"
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _chat_with(target, home):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        patch.setenv("GLASSLOOP_HOME", str(home))
        return Chat("--graph", str(target))


@pytest.fixture(scope="session")
def shared_local(project, tmp_path_factory):
    chat = _chat_with(project, tmp_path_factory.mktemp("home"))
    yield chat
    chat.workspace.graphs().close()


@pytest.fixture(scope="session")
def shared_remote(agent_server, tmp_path_factory):
    return _chat_with(agent_server, tmp_path_factory.mktemp("home"))


def _new_conversation(chat):
    chat = copy.copy(chat)
    chat.thread, chat.setup = uuid4().hex, chat.setup.model_copy(update={"graph": "chat"})
    return chat


@pytest.fixture
def local(shared_local, model):
    return _new_conversation(shared_local)


@pytest.fixture
def remote(shared_remote, model):
    return _new_conversation(shared_remote)


@pytest.fixture(params=["local", "remote"])
def own(request):
    """The same project from its source, and then on an Agent Server."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def open_graph(home):
    """Starts on files that the test has written in its working folder."""
    chats = []

    def start(*flags):
        chats.append(Chat("--graph", *flags))
        return chats[-1]

    yield start
    for chat in chats:
        chat.workspace.graphs().close()
