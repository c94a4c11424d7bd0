"""Replays recordings for the saved tests beside it. Glassloop writes this file.

It needs only the `glassloop` command on the path. One such process serves all the
tests, so the graph is loaded once, and in the Python that runs them.
"""

import atexit
import json
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

INSTALL = "Install it beside this project, with `uv tool install` or `pipx install`."
ENDED = "`glassloop replay --stdin` ended. See what it printed, or upgrade Glassloop."

_processes: dict[str, "subprocess.Popen[bytes]"] = {}


def replay(file: Path, env: dict[str, str] | None = None, **options: Any) -> str:
    """Takes the options of `glassloop.replay`, and `env` for the graph's variables."""
    __tracebackhide__ = True  # pytest then points at the test
    if "graph" in options:
        options.setdefault("python", sys.executable)
    process = _glassloop_in(_project_of(file, options), env or {})
    answer = _ask(process, {"file": file.absolute(), **options})
    for warning in answer["warnings"]:
        warnings.warn(warning, stacklevel=2)
    if not answer["passed"]:
        raise AssertionError(answer["report"] + answer["advice"])
    return str(answer["report"])


def _project_of(file: Path, options: dict[str, Any]) -> Path:
    """The nearest folder above the recording from which the test's paths lead on."""
    named = [options.get("graph"), options.get("mcp"), *options.get("tools", [])]
    paths = [str(path).rsplit(":", 1)[0] for path in named if path]
    paths += [f"{path}/langgraph.json" for path in paths]
    for folder in file.absolute().parents:
        if any((folder / path).is_file() for path in paths):
            return folder
    return Path.cwd()


def _glassloop_in(folder: Path, env: dict[str, str]) -> "subprocess.Popen[bytes]":
    key = f"{folder} {env}"
    if key not in _processes or _processes[key].poll() is not None:
        beside_python = shutil.which("glassloop", path=Path(sys.executable).parent)
        if not (command := shutil.which("glassloop") or beside_python):
            raise AssertionError(f"`glassloop` is not on the path. {INSTALL}")
        _processes[key] = subprocess.Popen(
            [command, "replay", "--stdin"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=os.environ | env,
        )
        atexit.register(_processes[key].communicate)
    return _processes[key]


def _ask(process: "subprocess.Popen[bytes]", call: dict[str, Any]) -> Any:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(json.dumps(call, default=str).encode() + b"\n")
        process.stdin.flush()
        if not (line := process.stdout.readline()):
            raise AssertionError(ENDED)
        return json.loads(line)
    except BaseException:  # such as a time-out: the next test must not get this answer
        process.kill()
        process.wait()
        raise
