"""An evaluation as a summary, and as JUnit, JSON and CSV."""

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.log import words
from glassloop.log.cost import Cost

from .case_files import as_text_cell
from .cases import Case
from .results import Attempt, Evaluation

NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
CSV_HEADER = ("case", "input", "expected", "answer", "passed", "reason", "called", "seconds", "tokens in", "tokens out")


def summary(evaluation: Evaluation) -> str:
    run, attempts = evaluation.run, evaluation.attempts
    flaky = sum(0 < result.passes < len(result.attempts) for result in evaluation.results)
    unchecked = sum(result.passed and not result.shown.scores for result in evaluation.results)
    read, written = (sum(attempt.tokens[side] for attempt in attempts) for side in (0, 1))
    cost = str(sum((attempt.cost for attempt in attempts), Cost()))
    parts = [
        f"{run.passed:,} of {words.count(run.cases, 'case')} passed in {words.duration(run.seconds)}",
        f"{flaky:,} passed only sometimes" if flaky else "",
        f"{unchecked:,} had nothing to check but that an answer came" if unchecked else "",
        f"{run.cases - run.finished:,} did not finish" if run.finished < run.cases else "",
        f"{read:,} tokens in, {written:,} out{cost and f', {cost}'}" if read or written else "",
    ]
    return ". ".join(filter(None, parts)) + "."


def as_junit(evaluation: Evaluation, cases: Sequence[Case]) -> str:
    """One `testcase` for each case, however often it ran."""
    run, results = evaluation.run, {result.shown.case: result for result in evaluation.results}
    suite = ElementTree.Element("testsuite", name=Path(run.file).name, tests=str(run.cases), time=f"{run.seconds:.3f}")
    for number, case in enumerate(cases):
        result = results.get(number)
        seconds = sum(attempt.seconds for attempt in result.attempts) if result else 0
        name = f"{case.place}: {words.shorten(hide_keys(case.question), 80)}"
        element = ElementTree.SubElement(suite, "testcase", classname=Path(run.file).stem, name=name)
        element.set("time", f"{seconds:.3f}")
        if result and not result.passed:
            failure = ElementTree.SubElement(element, "failure", message=result.shown.reason)
            failure.text = "\n\n".join(_details(attempt) for attempt in result.attempts if not attempt.passed)
        elif not result or len(result.attempts) < run.repeat:
            ElementTree.SubElement(element, "skipped", message="The evaluation was stopped first.")
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return NOT_IN_XML.sub("", f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n')


def as_json(evaluation: Evaluation) -> str:
    results = [attempt.model_dump() | {"passed": attempt.passed} for attempt in evaluation.attempts]
    return json.dumps(evaluation.run.model_dump() | {"results": results}, indent=2)


def as_csv(evaluation: Evaluation) -> str:
    """One row for each attempt. It starts with the mark by which Excel knows UTF-8."""
    text, names = io.StringIO(newline=""), evaluation.score_names
    writer = csv.writer(text)
    writer.writerow([*CSV_HEADER, *(f"score: {name}" for name in names)])
    for a in evaluation.attempts:
        values = {score.name: score.value for score in a.scores}
        row = [a.place, a.input, a.expected, a.answer, a.passed, a.reason, ", ".join(a.tools), round(a.seconds, 3)]
        cells = [*row, *a.tokens, *map(values.get, names)]
        writer.writerow(as_text_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return "\ufeff" + text.getvalue()


def check_writable(paths: Sequence[Path], cases: Path) -> None:
    """Before the run, so that no results are paid for and then lost."""
    if len({path.resolve() for path in (*paths, cases)}) <= len(paths):
        raise UsageError("A report would overwrite the cases or the other report. Give each a file of its own.")
    for path in paths:
        write(path, "", mode="a")


def write(path: Path, text: str, mode: str = "w") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode, encoding="utf-8", newline="") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Name another file.") from error


def _details(attempt: Attempt) -> str:
    lines = {"Input": attempt.input, "Expected": attempt.expected, "Answer": attempt.answer, "Why": attempt.reason}
    return "\n".join(f"{label}: {text}" for label, text in lines.items() if text)
