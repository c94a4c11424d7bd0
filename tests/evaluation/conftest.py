import json
from types import SimpleNamespace

import pytest

from glassloop.cli import run
from tests.support.chat import PROBES
from tests.support.server import call, refuse, say


def answer(request):
    """Says "You said: QUESTION", except to these few questions."""
    last = request["messages"][-1]
    if last["role"] == "tool":
        return say(f"It is {last['content']}.")
    scripts = {"Add": call("add", {"a": 2, "b": 3}), "Pay": call("pay", {"to": "Bo"}), "Crash": refuse(400, "No.")}
    return scripts.get(last["content"]) or say(f"You said: {last['content']}")


@pytest.fixture
def cases(home, server):
    """Writes a file of cases: text as it is, and dicts as JSON Lines."""
    server.otherwise = answer

    def write(*content):
        file = home / ("cases.csv" if isinstance(content[0], str) else "cases.jsonl")
        lines = (line if isinstance(line, str) else json.dumps(line) + "\n" for line in content)
        file.write_bytes("".join(lines).encode())
        return file

    return write


@pytest.fixture
def evaluate(home, capsys):
    """`glassloop eval`, in this process."""

    def command(*arguments):
        status = run(["eval", "--tools", PROBES, *map(str, arguments)])
        out, err = capsys.readouterr()
        results = json.loads(out)["results"] if "--json" in arguments and out else None
        return SimpleNamespace(status=status, out=out, err=err, results=results)

    return command
