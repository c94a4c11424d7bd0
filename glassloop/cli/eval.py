"""Run each case of a CSV or JSON Lines file in a conversation of its own, and score the answers."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from glassloop.config.settings import load_settings
from glassloop.log import words
from glassloop.workspace import Workspace

from .narrator import Narrator
from .terminal import print_result, say

if TYPE_CHECKING:
    from glassloop.evaluation.results import Evaluation
    from glassloop.evaluation.run import EvaluationJob


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", metavar="CASES", type=Path, help="with the columns input and expected, or inputs and outputs")
    add("--evaluator", metavar="FILE.py:NAME", action="append", default=[], help="scores a case, in place of expected")
    add("--threshold", metavar="X", type=float, default=0.5, help="the lowest score that passes (default: 0.5)")
    add("--concurrency", metavar="N", type=int, default=4, help="cases that run at once (default: 4)")
    add("--repeat", metavar="N", type=int, default=1, help="runs of each case, which must all pass (default: 1)")
    add("--junit", metavar="FILE", type=Path, help="write a JUnit report")
    add("--csv", metavar="FILE", type=Path, help="write the results for a spreadsheet")
    add("--json", action="store_true", help="print the results as JSON")


def run(flags: argparse.Namespace) -> int:
    from glassloop.evaluation import reports  # late, so that other commands start without LangChain
    from glassloop.evaluation.run import EvaluationJob, EvaluationOptions

    options = EvaluationOptions(
        flags.evaluator, flags.concurrency, flags.repeat, flags.threshold, flags.junit, flags.csv
    )
    with redirect_stdout(sys.stderr):  # what a tool or an evaluator prints is no part of the results
        evaluation = _with_progress(EvaluationJob(flags.cases, Workspace(load_settings(flags)), options))
    if flags.json:
        print(reports.as_json(evaluation))
    else:
        print_result("\n".join([*_failures(evaluation), reports.summary(evaluation)]))
    if not all(result.passed for result in evaluation.results):
        say("To see what a case did, start glassloop with the same --graph or --tools, and open Evaluations.")
    return 0 if evaluation.passed else 1


def _with_progress(job: "EvaluationJob") -> "Evaluation":
    from tqdm import tqdm

    narrator = Narrator(as_json=False)
    with tqdm(total=job.run.cases * job.run.repeat, unit="case", leave=False, disable=None) as bar:
        job.on_attempt = lambda _: bar.update()
        job.on_wait = lambda wait, turn: narrator.tell(wait, turn) if wait.total else None
        try:
            return job.finish()
        except KeyboardInterrupt:
            return job.so_far()


def _failures(evaluation: "Evaluation") -> list[str]:
    lines = []
    for result in (result for result in evaluation.results if not result.passed):
        attempt, times = result.shown, len(result.attempts)
        often = f" ({times - result.passes} of {times} times)" if times > 1 else ""
        lines += [f"FAILED {attempt.place}{often}: {words.shorten(attempt.input, 100)}"]
        lines += [f"  {words.shorten(attempt.reason, 400)}"]
        lines += [f"  It answered: {words.shorten(attempt.answer, 200)}"] if attempt.answer else []
    return lines
