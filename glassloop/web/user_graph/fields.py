"""A form's fields from a JSON Schema. A field that is left empty is left out."""

import json
from dataclasses import dataclass
from typing import Any

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.log.captions import shorten
from glassloop.user_graphs.check_inputs import HOLDS_A_KEY
from glassloop.user_graphs.protocol import Schema
from glassloop.web import safe_html
from glassloop.web.drafts import Draft
from glassloop.web.widgets import literal

KINDS = {"integer": "a whole number", "number": "a number", "array": "a JSON list", "object": "a JSON object"}
EMPTY: dict[str, Any] = {"string": "", "array": [], "object": {}}


@dataclass(frozen=True)
class Field:
    name: str
    kind: str  # a JSON type, or empty if it may be several
    choices: list[Any]
    default: Any
    about: str
    required: bool
    takes_null: bool


def fields_of(schema: Schema) -> list[Field]:
    fields = []
    for name, declared in schema.get("properties", {}).items():
        field = _resolved(declared, schema)
        kind = str(field["type"]) if isinstance(field.get("type"), str) else ""
        choices = field.get("enum", [True, False] if kind == "boolean" else [])
        takes_null = not (kind or choices) or {"type": "null"} in declared.get("anyOf", [])
        about, required = str(declared.get("description", "")), name in schema.get("required", [])
        fields.append(Field(name, kind, choices, field.get("default"), about, required, takes_null))
    return fields


def draw(fields: list[Field], draft: Draft, values: dict[str, Any]) -> None:
    """The required ones first. Short ones share a row."""
    with st.container(key=f"fields-{draft.key}"):
        for place, field in enumerate(sorted(fields, key=lambda field: not field.required)):
            shown = _as_typed(field, values.get(field.name, field.default))
            is_long = "\n" in shown or len(shown) > 40
            is_wide = is_long or not (field.choices or field.kind in ("integer", "number"))
            with st.container(key=f"{'wide' if is_wide else 'narrow'}-{draft.key}-{place}", gap="xxsmall"):
                _draw(field, draft, shown, is_long)


def read(fields: list[Field], draft: Draft) -> dict[str, Any]:
    return {field.name: _value(field, typed) for field in fields if (typed := draft.get(field.name))}


def missing(fields: list[Field], given: dict[str, Any]) -> list[str]:
    """The names of the required fields that have no value."""
    asked = (field for field in fields if field.required and not HOLDS_A_KEY.search(field.name))
    return [field.name for field in asked if field.name not in given]


def emptied(fields: list[Field], before: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """Values for the inputs that the last turn had and this one lacks. The graph's state would keep the old ones."""
    values = {}
    for field in (field for field in fields if field.name in before and field.name not in now):
        if field.default is not None or field.takes_null:
            values[field.name] = field.default
        elif field.kind in EMPTY and not field.choices:
            values[field.name] = EMPTY[field.kind]
        else:
            cure = "Give it a value, or start a new chat."
            raise UsageError(f"This chat's state already has a value for {field.name}, which cannot be empty. {cure}")
    return {name: value for name, value in values.items() if value != before[name]}


def _draw(field: Field, draft: Draft, shown: str, is_long: bool) -> None:
    """Numbers are text fields too, since Streamlit's number field cannot be emptied once it has a value."""
    if HOLDS_A_KEY.search(field.name):
        safe_html.show(
            safe_html.hint(f"{field.name} is not asked for, as it would be recorded. Set it in the environment.")
        )
        return
    is_safe_label = field.name.isidentifier() and not field.name.startswith("_")
    label = (field.name if is_safe_label else literal(field.name)) + " :red[(required)]" * field.required
    if field.choices:
        options = ["", *(_as_typed(field, choice) for choice in field.choices)]
        chosen = draft.choice(field.name, options, shown if shown in options else "")
        st.selectbox(label, format_func=lambda option: option or "Not set", **chosen)
    else:
        hint = None if field.kind == "string" else KINDS.get(field.kind, "text or JSON")
        (st.text_area if is_long else st.text_input)(label, placeholder=hint, **draft.field(field.name, shown))
    if field.about:
        safe_html.show(safe_html.hint(shorten(field.about, 160)))


def _as_typed(field: Field, value: Any) -> str:
    if isinstance(value, str) and (field.kind == "string" or field.choices):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _value(field: Field, typed: str) -> Any:
    if field.choices:
        return next((choice for choice in field.choices if _as_typed(field, choice) == typed), typed)
    if field.kind == "string":
        return typed
    try:
        return json.loads(typed)
    except (ValueError, RecursionError) as error:
        if not field.kind:
            return typed
        example = {"array": '["a", "b"]', "object": '{"name": "value"}', "number": "0.5"}.get(field.kind, "3")
        raise UsageError(f"{field.name} must be {KINDS.get(field.kind, 'JSON')}. Write it like {example}.") from error


def _resolved(field: Schema, schema: Schema) -> Schema:
    """An optional value is asked for as the value itself, and a named type as what it stands for."""
    options = [option for option in field.get("anyOf", []) if option.get("type") != "null"]
    field = options[0] | field if len(options) == 1 else field
    named: Schema = schema.get("$defs", {}).get(field.get("$ref", "").rpartition("/")[2], {})
    return named | field
