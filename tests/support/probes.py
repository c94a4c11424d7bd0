"""Tools that write each of their runs to `runs.jsonl` in GLASSLOOP_HOME."""

import builtins
import json
import os
import time
from pathlib import Path

from langchain_core.tools import ToolException, tool


def ran(name, **args):
    """Gives how many times this call has run."""
    file, line = Path(os.environ["GLASSLOOP_HOME"], "runs.jsonl"), json.dumps([name, args])
    with file.open("a") as runs:
        runs.write(line + "\n")
    return file.read_text().splitlines().count(line)


@tool
def add(a: int, b: int) -> int:
    """Add two integers."""
    ran("add", a=a, b=b)
    return a + b


@tool
def pay(to: str, fails: bool = False) -> str:
    """Pay someone."""
    ran("pay", to=to)
    if fails:
        raise TimeoutError("private words")
    return f"paid {to}"


pay.metadata = {"side_effects": True}


@tool
def echo(value: object, times: int = 1) -> object:
    """Give the value back."""
    ran("echo")
    return value * times if times > 1 else value


@tool
def fail(error: str, times: int = 99, tag: str = "") -> str:
    """Raise this error so many times, and then work."""
    if ran("fail", error=error, tag=tag) <= times:
        raise ToolException("Try Paris.") if error == "ToolException" else getattr(builtins, error)("private words")
    return "worked"


@tool
def wait_for(file: str) -> str:
    """Wait until this file is in GLASSLOOP_HOME."""
    path, deadline = Path(os.environ["GLASSLOOP_HOME"], file), time.monotonic() + 60
    ran("wait_for", file=file)
    while not path.exists() and path.parent.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return f"{file} came"
