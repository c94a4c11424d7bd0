"""Loads and calls the user's evaluators, which have LangSmith's signature."""

import asyncio
import inspect
import math
import numbers
import threading
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.messages import messages_from_dict

from glassloop.config.errors import UsageError, summary
from glassloop.log.to_json import messages_of, valid_text
from glassloop.runtime.python_file import run_file

from .cases import Case
from .results import Score

ARGUMENTS = ("inputs", "outputs", "reference_outputs")


class Fields(dict[str, Any]):
    """A dict with further fields that are found by name, but are not listed, printed or compared.

    An exact match needs `outputs` to have just the reference's fields, while a check of the trajectory needs
    `outputs["messages"]`. This lets both run on one case.
    """

    def __init__(self, listed: dict[str, Any], further: dict[str, Any]) -> None:
        super().__init__(listed)
        self.further = further

    def __missing__(self, name: str) -> Any:
        return self.further[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.further

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401 (this is `get`)


@dataclass(frozen=True)
class Evaluator:
    name: str
    function: Callable[..., Any]
    wants: tuple[str, ...]  # of ARGUMENTS

    def scores(self, arguments: dict[str, Any], threshold: float) -> list[Score]:
        """An evaluator that raises fails its own case, and no other."""
        try:
            verdict = self.function(**{name: deepcopy(arguments[name]) for name in self.wants})
            if inspect.iscoroutine(verdict):
                verdict = asyncio.run_coroutine_threadsafe(verdict, _event_loop()).result()
            return list(_scores_in(verdict, self.name, threshold))
        except (Exception, SystemExit) as error:
            return [Score(name=self.name, passed=False, comment=valid_text(f"The evaluator failed. {summary(error)}"))]


def load_evaluators(given: Sequence[str | Callable[..., Any]]) -> list[Evaluator]:
    """Each is a function, or FILE.py:NAME."""
    names_in = cache(run_file)
    evaluators = []
    for each in given:
        if callable(each):
            evaluators.append(_evaluator(getattr(each, "__name__", type(each).__name__), each))
            continue
        file, _, name = each.rpartition(":")
        if not (file.endswith(".py") and name):
            raise UsageError(f"The evaluator {each!r} names no function in a file. Write it like checks.py:is_polite.")
        if not (path := Path(file).expanduser()).is_file():
            raise UsageError(f"There is no file {path}. Check the evaluator's path.")
        if not callable(function := names_in(path.resolve()).get(name)):
            raise UsageError(f"{path} has no function {name!r}. Check the name after the colon.")
        evaluators.append(_evaluator(name, function))
    return evaluators


def arguments_for(case: Case, answer: str, output: Any) -> dict[str, Any]:
    """`outputs` lists the same fields as the reference, if there is one. The rest of the output is found by name."""
    fields = dict(output) if isinstance(output, dict) else {}
    if messages := messages_of(fields):
        fields["messages"] = messages_from_dict([{"type": message["type"], "data": message} for message in messages])
    everything = {"answer": answer} | fields
    listed = {name: everything.get(name, answer) for name in case.reference} or everything
    said = [("user", case.question), ("assistant", case.reference["answer"])] if "answer" in case.reference else []
    messages = [{"role": role, "content": text} for role, text in said]  # Trajectory evaluators require some.
    reference = Fields(case.reference, case.other_columns | {"messages": messages})
    return {"inputs": case.inputs, "outputs": Fields(listed, everything), "reference_outputs": reference}


def _evaluator(name: str, function: Callable[..., Any]) -> Evaluator:
    parameters = inspect.signature(function).parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    unknown = [each.name for each in named if each.name not in ARGUMENTS and each.default is each.empty]
    wants = tuple(each.name for each in named if each.name in ARGUMENTS)
    if not wants and any(each.kind is each.VAR_KEYWORD for each in parameters):
        wants = ARGUMENTS
    if unknown or not wants:
        takes = f"takes {unknown[0]!r}" if unknown else "takes none of the arguments that it would be given"
        raise UsageError(f"The evaluator {name} {takes}. Give it any of: {', '.join(ARGUMENTS)}.")
    return Evaluator(name, function, wants)


def _scores_in(verdict: Any, name: str, threshold: float) -> Iterator[Score]:
    """LangSmith accepts a bare value, a dict or an object with a score, or several of those."""
    if hasattr(verdict, "model_dump"):
        verdict = verdict.model_dump()
    if isinstance(verdict, dict) and "results" in verdict:
        verdict = verdict["results"]
    if isinstance(verdict, list) and verdict:
        for each in verdict:
            yield from _scores_in(each, name, threshold)
        return
    fields = verdict if isinstance(verdict, dict) else {"score": verdict}
    value: Any = fields.get("value") if fields.get("score") is None else fields["score"]
    value = value.item() if hasattr(value, "item") else value  # from numpy
    if isinstance(value, numbers.Real) and math.isfinite(value):
        value, passed = (value, value) if isinstance(value, bool) else (float(value), float(value) >= threshold)
    elif isinstance(value, str):
        value, passed = valid_text(value), None
    else:
        raise ValueError(f'it gave {verdict!r}. Return true or false, a number, or a dict like {{"score": 1}}.')
    name, comment = (valid_text(str(text)) for text in (fields.get("key") or name, fields.get("comment") or ""))
    yield Score(name=name, value=value, passed=passed, comment=comment)


_loop_lock = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


def _event_loop() -> asyncio.AbstractEventLoop:
    """One for all async evaluators, since a model's client keeps connections that belong to one loop."""
    with _loop_lock:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, name="evaluators", daemon=True).start()
        return _loops[0]
