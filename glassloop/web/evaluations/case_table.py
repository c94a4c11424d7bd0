"""A run's cases as an HTML table: each with its answer and scores, beside those of the baseline."""

from collections.abc import Sequence

from glassloop.evaluation.baseline import Pair
from glassloop.evaluation.results import Attempt, CaseResult, Score
from glassloop.evaluation.word_changes import word_changes
from glassloop.log import captions
from glassloop.log.cost import Cost, as_dollars
from glassloop.web import safe_html

from .views import TONES, old_and_new

LONGEST_ANSWER = 500  # characters shown


def table(pairs: Sequence[Pair], compared: bool) -> str:
    head = "".join(f"<th>{name}</th>" for name in ("Result", "Case", "Answer", "Scores and use"))
    body = "".join(_row(pair, compared) for pair in pairs)
    hint = safe_html.hint("Click a case to open it in the chat, where you can inspect its steps and fork it.")
    return f'<table class="gl-cases"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{hint}'


def _reasoning(attempt: Attempt) -> str:
    """What judges and evaluators said, where the reason for a failure does not already have it."""
    return "".join(
        safe_html.fold(safe_html.escape(f"{score.name}: why"), safe_html.hint(captions.shorten(score.comment, 2000)))
        for score in attempt.scores
        if score.comment and score.passed is not False
    )


def _row(pair: Pair, compared: bool) -> str:
    attempt = pair.new.shown
    label = safe_html.escape(captions.shorten(attempt.input, 160))
    case = safe_html.button(label, "case", [attempt.thread, attempt.turn], "gl-case")
    case += safe_html.hint(attempt.place + (f", turn {attempt.turn + 1}" if attempt.turn else ""))
    cells = [_result(pair, compared), case, _answer(pair), _scores(pair) + _use(pair)]
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _result(pair: Pair, compared: bool) -> str:
    result, times = pair.new, len(pair.new.attempts)
    label = f"passed {result.passes} of {times}" if times > 1 and result.pass_rate is not None else result.status
    html = safe_html.tag(label, TONES[result.status])
    if result.flaky:
        html += safe_html.tag("flaky", "wait")
    if result.passed and result.shown.checked_nothing:
        html += safe_html.tag("no check", "wait")
    if compared and pair.change != "same":
        html += safe_html.tag(pair.change, TONES.get(pair.change, ""))
    if pair.old:
        old = _most_unlike(pair.old, result.shown)
        html += safe_html.button("Compare", "compare", [old.thread, result.shown.thread, result.shown.turn], "gl-link")
    return html


def _most_unlike(old: CaseResult, new: Attempt) -> Attempt:
    """Of the baseline's attempts, one that passed where this one failed, or the reverse."""
    return next((attempt for attempt in old.attempts if attempt.passed != new.passed), old.shown)


def _answer(pair: Pair) -> str:
    attempt = pair.new.shown
    old = _most_unlike(pair.old, attempt).answer if pair.old else attempt.answer
    html = _side_by_side(old, attempt.answer) if old != attempt.answer else safe_html.escape(captions.shorten(old, 300))
    if not attempt.passed:
        html += f'<p class="why">{safe_html.escape(captions.shorten(attempt.reason, 400))}</p>'
    html += "".join(f'<p class="warning">{safe_html.escape(warning)}</p>' for warning in attempt.warnings)
    return html + _reasoning(attempt)


def _side_by_side(old: str, new: str) -> str:
    stretches = word_changes(old, new)
    was = _marked([(each.old, each.old != each.new) for each in stretches], "del")
    now = _marked([(each.new, each.old != each.new) for each in stretches], "ins")
    return f'<div class="gl-two-answers"><p><small>Baseline</small>{was}</p><p><small>This run</small>{now}</p></div>'


def _marked(pieces: list[tuple[str, bool]], tag: str) -> str:
    html, room = "", LONGEST_ANSWER
    for piece, has_changed in pieces:
        shown = safe_html.escape(piece[:room])
        html += f"<{tag}>{shown}</{tag}>" if has_changed and shown else shown
        if (room := room - len(piece)) < 0:
            return html + "…"
    return html


def _scores(pair: Pair) -> str:
    earlier = {score.name: _value(score, pair.old) for score in pair.old.shown.scores} if pair.old else {}
    html = ""
    for score in pair.new.shown.scores:
        tone = "wait" if score.value is None else {True: "good", False: "error", None: ""}[score.passed]
        value = old_and_new(earlier.get(score.name), _value(score, pair.new))
        cost = f" <small>{safe_html.escape(score.cost)}</small>" if score.cost.priced else ""
        html += f'<p class="score {tone}"><small>{safe_html.escape(score.name)}</small> {value}{cost}</p>'
    return html


def _value(score: Score, result: CaseResult) -> str:
    match score.value:
        case None:
            return "error" if score.is_error else "not scored"
        case bool():
            return "yes" if score.value else "no"
        case str():
            return captions.shorten(score.value, 30)
    return f"{result.means()[score.name]:.3g}"


def _use(pair: Pair) -> str:
    def use_of(attempt: Attempt) -> list[str]:
        tokens = f"{sum(attempt.tokens):,} tokens" if any(attempt.tokens) else ""
        return [captions.duration(attempt.seconds), tokens, _dollars(attempt.cost)]

    new = use_of(pair.new.shown)
    both = zip(use_of(pair.old.shown) if pair.old else new, new, strict=True)
    spans = "".join(f"<span>{old_and_new(was, now)}</span>" for was, now in both if now)
    return f'<p class="gl-hint use">{spans}</p>'


def _dollars(cost: Cost) -> str:
    """Empty unless every call has a price. The summary above the table says so, and that costs are estimates."""
    return as_dollars(cost.dollars) if cost.priced and not cost.unpriced else ""
