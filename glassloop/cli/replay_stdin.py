"""`glassloop replay --stdin`, the process that saved tests talk to.

Each line of input is a call of `glassloop.replay` as JSON: `file`, and its options by name. Each line of output
answers one, with `passed`, `report`, `warnings` and `advice`. Saved tests hold the other end, so all of that must stay.
"""

import inspect
import json
import os
import shlex
import sys
import warnings
from pathlib import Path
from typing import Any

import glassloop
from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.settings import flag_for
from glassloop.user_graphs.worker.hide_env_file import hide_env_file_if_asked

NOT_A_CALL = 'Each line for --stdin must be a JSON object with a "file". Saved tests use it; give a FILE instead.'


def answer_calls() -> None:
    # The pipes move out of the reach of tools that run in this process, and may print or read.
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    hide_env_file_if_asked()
    for line in calls:
        answers.write(json.dumps(_answer(*_call_in(line))).encode() + b"\n")
        answers.flush()


def _call_in(line: bytes) -> tuple[Path, dict[str, Any]]:
    try:
        options = json.loads(line)
        return Path(options.pop("file")), options
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise UsageError(NOT_A_CALL) from error


def _answer(file: Path, options: dict[str, Any]) -> dict[str, Any]:
    passed, advice = False, ""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", module=__name__)
        try:
            report, passed = _replay(file, options), True
        except AssertionError as difference:
            report = str(difference)
            advice = f"\nIf you meant the change, record it again, live: {_update_command(file, options)}"
        except glassloop.GlassloopError as problem:
            report = str(problem)
    ours = [str(warning.message) for warning in caught if warning.filename == __file__]
    return {"passed": passed, "report": hide_keys(report), "warnings": ours, "advice": advice}


def _replay(file: Path, options: dict[str, Any]) -> str:
    known = list(inspect.signature(glassloop.replay).parameters)[1:]
    if unknown := [name for name in options if name not in known]:
        raise glassloop.GlassloopError(f"replay() has no option {unknown[0]}. It has: env, {', '.join(known)}.")
    return glassloop.replay(file, **options)


def _update_command(file: Path, options: dict[str, Any]) -> str:
    shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    words = ["glassloop", "replay", shown.as_posix()]
    for name, given in options.items():
        if name in ("python", "update") or not given:
            continue
        for value in given if isinstance(given, list) else [given]:
            text = value if isinstance(value, str) else json.dumps(value)
            words += [flag_for(name)] if value is True else [flag_for(name), text]
    return shlex.join([*words, "--update"])
