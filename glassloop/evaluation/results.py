"""What an evaluation found. These records are stored as JSON, so a new field needs a default."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Literal

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.frozen import Frozen
from glassloop.log.cost import Cost
from glassloop.store.evaluations import EvaluationStore

from .options import RunOptions

# An error is that of an evaluator or a judge. Such a case has not passed, but says nothing about the agent either.
Status = Literal["failed", "error", "not scored", "passed"]
WORST_FIRST: tuple[Status, ...] = ("failed", "error", "not scored", "passed")


class Score(Frozen):
    """The result of one check, or of one evaluator. With no value, it is an error or was not scored."""

    name: str
    value: bool | float | str | None = None
    passed: bool | None = None  # None: it neither passes nor fails a case
    comment: str = ""
    lower_is_better: bool = False
    cost: Cost = Cost()  # of the judge

    @classmethod
    def of_check(cls, name: str, problem: str) -> "Score":
        """A check has passed if it found no problem."""
        return cls(name=name, value=not problem, passed=not problem, comment=problem)

    @classmethod
    def of_error(cls, name: str, reason: str) -> "Score":
        return cls(name=name, passed=False, comment=reason)

    @property
    def is_error(self) -> bool:
        return self.value is None and self.passed is False

    @property
    def not_scored(self) -> bool:
        return self.value is None and self.passed is None

    @property
    def explanation(self) -> str:
        if self.comment:
            return self.comment
        if self.not_scored:
            return "The evaluator gave no score."
        if isinstance(self.value, float):
            return f"scored {self.value:.3g}."
        return "found." if self.lower_is_better else "not met."


class Attempt(Frozen):
    """One run of one case."""

    case: int  # counted from 0, in the order of the file
    place: str
    input: str
    expected: str
    thread: str  # the conversation that it ran in
    outcome: str  # as in `Answer.outcome`
    detail: str = ""  # why it failed, if no check could be made
    answer: str = ""
    tools: tuple[str, ...] = ()
    scores: tuple[Score, ...] = ()
    seconds: float = 0
    tokens: tuple[int, int] = (0, 0)  # in and out
    cost: Cost = Cost()
    turn: int = 0  # of the conversation
    key: str = ""  # tells it from other cases with the same input, and stays the same when rows move
    checks: tuple[str, ...] = ()  # what it was held to, in words
    warnings: tuple[str, ...] = ()

    @property
    def status(self) -> Status:
        if self.detail or (self.outcome != "answered" and not self.scores):
            return "failed"
        if against := [score for score in self.scores if score.passed is False]:
            return "error" if all(score.is_error for score in against) else "failed"
        if self.checked_nothing and any(score.not_scored for score in self.scores):
            return "not scored"
        return "passed"

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def checked_nothing(self) -> bool:
        return all(score.passed is None for score in self.scores)

    @property
    def reason(self) -> str:
        """Why it did not pass."""
        blamed = [score for score in self.scores if score.passed is False]
        if self.status == "not scored":
            blamed = [score for score in self.scores if score.not_scored]
        return self.detail or " ".join(f"{score.name}: {score.explanation}" for score in blamed)


class EvaluationRun(Frozen):
    """One run of a file of cases: what it ran with, and its totals so far."""

    id: str
    file: str  # of cases, as an absolute path
    agent: str  # what was evaluated, in a few words
    started: float
    cases: int
    repeat: int
    seconds: float = 0
    finished: int = 0  # cases whose attempts have all been made
    passed: int = 0
    name: str = ""
    commit: str = ""
    tree_changed: bool = False  # tracked files differed from the commit
    models: tuple[str, ...] = ()  # the models that answered
    setup: AgentSetup | None = None  # with the context; this and `options` are None in a run of format 2
    options: RunOptions | None = None
    evaluators: tuple[str, ...] = ()  # each FILE.py:NAME, or just the name of a function that a program gave
    cost: Cost = Cost()  # of the agent, without the judge
    failed_in: str = ""  # the id of another run, if this one has only the cases that failed there
    notices: tuple[str, ...] = ()
    problem: str = ""  # why it cannot pass, whatever its cases did

    @property
    def title(self) -> str:
        return self.name or Path(self.file).name


@dataclass(frozen=True)
class CaseResult:
    attempts: list[Attempt]

    @cached_property
    def shown(self) -> Attempt:
        """The attempt worth looking at: the first of the worst."""
        return min(self.attempts, key=lambda attempt: WORST_FIRST.index(attempt.status))

    @cached_property
    def status(self) -> Status:
        return self.shown.status

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def passes(self) -> int:
        return sum(attempt.passed for attempt in self.attempts)

    @cached_property
    def pass_rate(self) -> float | None:
        """Of the attempts that passed or failed, or None if there is none."""
        judged = [attempt.passed for attempt in self.attempts if attempt.status in ("passed", "failed")]
        return fmean(judged) if judged else None

    @property
    def flaky(self) -> bool:
        return self.pass_rate not in (None, 0, 1)

    def means(self) -> dict[str, float]:
        """Each score that is a number, over the attempts. True counts as 1."""
        values = defaultdict(list)
        for attempt in self.attempts:
            for score in attempt.scores:
                if isinstance(score.value, bool | float):
                    values[score.name].append(score.value)
        return {name: fmean(numbers) for name, numbers in values.items()}


@dataclass(frozen=True)
class Evaluation:
    run: EvaluationRun
    results: list[CaseResult]  # of the cases that have an attempt, in the order of the file

    @property
    def passed(self) -> bool:
        run = self.run
        needed = run.options.min_pass_rate if run.options else 1
        return not run.problem and run.finished == run.cases and run.passed / run.cases >= needed

    @cached_property
    def attempts(self) -> list[Attempt]:
        return [attempt for result in self.results for attempt in result.attempts]

    @cached_property
    def scores(self) -> list[Score]:
        return [score for attempt in self.attempts for score in attempt.scores]

    @property
    def score_names(self) -> list[str]:
        return list(dict.fromkeys(score.name for score in self.scores))

    @property
    def tokens(self) -> tuple[int, int]:
        attempts = self.attempts
        return sum(attempt.tokens[0] for attempt in attempts), sum(attempt.tokens[1] for attempt in attempts)

    @property
    def cost(self) -> Cost:
        return sum((attempt.cost for attempt in self.attempts), Cost())

    def by_identity(self) -> dict[tuple[str, str], CaseResult]:
        """Each result by its input and its key. Format 2 stored no key, so there equal inputs are numbered."""
        seen, found = Counter[str](), {}
        for result in self.results:
            attempt = result.attempts[0]
            found[attempt.input, attempt.key or str(seen[attempt.input])] = result
            seen[attempt.input] += 1
        return found

    def __bool__(self) -> bool:
        return self.passed  # so that `assert glassloop.evaluate(...)` means what it says

    def __repr__(self) -> str:
        failures = [f"{result.shown.place}: {result.shown.reason}" for result in self.results if not result.passed]
        parts = [f"{self.run.passed} of {self.run.cases} cases passed", self.run.problem, *failures[:10]]
        return f"<{'; '.join(filter(None, parts))}>"


def runs_in(store: EvaluationStore, limit: int, file: str | None = None) -> list[EvaluationRun]:
    """The newest first."""
    return [EvaluationRun.model_validate_json(body) for body in store.newest(limit, file)]


def find_run(store: EvaluationStore, run: str) -> EvaluationRun | None:
    body = store.find(run)
    return EvaluationRun.model_validate_json(body) if body else None


def load(store: EvaluationStore, run: EvaluationRun) -> Evaluation:
    by_case = defaultdict(list)
    for attempt in map(Attempt.model_validate_json, store.attempts(run.id)):
        by_case[attempt.case].append(attempt)
    return Evaluation(run, [CaseResult(attempts) for attempts in by_case.values()])
