"""Checks what the user decided before it is stored, because a graph cannot take a bad answer back."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.log import approval
from glassloop.log.captions import shorten
from glassloop.log.decisions import BREAKPOINT, FORK
from glassloop.log.events import Interrupt
from glassloop.log.turn import Turn

Schema = dict[str, Any]


def json_or_text(typed: str) -> Any:
    try:
        return json.loads(typed)
    except (ValueError, RecursionError):
        return typed


def complete_answers(turn: Turn) -> dict[str, Any]:
    """The answer to each waiting interrupt for which all decisions are in."""
    answers, so_far = {}, turn.decisions.so_far
    for interrupt in turn.pause.interrupts if turn.pause else ():
        count = len(approval.requests_in(interrupt))
        if all((interrupt.id, place) in so_far for place in range(count or 1)):
            made = [so_far[interrupt.id, place] for place in range(count or 1)]
            answers[interrupt.id] = approval.answer_to(interrupt, made) if count else made[0]
    return answers


def check_answer(interrupt: Interrupt, answer: Any, last_request: Sequence[str]) -> None:
    if requests := approval.requests_in(interrupt):
        for request, decision in zip(requests, approval.decisions_in(interrupt, answer), strict=True):
            check_decision(request, decision, last_request)
    elif interrupt.id not in (FORK, BREAKPOINT) and (
        answer is None or (isinstance(answer, str) and not answer.strip())
    ):
        raise UsageError("The answer is empty. Type some text, or JSON.")


def check_decision(request: approval.ApprovalRequest, decision: Any, last_request: Sequence[str]) -> None:
    approval.check(request, decision)
    if decision["type"] == "edit" and (
        fault := schema_error(request.name, decision["edited_action"]["args"], last_request)
    ):
        raise UsageError(fault)


def schema_error(tool: str, args: Any, last_request: Sequence[str]) -> str:
    """Why the arguments do not fit the schema that the model was given for this tool. Empty if they do."""
    from jsonschema import Draft202012Validator, exceptions  # slow to import, and only an edit needs it
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if not isinstance(args, dict):
        return 'The arguments must be a JSON object, such as {"city": "Paris"}.'
    schema: Schema = {}
    with suppress(ValueError, AttributeError):
        schema = next(_schemas_of(tool, json.loads("".join(last_request)).get("tools")), {})
    known = schema.get("properties", {})
    if known and not schema.get("additionalProperties") and (unknown := [name for name in args if name not in known]):
        return f"Wrong arguments for {tool}. It has no {unknown[0]!r}, only: {', '.join(known)}."
    with suppress(Unresolvable, exceptions.UnknownType):  # the empty registry fetches nothing
        if error := exceptions.best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(args)):
            where = ".".join(map(str, error.absolute_path))
            return f"Wrong arguments for {tool}. {where + ': ' if where else ''}{shorten(error.message, 200)}."
    return ""


def _schemas_of(tool: str, offered: Any) -> Iterator[Schema]:
    """Each provider nests its tools in its own way."""
    if isinstance(offered, dict) and offered.get("name") == tool:
        yield from (offered[key] for key in ("parameters", "input_schema", "parametersJsonSchema") if offered.get(key))
    elif isinstance(offered, dict | list):
        for inner in offered.values() if isinstance(offered, dict) else offered:
            yield from _schemas_of(tool, inner)
