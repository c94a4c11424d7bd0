import pytest

from glassloop.cli import run
from tests.support.chat import PROBES


@pytest.fixture
def glassloop(home, capfd):
    """Runs a command with the probes as its tools. Gives its exit status, its output and its errors."""

    def command(*arguments):
        capfd.readouterr()
        status = run([*map(str, arguments), *([] if "--tools" in arguments else ["--tools", PROBES])])
        return status, *capfd.readouterr()

    return command
