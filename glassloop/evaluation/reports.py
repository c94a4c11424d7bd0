"""An evaluation as a summary, and as JUnit, JSON and CSV."""

import csv
import io
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.log import captions
from glassloop.log.cost import Cost
from glassloop.replay import junit

from .baseline import Baseline, Change, ComparedEvaluation
from .case_files.csv_file import as_text_cell
from .results import Attempt, CaseResult, Evaluation, EvaluationRun

if TYPE_CHECKING:
    from .cases import Case

CSV_HEADER = ("case", "input", "expected", "answer", "passed", "reason", "called", "seconds", "tokens in", "tokens out")
CHANGES: tuple[Change, ...] = ("better", "worse", "new")


def summary(evaluation: Evaluation, is_running: bool = False) -> str:
    run, results = evaluation.run, evaluation.results
    statuses = Counter(result.status for result in results)
    counted = {
        "had an error in a check": statuses["error"],
        "got no score": statuses["not scored"],
        "passed with a score missing": sum(result.passed and _lacks_a_score(result) for result in results),
        "passed only sometimes": sum(result.flaky for result in results),
        "had nothing to check but that an answer came": sum(r.passed and r.shown.checked_nothing for r in results),
        "still to run" if is_running else "did not finish": run.cases - run.finished,
    }
    read, written = evaluation.tokens
    cost, judged = str(evaluation.cost), str(sum((score.cost for score in evaluation.scores), Cost()))
    parts = [
        f"{run.passed:,} of {captions.count(run.cases, 'case')} passed in {captions.duration(run.seconds)}",
        *(f"{number:,} {what}" for what, number in counted.items() if number),
        f"{read:,} tokens in, {written:,} out{cost and f', {cost}'}" if read or written else "",
        f"The judge cost {judged}" if judged else "",
    ]
    if run.options and run.options.min_pass_rate < 1 and run.finished == run.cases:
        enough = "meets" if run.passed / run.cases >= run.options.min_pass_rate else "is under"
        parts.append(f"That {enough} the minimum pass rate of {run.options.min_pass_rate * 100:g}%")
    return ". ".join(filter(None, parts)) + "."


def warnings_in(evaluation: Evaluation) -> list[str]:
    """What may make its results mean less than they seem to."""
    warned = [attempt for attempt in evaluation.attempts if attempt.warnings]
    if not warned:
        return list(evaluation.run.notices)
    cases = captions.count(len({attempt.case for attempt in warned}), "case")
    memories = (
        f"{cases} read memories from an earlier chat or another case, such as {warned[0].place}. "
        "With --store empty, each conversation starts from nothing."
    )
    return [*evaluation.run.notices, memories]


def about(run: EvaluationRun) -> list[str]:
    """What it ran with: the agent, the models, the commit and the context."""
    context = run.setup.context if run.setup else ""
    middleware = run.setup.middleware if run.setup and not run.setup.graph else ()
    facts = [
        " + ".join([run.agent, *middleware]),
        ", ".join(model for model in run.models if model not in run.agent),
        f"commit {run.commit[:7]}{', with changes' if run.tree_changed else ''}" if run.commit else "",
        f"context {captions.shorten(context, 120)}" if context not in ("", "{}") else "",
        f"each case {run.repeat} times" if run.repeat > 1 else "",
        "empty store" if run.options and run.options.store == "empty" else "",
        "failed cases only" if run.failed_in else "",
    ]
    return [fact for fact in facts if fact]


def changes_in(baseline: Baseline) -> str:
    return ", ".join(f"{baseline.counts[kind]:,} {kind}" for kind in CHANGES if baseline.counts[kind])


def totals_beside(baseline: Baseline) -> dict[str, tuple[str, str]]:
    """Each total in the old run and in the new, over the cases that both have."""
    old, new = map(_totals, baseline.on_shared_cases()) if baseline.shared else ({}, {})
    return {name: (old[name], total) for name, total in new.items() if name in old}


