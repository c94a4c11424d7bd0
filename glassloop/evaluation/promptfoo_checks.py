"""The checks of the `__expected` columns. They are written `type: value`, and mean what they do in promptfoo."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any, NoReturn

from glassloop.config.errors import UsageError
from glassloop.log.captions import shorten
from glassloop.log.to_json import as_text

from .case_turn import CaseTurn
from .reference_checks import as_it_looks
from .results import Score

RUBRIC = "llm-rubric"
# For each type: what holds, and what holds in its `not-` form.
WORDING = {
    "equals": ('The answer is exactly "{}"', 'The answer is not exactly "{}"'),
    "contains": ('The answer contains "{}"', 'The answer does not contain "{}"'),
    "icontains": ('The answer contains "{}", in any letter case', 'The answer lacks "{}", in any letter case'),
    "regex": ("The answer matches {}", "The answer does not match {}"),
    "is-json": ("The answer is JSON{}", "The answer is not JSON{}"),
    "cost": ("It costs at most ${}", "It costs more than ${}"),
    "latency": ("It takes at most {} ms", "It takes more than {} ms"),
    RUBRIC: ("A judge finds that this holds: {}", "A judge finds that this does not hold: {}"),
}
FORM = re.compile(r"(not-)?([a-z][a-z0-9-]*)(?:\(([^()]*)\))? ?(?::(.*))?", re.DOTALL | re.IGNORECASE)
# Of promptfoo's other types, those that can stand with no colon. Any other text without one must equal the answer.
STANDS_ALONE = re.compile(
    r"(is|contains|context|trace)-[a-z-]+|(answer|conversation)-relevance|perplexity(-score)?|moderation|guardrails"
)
VARIABLE = re.compile(r"\{\{\s*(.*?)\s*\}\}")


@dataclass(frozen=True)
class Assertion:
    type: str
    value: str
    negated: bool = False

    @property
    def name(self) -> str:
        return f"not-{self.type}" if self.negated else self.type

    def __str__(self) -> str:
        return self._sentence(self.negated, self.value)

    def score(self, done: CaseTurn) -> Score:
        """For each type but the rubric, which takes a judge."""
        if self.type == "cost" and not _has_a_price(done):
            return Score.of_error(self.name, "A model call has no known price or token count, so the cost is unknown.")
        if self._holds(done) != self.negated:
            return Score.of_check(self.name, "")
        measured = {"cost": f" It cost ${done.cost.dollars:.4g}.", "latency": f" It took {done.seconds:.3f} s."}
        found = self._sentence(not self.negated, shorten(self.value, 80))
        return Score.of_check(self.name, found + measured.get(self.type, ""))

    def _holds(self, done: CaseTurn) -> bool:
        answer, value = as_it_looks(done.answer), as_it_looks(self.value)
        match self.type:
            case "equals":
                return answer == value
            case "contains":
                return value in answer
            case "icontains":
                return value.lower() in answer.lower()
            case "regex":
                return bool(_pattern(self.value).search(done.answer))
            case "is-json":
                return _is_json(done.answer, self.value)
            case "cost":
                return done.cost.dollars <= float(self.value)
        return done.seconds * 1000 <= float(self.value)

    def _sentence(self, negated: bool, value: str) -> str:
        if self.type == "is-json" and value:
            value = f" with the schema {value}"
        return WORDING[self.type][negated].format(value).removesuffix(".") + "."


def read_assertion(cell: str, columns: dict[str, Any]) -> Assertion:
    """Raises `UsageError` if it cannot be checked. `columns` are the row's cells, for any `{{name}}` in the value."""
    form = FORM.fullmatch(cell)
    if not form or not _names_a_type(form):
        return Assertion("equals", _filled_in(cell, columns))
    kind, limit, value = form[2].lower(), (form[3] or "").strip(), (form[4] or "").strip()
    kind = RUBRIC if kind == "grade" else kind  # its older name
    if kind not in WORDING:
        raise UsageError(
            f"The check {kind!r} is not supported. Use {', '.join(WORDING)}, or an --evaluator. "
            f"If that text is the answer, write: equals: {shorten(cell, 40)}"
        )
    if kind in ("cost", "latency"):
        value = _limit(kind, limit or value)
    elif limit:
        raise UsageError(f"{kind} takes no threshold here. Remove ({limit}).")
    elif value.startswith("file://"):
        raise UsageError(f"A check cannot read {shorten(value, 60)}. Put the value itself in the cell.")
    elif not value and kind != "is-json":
        raise UsageError(f"{kind} has nothing to check. Write it like {kind}: some text.")
    assertion = Assertion(kind, _filled_in(value, columns), negated=bool(form[1]))
    _check_value(assertion)
    return assertion


def _names_a_type(form: re.Match[str]) -> bool:
    """ "Total: 5" and "https://example.com" are answers, while "contain: 5" is a type that is misspelt."""
    name, has_value = form[2], form[4] is not None
    if name.lower() in WORDING:
        return name.islower() or has_value or "-" in name
    if has_value:
        return name.islower() and name not in ("http", "https")
    return bool(STANDS_ALONE.fullmatch(name))


def _filled_in(value: str, columns: dict[str, Any]) -> str:
    def cell(variable: re.Match[str]) -> str:
        if columns.get(variable[1].lower()) in (None, ""):
            raise UsageError(
                f"A check has {variable[0]}, and the row has no such cell. Only a column's name may go there."
            )
        return as_text(columns[variable[1].lower()])

    return VARIABLE.sub(cell, value)


def _limit(kind: str, text: str) -> str:
    try:
        if 0 <= float(text) < math.inf:
            return text
    except ValueError:
        pass
    example = "cost(0.01), in dollars" if kind == "cost" else "latency(2000), in milliseconds"
    raise UsageError(f"{kind} needs a number as its limit. Write it like {example}.")


def _check_value(assertion: Assertion) -> None:
    if assertion.type == "regex":
        try:
            _pattern(assertion.value)
        except (re.error, OverflowError, RecursionError) as error:
            raise UsageError(f"The regex {shorten(assertion.value, 60)} is wrong ({error}). Correct it.") from error
    elif assertion.type == "is-json" and assertion.value:
        from jsonschema import Draft7Validator, SchemaError

        try:
            Draft7Validator.check_schema(json.loads(assertion.value))
        except (ValueError, SchemaError) as error:
            raise UsageError('What follows is-json must be a JSON Schema, like {"required": ["name"]}.') from error


def _pattern(text: str) -> re.Pattern[str]:
    """As in JavaScript, `\\d` and `\\w` are ASCII, and a named group needs no P."""
    return re.compile(re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", text), re.ASCII)


def _is_json(answer: str, schema: str) -> bool:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(constant)

    try:
        value = json.loads(answer, parse_constant=refuse)  # Python alone takes NaN and Infinity
    except (ValueError, RecursionError):
        return False
    if not schema:
        return True
    from jsonschema import Draft7Validator  # slow to import
    from referencing import Registry

    return Draft7Validator(json.loads(schema), registry=Registry()).is_valid(
        value
    )  # the empty registry fetches nothing


def _has_a_price(done: CaseTurn) -> bool:
    model_calls = [reply for reply in done.replies if reply.call and reply.original]
    return not done.cost.unpriced and all(any(reply.tokens) for reply in model_calls)
