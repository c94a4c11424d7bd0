"""A name means one thing in the whole package."""

import ast
from collections import defaultdict
from pathlib import Path

import glassloop

PACKAGE = Path(glassloop.__file__).parent


def test_no_two_classes_have_one_name():
    """Only the graphs in agent/ do: each is a file to copy, and calls its state `State`."""
    files = {file.resolve() for folder in (PACKAGE, PACKAGE / "agent") for file in folder.rglob("*.py")}
    places = defaultdict(list)
    for file in files:
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef) and not (node.name == "State" and file.parents[1].name == "agent"):
                places[node.name].append(file)
    assert {name: found for name, found in places.items() if len(found) > 1} == {}