def _totals(evaluation: Evaluation) -> dict[str, str]:
    """Tokens, cost and time are for one run of each case, so that runs with other repeats can be compared."""
    results, attempts = evaluation.results, evaluation.attempts
    repeats = len(attempts) / len(results)
    totals = {"Passed": f"{sum(result.passed for result in results):,} of {len(results):,}"}
    numbers: dict[str, list[float]] = {}
    for score in evaluation.scores:
        if isinstance(score.value, float):
            numbers.setdefault(score.name, []).append(score.value)
    totals |= {f"Mean {name}": f"{fmean(values):.3g}" for name, values in numbers.items()}
    if tokens := sum(evaluation.tokens):
        totals["Tokens"] = f"{round(tokens / repeats):,}"
    if (cost := evaluation.cost).priced:
        totals["Cost"] = str(replace(cost, dollars=cost.dollars / repeats))
    return totals | {"Time for a case": captions.duration(fmean(attempt.seconds for attempt in attempts))}


def _lacks_a_score(result: CaseResult) -> bool:
    return any(score.not_scored for attempt in result.attempts for score in attempt.scores)


def as_junit(evaluation: Evaluation, cases: Sequence["Case"]) -> str:
    """One `testcase` for each case, however often it ran."""
    run, results = evaluation.run, {result.shown.case: result for result in evaluation.results}
    listed = []
    for number, case in enumerate(cases):
        result = results.get(number)
        attempts = result.attempts if result else []
        name = f"{case.place}: {captions.shorten(hide_keys(case.label), 80)}"
        entry = junit.JunitCase(Path(run.file).stem, name, sum(attempt.seconds for attempt in attempts))
        details = "\n\n".join(_details(attempt) for attempt in attempts if not attempt.passed)
        if result and result.status == "failed":
            entry = replace(entry, failure=result.shown.reason, details=details)
        elif result and result.status == "error":
            entry = replace(entry, error=result.shown.reason, details=details)
        elif result and result.status == "not scored":
            entry = replace(entry, skipped=result.shown.reason)
        elif len(attempts) < run.repeat:
            entry = replace(entry, skipped="The evaluation was stopped first.")
        listed.append(entry)
    if run.problem:
        listed.append(junit.JunitCase(Path(run.file).stem, "options", 0, error=run.problem))
    return junit.as_junit(Path(run.file).name, run.seconds, listed)


def as_json(evaluation: ComparedEvaluation) -> str:
    results = [each.model_dump() | {"passed": each.passed, "status": each.status} for each in evaluation.attempts]
    report: dict[str, Any] = evaluation.run.model_dump(exclude={"setup"}) | {"results": results}
    report["context"] = evaluation.run.setup.context if evaluation.run.setup else ""
    if baseline := evaluation.baseline:
        report["baseline"] = {
            "id": baseline.old.run.id,
            "name": baseline.old.run.name,
            "verdict": baseline.verdict,
            "gain": asdict(baseline.gain) if baseline.gain else None,
            "changes": {pair.new.shown.place: pair.change for pair in baseline.pairs if pair.change != "same"},
        }
    return json.dumps(report, indent=2)


def as_csv(evaluation: Evaluation) -> str:
    """One row for each attempt. It starts with the mark by which Excel knows UTF-8."""
    text, names = io.StringIO(newline=""), evaluation.score_names
    writer = csv.writer(text)
    writer.writerow([*CSV_HEADER, *(f"score: {name}" for name in names)])
    for a in evaluation.attempts:
        values = {score.name: "error" if score.is_error else score.value for score in a.scores}
        row = [a.place, a.input, a.expected, a.answer, a.passed, a.reason, ", ".join(a.tools), round(a.seconds, 3)]
        cells = [*row, *a.tokens, *map(values.get, names)]
        writer.writerow(as_text_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return "\ufeff" + text.getvalue()


def check_writable(paths: Sequence[Path], cases: Path) -> None:
    """Before the run, so that no results are paid for and then lost."""
    if len({path.resolve() for path in (*paths, cases)}) <= len(paths):
        raise UsageError("A report would overwrite the cases or the other report. Give each a file of its own.")
    for path in paths:
        junit.write_report(path, "")


def write_files(evaluation: Evaluation, cases: Sequence["Case"], as_xml: Path | None, as_table: Path | None) -> None:
    if as_xml:
        junit.write_report(as_xml, as_junit(evaluation, cases))
    if as_table:
        junit.write_report(as_table, as_csv(evaluation))


def _details(attempt: Attempt) -> str:
    expected = attempt.expected or " ".join(attempt.checks)
    lines = {"Input": attempt.input, "Expected": expected, "Answer": attempt.answer, "Why": attempt.reason}
    return "\n".join(f"{label}: {text}" for label, text in lines.items() if text)
