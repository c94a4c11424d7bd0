"""Run a file of cases, score the answers, and say whether they are better than those of another run."""

import argparse
import gc
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from glassloop.config.settings import flag_for, load_settings, option
from glassloop.log import captions
from glassloop.workspace import Workspace

from .print_progress import Narrator
from .terminal import print_result, say

if TYPE_CHECKING:
    from glassloop.evaluation.baseline import Baseline, ComparedEvaluation
    from glassloop.evaluation.job import EvaluationJob
    from glassloop.evaluation.results import Evaluation

FOR_BUILT_IN_AGENTS = ("agent", "model", "system_prompt", "middleware")
CHANGES_SHOWN = 20  # cases


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s CASES [--graph X] [options]"
    add = parser.add_argument
    add("cases", metavar="CASES", type=Path, help="CSV, .xlsx, JSON or JSON Lines, with the columns input and expected")
    add("--name", metavar="NAME", default="", help="what to call this run")
    add("--baseline", metavar="RUN", default="", help="compare with this run: its name, its id, or last")
    add("--evaluator", metavar="FILE.py:NAME", action="append", default=[], help="scores a case, in place of expected")
    add("--threshold", metavar="X", type=float, default=0.5, help="the lowest score that passes (default: 0.5)")
    add("--lower-is-better", metavar="KEY", action="append", default=[], help="a score that is true or high on a fault")
    add("--judge-model", metavar="SPEC", default="", help="for llm-rubric, as provider:name (default: --model)")
    add("--store", choices=("copy", "empty"), default="copy", help="the long-term store that cases get (default: copy)")
    add("--concurrency", metavar="N", type=int, default=4, help="cases that run at once (default: 4)")
    add("--repeat", metavar="N", type=int, default=1, help="runs of each case, which must all pass (default: 1)")
    add("--min-pass-rate", metavar="X", type=share, default=1, help="enough for exit status 0, like 0.9 (default: 1)")
    add("--junit", metavar="FILE", type=Path, help="write a JUnit report")
    add("--csv", metavar="FILE", type=Path, help="write the results for a spreadsheet")
    add("--json", action="store_true", help="print the results as JSON")


def share(text: str) -> float:
    return float(text.removesuffix("%")) / 100 if text.endswith("%") else float(text)


def run(flags: argparse.Namespace) -> int:
    workspace = Workspace(load_settings(flags))
    if option(flags, "graph"):
        workspace.graphs().warm_up()  # its process starts while this one imports
        for name in FOR_BUILT_IN_AGENTS:
            if getattr(flags, name):
                say(f"{flag_for(name)} does not change your graph. Use --context, or change its code.")

    from glassloop.evaluation import reports  # late, so that other commands start without LangChain
    from glassloop.evaluation.job import EvaluationJob
    from glassloop.evaluation.options import RunOptions

    given = {name: getattr(flags, name) for name in RunOptions.model_fields}
    about = {name: getattr(flags, name) for name in ("name", "baseline", "junit", "csv")}
    with redirect_stdout(sys.stderr):  # what a tool or an evaluator prints is no part of the results
        job = EvaluationJob(flags.cases, workspace, RunOptions(**given), evaluators=flags.evaluator, **about)
        evaluation = _with_progress(job)
    if flags.json:
        print(reports.as_json(evaluation))
    else:
        identity = " · ".join([f"Run {evaluation.run.name or evaluation.run.id}", *reports.about(evaluation.run)])
        compared = _comparison(evaluation.baseline) if evaluation.baseline else []
        print_result("\n".join([*_failures(evaluation), reports.summary(evaluation), identity, *compared]))
    for warning in reports.warnings_in(evaluation):
        say(f"Warning: {warning}")
    if evaluation.run.problem:
        say(f"glassloop: {evaluation.run.problem}")
        return 2
    if not all(result.passed for result in evaluation.results):
        same = "--graph" if option(flags, "graph") else "--tools"
        say(f"To see what a case did, start glassloop with the same {same}, and open Evaluations.")
    return 0 if evaluation.passed else 1


def _with_progress(job: "EvaluationJob") -> "ComparedEvaluation":
    from tqdm import tqdm

    narrator = Narrator(as_json=False)
    with tqdm(total=job.run.cases * job.run.repeat, unit="case", leave=False, disable=None) as bar:
        job.on_attempt = lambda _: bar.update()
        job.on_wait = lambda wait, turn: narrator.tell(wait, turn) if wait.total else None
        gc.freeze()  # Keep imported objects out of garbage collection, which a long run would repeat many times.
        try:
            return job.finish()
        except KeyboardInterrupt:
            return job.so_far()
        finally:
            gc.unfreeze()


def _failures(evaluation: "Evaluation") -> list[str]:
    lines = []
    for result in (result for result in evaluation.results if not result.passed):
        attempt, times = result.shown, len(result.attempts)
        often = f" ({times - result.passes} of {times} times)" if times > 1 else ""
        lines += [f"{result.status.upper()} {attempt.place}{often}: {captions.shorten(attempt.input, 100)}"]
        lines += [f"  {captions.shorten(attempt.reason, 400)}"]
        lines += [f"  It answered: {captions.shorten(attempt.answer, 200)}"] if attempt.answer else []
        lines += [f"  {warning}" for warning in attempt.warnings]
    return lines


def _comparison(baseline: "Baseline") -> list[str]:
    from glassloop.evaluation import reports
    from glassloop.evaluation.word_changes import word_changes

    old = baseline.old.run
    lines = ["", " · ".join([f"Against {old.name or old.id}", *reports.about(old)])]
    changed = [pair for kind in ("worse", "better") for pair in baseline.pairs if pair.change == kind]
    for pair in changed[:CHANGES_SHOWN]:
        attempt = pair.new.shown
        lines.append(f"{pair.change.upper()} {attempt.place}: {captions.shorten(attempt.input, 100)}")
        if pair.old and pair.answer_changed:
            stretches = word_changes(pair.old.shown.answer, attempt.answer)
            was = "".join(each.old if each.old in (each.new, "") else f"[-{each.old}-]" for each in stretches)
            now = "".join(each.new if each.new in (each.old, "") else f"{{+{each.new}+}}" for each in stretches)
            lines += [f"  Was: {captions.shorten(was, 300)}", f"  Now: {captions.shorten(now, 300)}"]
    if changed[CHANGES_SHOWN:]:
        lines.append(f"{len(changed) - CHANGES_SHOWN:,} more changed. The Evaluations page has them all.")
    lines += [f"{name}: {was} -> {now}" for name, (was, now) in reports.totals_beside(baseline).items()]
    changes = reports.changes_in(baseline)
    return [*lines, " ".join(filter(None, [changes and f"{changes}.", baseline.headline, baseline.explanation]))]
