"""Runs a saved test as CI would, with no `.env`, keys or cached vocabulary, and finds the variables that it needs."""

import json
import re
import subprocess
import sys
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from glassloop.config.env_file import NO_ENV_FILE
from glassloop.config.keys import hide_keys
from glassloop.config.settings import Settings, option
from glassloop.user_graphs.project import python_for, read_project

from .files import SavedTest
from .variables import bare_environment, variables_for

GLASSLOOP = [sys.executable, "-P", "-m", "glassloop"]
PATIENCE = 3  # times --timeout: to load the graph, and to run it
SHORTEST_CLUE = 4  # characters; a shorter value is found in any report


@dataclass(frozen=True)
class BareResult:
    passed: bool
    report: str
    needs: tuple[str, ...] = ()  # the variables with which it would pass

    @property
    def summary(self) -> str:
        if self.needs:
            return f"In CI the test would fail: it needs {', '.join(self.needs)} from .env or your environment."
        return "The test passes as it will run in CI, with no .env and no keys." if self.passed else "The test fails."


Attempt = Callable[[frozenset[str]], BareResult]  # runs the test with these variables


def check_as_in_ci(test: SavedTest, settings: Settings) -> BareResult:
    """A test that fails is run again with this machine's variables, to tell a missing one from a real difference."""
    variables = variables_for(settings)

    @cache
    def attempt(names: frozenset[str]) -> BareResult:
        return _run(test, settings, {name: variables[name] for name in names})

    if (bare := attempt(frozenset())).passed:
        return bare
    if not (with_all := attempt(frozenset(variables))).passed:
        return with_all
    return BareResult(False, bare.report, tuple(sorted(needed_variables(variables, attempt))))


def needed_variables(variables: dict[str, str], attempt: Attempt) -> frozenset[str]:
    """For a test that passes with all of them. Each attempt loads the graph, so the report's clues come first."""
    needed = frozenset[str]()
    while not (result := attempt(needed)).passed and (rest := [name for name in variables if name not in needed]):
        hinted = (name for name in rest if _hints_at(result.report, name, variables[name]))
        helpful = next((name for name in hinted if attempt(needed | {name}) != result), None)
        needed |= {helpful or _last_needed(rest, needed, attempt)}
    return needed


def _hints_at(report: str, name: str, value: str) -> bool:
    return bool(re.search(rf"\b{re.escape(name)}\b", report)) or (len(value) >= SHORTEST_CLUE and value in report)


def _last_needed(names: Sequence[str], needed: frozenset[str], attempt: Attempt) -> str:
    """The name that ends the shortest start of the list with which the test passes."""

    def passes_up_to(place: int) -> bool:
        return attempt(needed.union(names[: place + 1])).passed

    return names[bisect_left(range(len(names) - 1), True, key=passes_up_to)]


def _run(test: SavedTest, settings: Settings, variables: dict[str, str]) -> BareResult:
    call, seconds = dict(test.options), PATIENCE * settings.limits.timeout
    if "graph" in call:
        call["python"] = python_for(read_project(call["graph"], Path.cwd()), option(settings.flags, "python"))
    with TemporaryDirectory(prefix="glassloop-check-") as folder:
        (file := Path(folder, f"{test.name}.json")).write_bytes(test.recording.encode())
        empty = {NO_ENV_FILE: "1", "TIKTOKEN_CACHE_DIR": folder}
        environment = bare_environment(settings) | empty | variables | call.pop("env", {})
        line = json.dumps(call | {"file": str(file)}).encode()
        try:
            command = [*GLASSLOOP, "replay", "--stdin"]
            done = subprocess.run(command, input=line, capture_output=True, env=environment, timeout=seconds)
        except subprocess.TimeoutExpired:
            return BareResult(False, f"The test did not end in {seconds:g} s. Run fewer tools, or raise --timeout.")
    if not done.stdout:
        return BareResult(False, hide_keys(done.stderr.decode(errors="replace")[-2000:]) or "The replay crashed.")
    answer = json.loads(done.stdout)
    return BareResult(answer["passed"], hide_keys(answer["report"]))
