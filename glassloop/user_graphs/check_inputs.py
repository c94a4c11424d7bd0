"""Checks what is typed against a graph's schemas. LangGraph itself would drop a misspelt field without a word."""

import json
import re
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.config.json_object import parse_object
from glassloop.log.captions import shorten

from .protocol import REDUCED, Description, Schema

CONFIGURABLE = "configurable"  # in a context: the values that go only to `config["configurable"]`
HOLDS_A_KEY = re.compile(r"(api_?keys?|secret|password|(access|auth|api)_?token)$", re.IGNORECASE)


def input_of(question: str, description: Description) -> Any:
    """None if the question is a message for the chat."""
    fields = description.input.get("properties", {})
    try:
        given = json.loads(question)
    except (ValueError, RecursionError):
        given = question
    if description.chats:
        return given if isinstance(given, dict) and "messages" in given and given.keys() <= fields.keys() else None
    if fields and not isinstance(given, dict):
        texts = [name for name, field in fields.items() if field.get("type") == "string"]
        if len(texts) != 1 or question.lstrip().startswith("{"):
            raise UsageError(f"This graph has no messages. Give it a JSON object with any of: {', '.join(fields)}.")
        given = {texts[0]: question}
    if given is None:
        raise UsageError("LangGraph takes null to mean that a run goes on. Give another input.")
    check(given, description.input, "input")
    return given


def context_of(text: str, schema: Schema) -> dict[str, Any]:
    context = object_in(text, "context")
    if not isinstance(apart := context.get(CONFIGURABLE, {}), dict):
        raise UsageError(f'In a context, "{CONFIGURABLE}" must be a JSON object.')
    if name := next(filter(HOLDS_A_KEY.search, [*context, *apart]), None):
        raise UsageError(f"The context is recorded with each turn, so it cannot hold {name}. Use the environment.")
    check({name: value for name, value in context.items() if name != CONFIGURABLE}, schema, "context")
    return context


def with_configurable_apart(text: str, schema: Schema) -> str:
    """A watched run's context is recorded together with its `configurable` values, which the schema does not know."""
    context, fields = object_in(text, "context"), schema.get("properties")
    if not fields or not (others := [name for name in context if name not in (*fields, CONFIGURABLE)]):
        return text
    apart = {name: context.pop(name) for name in others}
    return json.dumps(context | {CONFIGURABLE: apart}, ensure_ascii=False)


def object_in(text: str, what: str) -> dict[str, Any]:
    return parse_object(text.strip() or "{}", what, 'Write it like {"name": "value"}.')


def check(value: Any, schema: Schema, what: str) -> None:
    if not schema:  # as for the context of most graphs
        return
    from jsonschema import Draft202012Validator, exceptions  # slow to import, and most pages never need it
    from referencing import Registry

    fields = schema.get("properties", {})
    if fields and isinstance(value, dict) and (unknown := [name for name in value if name not in fields]):
        raise UsageError(f"The graph's {what} has no field {unknown[0]!r}. It has: {', '.join(fields)}.")
    if isinstance(value, dict):
        value = {name: given for name, given in value.items() if REDUCED not in fields.get(name, {})}
    # A TypedDict calls every field required, though nodes fill in most. The empty registry fetches nothing.
    validator = Draft202012Validator(schema | {"required": []}, registry=Registry())
    if error := exceptions.best_match(validator.iter_errors(value)):
        where = f" at {'.'.join(map(str, error.absolute_path))}" if error.absolute_path else ""
        raise UsageError(f"The {what} is wrong{where}: {shorten(error.message, 200)}. Correct it.")
