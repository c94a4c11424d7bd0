"""Loads an evaluator, calls it, and reads its verdict, in whichever process this runs."""

import asyncio
import inspect
import math
import numbers
import threading
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from glassloop.config.errors import UsageError, summary
from glassloop.config.frozen import Frozen
from glassloop.log.to_json import valid_text
from glassloop.runtime.python_file import run_file

from .arguments import ARGUMENTS, CaseData, argument


class RawScore(Frozen):
    """One score as an evaluator gave it, before it is held against the threshold."""

    key: str
    value: bool | float | str | None = None
    comment: str = ""
    is_error: bool = False
    lacks_a_package: bool = False

    @classmethod
    def of_error(cls, key: str, error: BaseException) -> "RawScore":
        comment = valid_text(f"The evaluator failed. {summary(error)}")
        return cls(key=key, comment=comment, is_error=True, lacks_a_package=lacks_a_package(error))


def lacks_a_package(error: BaseException) -> bool:
    return isinstance(error, ImportError) or isinstance(error.__cause__, ImportError)


class EvaluatorFunction:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        """Raises `UsageError` if it takes what it cannot be given."""
        self.name, self._function = name, function
        self._wants = _arguments_of(name, function)

    def raw_scores(self, case: CaseData) -> list[RawScore]:
        """Never raises. The function gets a copy of the case, which it may change."""
        try:
            case = case.model_copy(deep=True)
            verdict = self._function(**{parameter: argument(name, case) for parameter, name in self._wants.items()})
            if inspect.iscoroutine(verdict):
                verdict = asyncio.run_coroutine_threadsafe(verdict, _event_loop()).result()
            return list(_scores_in(verdict, self.name))
        except (Exception, SystemExit) as error:
            return [RawScore.of_error(self.name, error)]


class EvaluatorFiles:
    """Finds evaluators in files, and runs each file once."""

    def __init__(self) -> None:
        self._names_in, self._loading = cache(run_file), threading.Lock()

    def find(self, file: Path, name: str) -> EvaluatorFunction:
        with self._loading:
            function = self._names_in(file).get(name)
        if not callable(function):
            raise UsageError(f"{file} has no function {name!r}. Check the name after the colon.")
        return EvaluatorFunction(name, function)


def _arguments_of(name: str, function: Callable[..., Any]) -> dict[str, str]:
    """Which of `ARGUMENTS` each of its parameters gets. As in LangSmith, any two others are a run and an example."""
    parameters = inspect.signature(function).parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    required = [each.name for each in named if each.default is each.empty]
    unknown = [each for each in required if each not in ARGUMENTS]
    if unknown and len(required) == 2 and not set(required) & set(ARGUMENTS[:3]):
        return dict(zip(required, ("run", "example"), strict=True))
    wants = [each.name for each in named if each.name in ARGUMENTS]
    if not wants and any(each.kind is each.VAR_KEYWORD for each in parameters):
        wants = list(ARGUMENTS[:3])
    if unknown or not wants:
        takes = f"takes {unknown[0]!r}" if unknown else "takes none of the arguments that it would be given"
        raise UsageError(f"The evaluator {name} {takes}. Give it any of: {', '.join(ARGUMENTS)}.")
    return {each: each for each in wants}


def _scores_in(verdict: Any, name: str) -> Iterator[RawScore]:
    """LangSmith accepts a bare value, a dict or an object with a score, or several of those."""
    if hasattr(verdict, "model_dump"):
        verdict = verdict.model_dump()
    if isinstance(verdict, dict) and "results" in verdict:
        verdict = verdict["results"]
    if isinstance(verdict, list) and verdict:
        for each in verdict:
            yield from _scores_in(each, name)
        return
    fields = verdict if isinstance(verdict, dict) else {"score": verdict}
    value: Any = fields.get("value") if fields.get("score") is None else fields["score"]
    value = value.item() if hasattr(value, "item") else value  # from numpy
    declines = value is None and isinstance(verdict, dict) and "score" in verdict  # a bare None is a missing `return`
    if isinstance(value, str):
        value = valid_text(value)
    elif isinstance(value, numbers.Real) and math.isfinite(value):
        value = value if isinstance(value, bool) else float(value)
    elif not declines:
        raise ValueError(f'it gave {verdict!r}. Return true or false, a number, or a dict like {{"score": 1}}.')
    key, comment = (valid_text(str(text)) for text in (fields.get("key") or name, fields.get("comment") or ""))
    yield RawScore(key=key, value=value, comment=comment)


_loop_lock = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


def _event_loop() -> asyncio.AbstractEventLoop:
    """One for all async evaluators, since a model's client keeps connections that belong to one loop."""
    with _loop_lock:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, name="evaluators", daemon=True).start()
        return _loops[0]
