import io
import subprocess
from types import SimpleNamespace

import pytest

from glassloop.cli import run
from tests.support.chat import COMMAND, PROBES


@pytest.fixture
def command(home, capsys):
    def run_it(*arguments):
        status = run(arguments)
        return status, *capsys.readouterr()

    return run_it


@pytest.fixture
def ask(home, capsys, monkeypatch):
    """`glassloop ask`, in this process. The tools are the probes unless others are named."""

    def command(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="utf-8"))
        try:
            status = run(["ask", *([] if "--tools" in arguments else ["--tools", PROBES]), *arguments])
        except SystemExit as leaving:
            status = leaving.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return command


@pytest.fixture
def spawn(home):
    """`glassloop ask` on the conversation "test", as a process of its own."""
    children = []

    def start(*arguments, **streams):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [COMMAND, "ask", "--tools", PROBES, "--thread", "test", *arguments]
        children.append(subprocess.Popen(command, text=True, **streams))
        return children[-1]

    yield start
    for child in children:
        with child:
            child.kill()
