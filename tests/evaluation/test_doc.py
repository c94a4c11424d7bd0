"""The examples of docs/evaluation.md, as they are written there."""

import re
import shlex
from pathlib import Path

import pytest

from glassloop.cli import run
from tests.support.server import call, say

DOC = (Path(__file__).parents[2] / "docs/evaluation.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", DOC, re.DOTALL)


def model(request):
    last = request["messages"][-1]["content"]
    return call("calculator", {"expression": "1234 * 5678"}) if "*" in last else say(last)


@pytest.mark.slow
def test_the_examples_pass(home, server):
    server.otherwise = model
    [cases], (checks, test) = blocks("csv"), blocks("python")
    (home / "cases.csv").write_text(cases)
    (home / "checks.py").write_text(checks)
    commands = "".join(blocks("sh")).splitlines()
    assert [run(shlex.split(command)[1:]) for command in commands] == [0, 0, 0]
    assert (home / "report.xml").read_text().count("<testcase") == 2
    exec(test, names := {})
    names["test_the_cases"]()
