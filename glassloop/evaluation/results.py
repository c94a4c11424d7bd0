"""What an evaluation found. These records are stored as JSON, so a new field needs a default."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from glassloop.config.frozen import Frozen
from glassloop.log.cost import Cost
from glassloop.store.evaluations import EvaluationStore


class Score(Frozen):
    name: str
    value: bool | float | str | None = None
    passed: bool | None = None  # None: a label, which neither passes nor fails a case
    comment: str = ""

    @property
    def verdict(self) -> str:
        return f"scored {self.value:.3g}." if isinstance(self.value, float) else "not met."


class Attempt(Frozen):
    """One run of one case."""

    case: int  # counted from 0, in the order of the file
    place: str
    input: str
    expected: str
    thread: str  # the conversation that it ran in
    outcome: str  # as in `Answer.outcome`
    detail: str = ""  # why, if it was not answered
    answer: str = ""
    tools: tuple[str, ...] = ()
    scores: tuple[Score, ...] = ()
    seconds: float = 0
    tokens: tuple[int, int] = (0, 0)  # in and out
    cost: Cost = Cost()

    @property
    def passed(self) -> bool:
        return self.outcome == "answered" and all(score.passed is not False for score in self.scores)

    @property
    def reason(self) -> str:
        """Why it failed."""
        failed = [score for score in self.scores if score.passed is False]
        return self.detail or " ".join(f"{score.name}: {score.comment or score.verdict}" for score in failed)


class Run(Frozen):
    id: str
    file: str  # of cases, as an absolute path
    agent: str  # what was evaluated, in a few words
    started: float
    cases: int
    repeat: int
    seconds: float = 0
    finished: int = 0  # cases whose attempts have all been made
    passed: int = 0


@dataclass(frozen=True)
class CaseResult:
    attempts: list[Attempt]

    @property
    def passed(self) -> bool:
        return all(attempt.passed for attempt in self.attempts)

    @property
    def passes(self) -> int:
        return sum(attempt.passed for attempt in self.attempts)

    @property
    def shown(self) -> Attempt:
        """The attempt worth looking at: the first that failed, if any did."""
        return min(self.attempts, key=lambda attempt: attempt.passed)

    def means(self) -> dict[str, float]:
        """Each score that is a number, over the attempts. True counts as 1."""
        values = defaultdict(list)
        for score in (score for attempt in self.attempts for score in attempt.scores):
            if isinstance(score.value, bool | float):
                values[score.name].append(score.value)
        return {name: fmean(numbers) for name, numbers in values.items()}


@dataclass(frozen=True)
class Evaluation:
    run: Run
    results: list[CaseResult]  # of the cases that have an attempt, in the order of the file

    @property
    def passed(self) -> bool:
        return self.run.passed == self.run.cases

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for result in self.results for attempt in result.attempts]

    @property
    def score_names(self) -> list[str]:
        return list(dict.fromkeys(score.name for attempt in self.attempts for score in attempt.scores))

    def __bool__(self) -> bool:
        return self.passed  # so that `assert glassloop.evaluate(...)` means what it says

    def __repr__(self) -> str:
        failures = [f"{result.shown.place}: {result.shown.reason}" for result in self.results if not result.passed]
        return f"<{'; '.join([f'{self.run.passed} of {self.run.cases} cases passed', *failures[:10]])}>"


def runs_in(store: EvaluationStore, limit: int) -> list[Run]:
    return [Run.model_validate_json(body) for body in store.newest(limit)]


def load(store: EvaluationStore, run: Run) -> Evaluation:
    by_case = defaultdict(list)
    for attempt in map(Attempt.model_validate_json, store.attempts(run.id)):
        by_case[attempt.case].append(attempt)
    return Evaluation(run, [CaseResult(attempts) for attempts in by_case.values()])


def run_before(store: EvaluationStore, run: Run) -> Run | None:
    """The last earlier run of the same file."""
    body = store.before(run.file, run.started)
    return Run.model_validate_json(body) if body else None


Change = Literal["better", "worse", "same", "new"]


def changes(now: Evaluation, before: Evaluation) -> list[Change]:
    """For each result. Cases are paired by their input, since rows move when a file is edited."""
    earlier = dict(zip(_identities(before.results), before.results, strict=True))
    return [
        _change(result, earlier[identity]) if identity in earlier else "new"
        for identity, result in zip(_identities(now.results), now.results, strict=True)
    ]


def _identities(results: Sequence[CaseResult]) -> list[tuple[str, int]]:
    seen, identities = Counter[str](), []
    for result in results:
        identities.append((result.shown.input, seen[result.shown.input]))
        seen[result.shown.input] += 1
    return identities


def _change(now: CaseResult, before: CaseResult) -> Change:
    """By the share of attempts that passed and, where that is the same, by the scores that both runs have."""
    means, earlier = now.means(), before.means()
    gain = now.passes / len(now.attempts) - before.passes / len(before.attempts)
    gain = gain or round(sum(means[name] - earlier[name] for name in means if name in earlier), 6)
    return "better" if gain > 0 else "worse" if gain < 0 else "same"
