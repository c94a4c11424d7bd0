"""The evaluators of one run: where each of them runs, and which of their scores pass."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.evaluation.case_turn import CaseTurn
from glassloop.evaluation.cases import Case
from glassloop.evaluation.options import RunOptions
from glassloop.evaluation.results import Score

from .arguments import Call, CaseData
from .function import EvaluatorFiles, EvaluatorFunction, RawScore
from .process import EvaluatorProcess

GivenEvaluator = str | Callable[..., Any]  # FILE.py:NAME, or a function

NAME_OF_A_FAULT = re.compile(r"pii|leak|injection|fairness|bias|lazi|lazy|toxic", re.IGNORECASE)


class ProjectEvaluator:
    """It runs in the project's Python. If a package is missing there, it is tried in Glassloop's own."""

    def __init__(self, file: Path, name: str, process: EvaluatorProcess, files: EvaluatorFiles) -> None:
        self.name, self._file, self._process, self._files = name, file, process, files
        self._here: EvaluatorFunction | None = None
        loaded = process.ask(file, name)
        if loaded.lacks_a_package:
            self._here = self._load_here()
        if loaded.problem and not self._here:
            cure = " Install what it imports in the project's environment." if loaded.lacks_a_package else ""
            raise UsageError(loaded.problem + cure)

    def raw_scores(self, case: CaseData) -> list[RawScore]:
        if self._here:
            return self._here.raw_scores(case)
        reply = self._process.ask(self._file, self.name, case)
        if reply.problem:
            return [RawScore(key=self.name, comment=reply.problem, is_error=True)]
        if any(raw.lacks_a_package for raw in reply.scores) and (here := self._load_here()):  # a late import
            scores = here.raw_scores(case)
            if not any(raw.lacks_a_package for raw in scores):
                self._here = here
                return scores
        return list(reply.scores)

    def _load_here(self) -> EvaluatorFunction | None:
        with suppress(UsageError):
            return self._files.find(self._file, self.name)
        return None


class Evaluators:
    def __init__(self, given: Sequence[GivenEvaluator], options: RunOptions, process: EvaluatorProcess | None) -> None:
        """With no `process` they run in this one, as does a function that a program gave."""
        self._options, self._process, self._files = options, process, EvaluatorFiles()
        self._evaluators = [self._load(each) for each in given]
        self._names = {each.name for each in self._evaluators}  # later also the keys of their scores
        self._suspects: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._evaluators)

    def scores(self, case: Case, done: CaseTurn) -> list[Score]:
        data = _data_of(case, done)
        return [self._score(raw, each.name) for each in self._evaluators for raw in each.raw_scores(data)]

    def problem(self) -> str:
        """Once all cases have run. With a misspelt key, the fault that it stands for would pass."""
        if unknown := [key for key in self._options.lower_is_better if key not in self._names]:
            return f"--lower-is-better: no score is named {unknown[0]!r}. Use one of: {', '.join(sorted(self._names))}."
        return ""

    def notices(self) -> list[str]:
        return [
            f"{name} passes when it is true. If true means that a fault was found, add --lower-is-better {name}."
            for name in sorted(self._suspects)
        ]

    def _load(self, given: GivenEvaluator) -> EvaluatorFunction | ProjectEvaluator:
        if callable(given):
            return EvaluatorFunction(name_of(given), given)
        file, _, name = given.rpartition(":")
        if not (file.endswith(".py") and name):
            raise UsageError(f"The evaluator {given!r} names no function in a file. Write it like checks.py:is_polite.")
        if not (path := Path(file).expanduser()).is_file():
            raise UsageError(f"There is no file {path}. Check the evaluator's path.")
        if self._process:
            return ProjectEvaluator(path.resolve(), name, self._process, self._files)
        return self._files.find(path.resolve(), name)

    def _score(self, raw: RawScore, evaluator: str) -> Score:
        if raw.is_error:
            return Score.of_error(raw.key, raw.comment)
        self._names.add(raw.key)
        threshold, lower = self._options.threshold, bool({raw.key, evaluator} & set(self._options.lower_is_better))
        passed = None
        if isinstance(raw.value, bool):
            passed = raw.value != lower
        elif isinstance(raw.value, float):
            passed = raw.value <= threshold if lower else raw.value >= threshold
        if passed and not lower:
            self._suspects.update([name for name in (raw.key, evaluator) if _names_a_fault(name)][:1])
        return Score(name=raw.key, value=raw.value, passed=passed, comment=raw.comment, lower_is_better=lower)


def name_of(given: GivenEvaluator) -> str:
    """As a run keeps it: a file by its whole path, so that it is found from any folder."""
    if callable(given):
        return str(getattr(given, "__name__", type(given).__name__))
    return str(Path(given).expanduser().absolute())


def _names_a_fault(name: str) -> bool:
    return bool(NAME_OF_A_FAULT.search(name)) and not {"no", "not", "free", "without"} & set(name.lower().split("_"))


def _data_of(case: Case, done: CaseTurn) -> CaseData:
    calls = []
    for tool in done.calls:
        inputs = tool.args if isinstance(tool.args, dict) else {"input": tool.args}
        started = tool.started or done.turn.events[-1].at  # one that was only asked for comes last
        times = {"started": started, "ended": tool.ended or started}
        outputs: dict[str, Any] = {"output": tool.result}
        calls.append(Call(type="tool", name=tool.name, inputs=inputs, outputs=outputs, error=tool.error, **times))
    for search in done.retrievals:
        found = [
            {"type": "Document", "page_content": each.text, "id": each.id, "metadata": each.metadata}
            for each in search.documents
        ]
        start, outputs = search.start, {"documents": found}
        times = {"started": start.at, "ended": start.at + search.seconds}
        inputs = {"query": start.query}
        calls.append(
            Call(type="retriever", name=start.name, inputs=inputs, outputs=outputs, error=search.error, **times)
        )
    return CaseData(
        question=case.question,
        inputs=case.inputs,
        reference=case.reference,
        other_columns=case.other_columns,
        answer=done.answer,
        output=done.output,
        calls=tuple(sorted(calls, key=lambda call: call.started)),
        started=done.turn.start.at,
        ended=done.turn.events[-1].at,
    )
