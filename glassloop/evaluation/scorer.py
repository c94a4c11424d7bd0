"""Turns a case that has been played into an attempt, with the scores of all its checks."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from glassloop.config.errors import UsageError
from glassloop.config.model_spec import ModelAddress, is_local
from glassloop.config.settings import Settings
from glassloop.log.to_json import as_text

from .case_chat import Played
from .case_turn import CaseTurn
from .cases import Case
from .evaluators.scoring import Evaluators
from .options import RunOptions
from .promptfoo_checks import RUBRIC
from .reference_checks import check_expected, check_tools
from .results import Attempt, Score

if TYPE_CHECKING:
    from .judge import Judge


class Scorer:
    def __init__(
        self,
        cases: Sequence[Case],
        evaluators: Evaluators,
        options: RunOptions,
        settings: Settings,
        server: ModelAddress,
    ) -> None:
        self._cases, self._evaluators = cases, evaluators
        self._judge: Judge | None = None
        if rubric := next((case for case in cases if any(each.type == RUBRIC for each in case.assertions)), None):
            from . import judge  # slow to import

            if not options.judge_model and is_local(settings.setup.model):  # too weak to be chosen unasked
                raise UsageError(
                    f"{rubric.place} has an {RUBRIC}, which takes a judge. Add --judge-model provider:name."
                )
            self._judge = judge.Judge(options.judge_model or settings.setup.model, server, settings.limits)

    def attempt(self, number: int, played: Played) -> Attempt:
        case, done = self._cases[number], played.done
        expected = case.reference.get("answer", "") if case.reference.keys() <= {"answer"} else case.reference
        found: dict[str, Any] = {"case": number, "place": case.place, "input": case.label, "key": case.key}
        found |= {"expected": as_text(expected), "checks": case.checks, "thread": played.conversation}
        if not done:
            return Attempt(**found, outcome="failed", detail=played.problem)
        turn = done.turn
        return Attempt(
            **found,
            turn=turn.number,
            outcome=turn.end.outcome if turn.end else "waiting",
            detail=played.problem,
            answer=done.answer if turn.answered or turn.pause else "",
            tools=tuple(call.name for call in done.calls),
            scores=() if played.problem else _named_apart(self._scores(case, done)),
            seconds=done.seconds,
            tokens=done.tokens,
            cost=done.cost,
            warnings=(played.warning,) if played.warning else (),
        )

    def _scores(self, case: Case, done: CaseTurn) -> list[Score]:
        scores = []
        if case.reference and (case.ends_paused or not self._evaluators):  # evaluators are for finished turns
            scores.append(check_expected(case.reference, done))
        if case.tools is not None:
            scores.append(check_tools(case.tools, [call.name for call in done.calls]))
        for assertion in case.assertions:
            if self._judge and assertion.type == RUBRIC:
                scores.append(self._judge.score(assertion, case.question or done.turn.question, done.answer))
            else:
                scores.append(assertion.score(done))
        if case.ends_paused:
            scores.append(Score.of_check("paused", ""))
        elif self._evaluators:
            scores += self._evaluators.scores(case, done)
        return scores


def _named_apart(scores: list[Score]) -> tuple[Score, ...]:
    """Two checks of one kind give their scores the same name, so the later ones are numbered."""
    seen, named = Counter[str](), []
    for score in scores:
        seen[score.name] += 1
        is_first = seen[score.name] == 1
        named.append(score if is_first else score.model_copy(update={"name": f"{score.name} {seen[score.name]}"}))
    return tuple(named)
