"""Runs the cases side by side, and stores each attempt as soon as it is scored."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.keys import hide_keys
from glassloop.log import words
from glassloop.log.cost import cost_of
from glassloop.log.events import Waiting
from glassloop.log.to_json import as_text
from glassloop.log.turn import Turn
from glassloop.record.commands import Stop
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import Conversation, new_id
from glassloop.store.evaluations import EvaluationStore, case_conversation
from glassloop.user_graphs.worker_process import PROCESS_ENDED
from glassloop.workspace import Workspace

from . import reports
from .cases import Case, read_cases
from .checks import check_expected, check_tools
from .evaluators import arguments_for, load_evaluators
from .output import answer_of, output_of
from .results import Attempt, Evaluation, Run, Score, load

MOST_AT_ONCE = 64
MOST_REPEATS = 100
WAITS = "It waits for a person to approve or answer, and an evaluation does neither."


@dataclass(frozen=True)
class EvaluationOptions:
    evaluators: Sequence[str | Callable[..., Any]] = ()
    concurrency: int = 4
    repeat: int = 1
    threshold: float = 0.5  # the lowest number that passes
    junit: Path | None = None
    csv: Path | None = None

    def __post_init__(self) -> None:
        for name, most in (("concurrency", MOST_AT_ONCE), ("repeat", MOST_REPEATS)):
            if not 1 <= getattr(self, name) <= most:
                raise UsageError(f"--{name} is {getattr(self, name)}. Give a number from 1 to {most}.")


class EvaluationJob:
    """One run of a file of cases. Making it checks the settings, the evaluators and every case.

    Nothing runs until `finish`.
    """

    def __init__(self, file: Path, workspace: Workspace, options: EvaluationOptions) -> None:
        self.workspace, self.options, self.runner = workspace, options, workspace.runner()
        self.setup = setup = workspace.default_setup()
        workspace.check(setup)
        self.evaluators = load_evaluators(options.evaluators)
        self.cases = read_cases(file, workspace, setup, bool(self.evaluators))
        reports.check_writable([path for path in (options.junit, options.csv) if path], file)
        self.store = EvaluationStore(self.runner.store)
        self.run = Run(
            id=new_id(),
            file=str(file.resolve()),
            agent=setup.graph or f"{setup.agent}, {setup.model}",
            started=time.time(),
            cases=len(self.cases),
            repeat=options.repeat,
        )
        self.on_attempt: Callable[[Attempt], object] = lambda attempt: None
        self.on_wait: Callable[[Waiting, Turn], None] = lambda wait, turn: None  # for a download, say
        self._attempts_made, self._failed = Counter[int](), set[int]()  # by the case's number
        self._running: set[str] = set()
        self._stopped = False
        self._starting = threading.Lock()

    def finish(self) -> Evaluation:
        """After Ctrl-C, the reports and `so_far` have all that had finished."""
        pool = ThreadPoolExecutor(self.options.concurrency, "case")
        try:
            numbers = range(len(self.cases) * self.options.repeat)
            started = {pool.submit(self._attempt, number): number for number in numbers}
            crashed = []
            for future in as_completed(started):
                attempt, number = future.result(), started.pop(future)
                if attempt.detail.startswith(PROCESS_ENDED) and self.options.concurrency > 1:
                    crashed.append((number, attempt))
                else:
                    self._keep(number, attempt)
            # A case that kills the graph's process takes those beside it along. Alone, only that one fails again.
            for number, attempt in crashed:
                self.runner.delete(attempt.thread)
                self._keep(number, pool.submit(self._attempt, number).result())
        finally:
            self._stop()
            pool.shutdown(wait=False, cancel_futures=True)
            evaluation = self.so_far()
            if self.options.junit:
                reports.write(self.options.junit, reports.as_junit(evaluation, self.cases))
            if self.options.csv:
                reports.write(self.options.csv, reports.as_csv(evaluation))
        return evaluation

    def so_far(self) -> Evaluation:
        return load(self.store, self.run)

    def _stop(self) -> None:
        with self._starting:
            self._stopped = True
            for conversation in self._running.copy():
                self.runner.send(conversation, Stop())

    def _keep(self, number: int, attempt: Attempt) -> None:
        attempt = Attempt.model_validate_json(hide_keys(attempt.model_dump_json()))
        self._attempts_made[attempt.case] += 1
        self._failed.update(() if attempt.passed else [attempt.case])
        finished = self._attempts_made[attempt.case] == self.options.repeat
        counts = {
            "seconds": time.time() - self.run.started,
            "finished": self.run.finished + finished,
            "passed": self.run.passed + (finished and attempt.case not in self._failed),
        }
        self.run = run = self.run.model_copy(update=counts)
        self.store.add(run.id, run.file, run.started, run.model_dump_json(), number, attempt.model_dump_json())
        self.on_attempt(attempt)

    def _attempt(self, number: int) -> Attempt:
        index, conversation = number // self.options.repeat, case_conversation(self.run.id, number)
        case = self.cases[index]
        expected = case.reference.get("answer", "") if case.reference.keys() <= {"answer"} else case.reference
        found: dict[str, Any] = {"case": index, "place": case.place, "input": case.question, "thread": conversation}
        found["expected"] = as_text(expected)
        try:
            turn = self._ask(conversation, case.question)
        except ExplainedError as problem:
            return Attempt(**found, outcome="failed", detail=str(problem))
        found |= {"seconds": turn.events[-1].at - turn.start.at, "tokens": turn.tokens, "cost": cost_of(turn)}
        found["tools"] = tools = _tools_called(turn)
        if not turn.end:
            return Attempt(**found, outcome="waiting", detail=WAITS)
        if not turn.answered:
            return Attempt(**found, outcome=turn.end.outcome, detail=words.ending(turn.end))
        answer = answer_of(turn)
        scores = self._scores(case, answer, output_of(self.runner.store, conversation, turn), tools)
        return Attempt(**found, outcome="answered", answer=answer, scores=scores)

    def _ask(self, conversation: str, question: str) -> Turn:
        with self._starting:
            if self._stopped:
                raise ExplainedError("The evaluation was stopped.")
            self.runner.store.create(Conversation(conversation, hide_keys(question), origin="case"), [])
            feed = self.runner.ask(conversation, question, self.setup, RunControls(self.workspace.settings.server))
            self._running.add(conversation)
        for event in feed:
            if isinstance(event, Waiting):
                self.on_wait(event, feed.turn)
        self._running.discard(conversation)
        return feed.turn

    def _scores(self, case: Case, answer: str, output: Any, tools: list[str]) -> tuple[Score, ...]:
        scores = [] if case.tools is None else [check_tools(case.tools, tools)]
        if self.evaluators:
            arguments = arguments_for(case, answer, output)
            scores += [score for each in self.evaluators for score in each.scores(arguments, self.options.threshold)]
        elif case.reference:
            scores.insert(0, check_expected(case.reference, answer, output))
        # Two evaluators of one kind give their scores the same name.
        seen = Counter[str]()
        for place, score in enumerate(scores):
            seen[score.name] += 1
            if seen[score.name] > 1:
                scores[place] = score.model_copy(update={"name": f"{score.name} {seen[score.name]}"})
        return tuple(scores)


def _tools_called(turn: Turn) -> list[str]:
    """By a model or by a node's own code. `turn.tool_calls` would lose those that share an id."""
    asked = [call for reply in turn.replies for call in reply.calls]
    made = [call for step in turn.steps.values() for call in step.tool_calls]
    return [call.name for call in {id(call): call for call in asked + made}.values()]
