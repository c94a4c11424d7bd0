"""The docs' commands and code run, and their links lead somewhere."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from glassloop import cli

ROOT = Path(__file__).parents[2]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEED_NOTHING_ELSE = {"ask", "compare"}  # the other commands need a file, a database or a browser: see their own tests


def blocks(doc, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", doc.read_text(), re.MULTILINE | re.DOTALL)


def commands(doc):
    lines = [line.removeprefix("$ ") for block in blocks(doc, "sh|bash|console") for line in block.splitlines()]
    return [
        shlex.split(re.split(r" [>&]", line)[0], comments=True) for line in lines if re.match("glassloop|make", line)
    ]


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_commands_are_valid_and_those_that_stand_alone_run(doc, home, server):
    for program, *arguments in commands(doc):
        if program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
        elif (flags := cli.parse(arguments)).command in NEED_NOTHING_ELSE and not flags.graph:
            differs = flags.command == "compare" and arguments.count("--system-prompt") == 2
            assert cli.run(arguments) == differs


# The code in evaluation.md needs its file of cases, so tests/evaluation runs it.
CODE = [code for doc in DOCS if doc.name != "evaluation.md" for code in blocks(doc, "python")]


@pytest.mark.parametrize("code", CODE, ids=lambda code: code[:30])
def test_code_runs(code, home, server, monkeypatch):
    shutil.copy(ROOT / "agent/recipes/route.py", home)
    monkeypatch.syspath_prepend(home)
    (home / "example.py").write_text(code)
    names = runpy.run_path(str(home / "example.py"))
    assert server.bodies or names["book"].invoke({"seat": "aisle"}) == "Booked."


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_and_paths_exist(doc):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", doc.read_text()):
        file = doc.parent / target if target else doc
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    for path in re.findall(r"`((?:agent|glassloop|tests|benchmarks)/[a-z0-9_/.]*)`", doc.read_text()):
        assert (ROOT / path).exists()
