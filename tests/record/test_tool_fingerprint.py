import importlib
import sys

import pytest

from glassloop.agent.tools.calculator import calculator
from glassloop.record.tool_fingerprint import fingerprint_of

FILES = {
    "wording": 'MANNER = "Politely"\nUNUSED = 1\nENDING = "."\n',
    "kit": '''
import wording
from langchain_core.tools import BaseTool, StructuredTool, tool
from wording import MANNER

RATE = 20


def rounded(cents):
    return round(cents, 2)


def elsewhere():
    return "other"


@tool
def fine(days: int) -> str:
    """The fine."""
    elsewhere = days * RATE  # in cents
    return f"{MANNER} ask for {rounded(elsewhere)}{wording.ENDING}"


class Stamp(BaseTool):
    name: str = "stamp"
    description: str = "Stamps."

    def _run(self):
        return "stamped"


TOOLS = [fine, Stamp(), StructuredTool.from_function(lambda: "beep", name="beep", description="Beeps.")]
''',
}


@pytest.fixture
def fingerprints(tmp_path, monkeypatch):
    def after(old="", new=""):
        (folder := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        for name, text in FILES.items():
            (folder / f"{name}.py").write_text(text.replace(old, new))
        monkeypatch.syspath_prepend(folder)
        try:
            return {tool.name: fingerprint_of(tool) for tool in importlib.import_module("kit").TOOLS}
        finally:
            for name in FILES:
                del sys.modules[name]

    return after


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("days * RATE", "days + RATE", ["fine"]),
        ("RATE = 20", "RATE = 21", ["fine"]),
        ("cents, 2", "cents, 1", ["fine"]),
        ("Politely", "Rudely", ["fine"]),
        ('"."', '"!"', ["fine"]),
        ('"stamped"', '"torn"', ["stamp"]),
        ('lambda: "beep"', 'lambda: "boop"', ["beep"]),
        ("  # in cents", "\n", []),
        ("The fine.", "A fine.", []),
        ('"other"', '"else"', []),
        ("UNUSED = 1", "UNUSED = 2", []),
    ],
)
def test_it_changes_with_the_code_that_the_tool_uses(fingerprints, old, new, changed):
    before, after = fingerprints(), fingerprints(old, new)
    assert all(before.values()) and [name for name in before if before[name] != after[name]] == changed


def test_it_is_the_same_under_every_python(fingerprints):
    assert fingerprints()["fine"] == "9e205f53"


def test_a_tool_that_is_not_the_users_has_none():
    assert fingerprint_of(calculator) == ""
