"""Lets a test change what the graphs do without a reload, and see which tools ran."""

import json
from pathlib import Path

HERE = Path(__file__).parent


def today(name, otherwise=None):
    file = HERE / "today.json"
    return json.loads(file.read_text()).get(name, otherwise) if file.exists() else otherwise


def ran(tool):
    with (HERE / "ran.txt").open("a") as file:
        file.write(f"{tool}\n")
