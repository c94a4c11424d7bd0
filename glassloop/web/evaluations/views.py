"""Evaluation runs and their cases, as HTML."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from glassloop.evaluation import reports
from glassloop.evaluation.results import CaseResult, Change, Evaluation, Run
from glassloop.log import words
from glassloop.web import text

TONES: dict[Change, str] = {"better": "good", "worse": "error", "new": ""}


def run_list(runs: Sequence[Run], current: Run) -> str:
    def row(run: Run) -> str:
        score = text.tag(f"{run.passed}/{run.cases}", "good" if run.passed == run.cases else "error")
        label = f"<span>{text.escape(Path(run.file).name)}<small>{_when(run)}</small></span>{score}"
        return text.button(label, "run", run.id, "gl-chat gl-run", run.id == current.id)

    return f'<nav aria-label="Evaluation runs">{"".join(map(row, runs))}</nav>'


def heading(evaluation: Evaluation, before: Run | None, changed: Sequence[Change]) -> str:
    run, counts = evaluation.run, Counter(changed)
    about = f"{run.agent} · {_when(run)}" + (f" · each case {run.repeat} times" if run.repeat > 1 else "")
    title = f'<div class="gl-row"><h2>{text.escape(Path(run.file).name)}</h2>{text.hint(about)}</div>'
    since = ""
    if before:
        tags = "".join(text.tag(f"{counts[kind]:,} {kind}", tone) for kind, tone in TONES.items() if counts[kind])
        earlier = text.button(f"<u>the run before</u> ({_when(before)}):", "run", before.id, "gl-link")
        since = f'<div class="gl-row">{text.hint("Since")}{earlier}{tags or text.hint("no change")}</div>'
    return f'<div class="gl-stack">{title}<p>{text.escape(reports.summary(evaluation))}</p>{since}</div>'


def table(rows: Sequence[tuple[CaseResult, Change | None]], score_names: Sequence[str]) -> str:
    head = "".join(f"<th>{text.escape(name)}</th>" for name in ("Result", "Case", "Answer", *score_names, "Time"))
    body = "".join(_row(result, change, score_names) for result, change in rows)
    hint = text.hint("Click a case to open it in the chat, where you can inspect its steps and fork it.")
    return f'<table class="gl-cases"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{hint}'


def _row(result: CaseResult, change: Change | None, score_names: Sequence[str]) -> str:
    attempt, times = result.shown, len(result.attempts)
    label = f"passed {result.passes} of {times}" if times > 1 else "passed" if result.passed else "failed"
    verdict = text.tag(label, "good" if result.passed else "error")
    verdict += text.tag(change, TONES[change]) if change and change in TONES else ""
    case = text.button(text.escape(words.shorten(attempt.input, 160)), "case", attempt.thread, "gl-case")
    expected = f", expects {words.shorten(attempt.expected, 80)}" if attempt.expected else ""
    answer = text.escape(words.shorten(attempt.answer, 200))
    answer += "" if result.passed else f'<p class="why">{text.escape(words.shorten(attempt.reason, 300))}</p>'
    cells = [f"<td>{cell}</td>" for cell in (verdict, case + text.hint(attempt.place + expected), answer)]
    cells += [_score(result, name) for name in score_names]
    return f'<tr>{"".join(cells)}<td class="score">{words.duration(attempt.seconds)}</td></tr>'


def _score(result: CaseResult, name: str) -> str:
    score = next((score for score in result.shown.scores if score.name == name), None)
    if not score:
        return "<td></td>"
    if isinstance(score.value, float):
        value = f"{result.means()[name]:.3g}"
    else:
        value = words.shorten(score.value, 30) if isinstance(score.value, str) else "yes" if score.value else "no"
    tone = {True: "good", False: "error", None: ""}[score.passed]
    return f'<td class="score {tone}"><small>{text.escape(name)}: </small>{text.escape(value)}</td>'


def _when(run: Run) -> str:
    return f"{datetime.fromtimestamp(run.started):%d %b, %H:%M}"
