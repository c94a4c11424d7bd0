"""A form's fields from a JSON Schema. A field that is left empty is left out."""

import json
from dataclasses import dataclass
from typing import Any

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.log.words import shorten
from glassloop.user_graphs.inputs import HOLDS_A_KEY
from glassloop.user_graphs.protocol import Schema
from glassloop.web import text
from glassloop.web.widgets import literal


@dataclass(frozen=True)
class Field:
    name: str
    kind: str  # a JSON type, or empty if it may be several
    choices: list[Any]
    default: Any
    about: str


def fields_of(schema: Schema) -> list[Field]:
    fields = []
    for name, declared in schema.get("properties", {}).items():
        field = _resolved(declared, schema)
        kind = field.get("type") if isinstance(field.get("type"), str) else ""
        choices = field.get("enum", [True, False] if kind == "boolean" else [])
        fields.append(Field(name, str(kind), choices, field.get("default"), str(declared.get("description", ""))))
    return fields


def draw(fields: list[Field], key: str, values: dict[str, Any]) -> None:
    for field in fields:
        label = field.name if field.name.isidentifier() and not field.name.startswith("_") else literal(field.name)
        value, its_key = values.get(field.name, field.default), f"{key}-{field.name}"
        if HOLDS_A_KEY.search(field.name):
            text.show(text.hint(f"{field.name} is not asked for, as it would be recorded. Set it in the environment."))
            continue
        if field.choices:
            place = field.choices.index(value) if value in field.choices else None
            st.selectbox(label, field.choices, place, format_func=_as_text, key=its_key, placeholder="Not set")
        elif field.kind in ("integer", "number") and _is_small_number(value):
            number = value if value is None else int(value) if field.kind == "integer" else float(value)
            step, style = (1, "%d") if field.kind == "integer" else (0.1, "%g")
            st.number_input(label, value=number, step=step, format=style, key=its_key, placeholder="Not set")
        else:
            shown = "" if value is None else _as_text(value) if field.kind == "string" else json.dumps(value)
            hint = None if field.kind == "string" else f"JSON {field.kind}".strip()
            if "\n" in shown or len(shown) > 60:
                st.text_area(label, shown, key=its_key, placeholder=hint)
            else:
                st.text_input(label, shown, key=its_key, placeholder=hint)
        if field.about:
            text.show(text.hint(shorten(field.about, 160)))


def read(fields: list[Field], key: str) -> dict[str, Any]:
    values = {}
    for field in fields:
        if (value := st.session_state.get(f"{key}-{field.name}")) is None or value == "":
            continue
        if isinstance(value, str) and field.kind != "string" and not field.choices:
            try:
                value = json.loads(value)
            except ValueError as error:
                if field.kind:
                    raise UsageError(f"{field.name} must be a JSON {field.kind}: {error}. Correct it.") from error
        values[field.name] = value
    return values


def _resolved(field: Schema, schema: Schema) -> Schema:
    """An optional value is asked for as the value itself, and a named type as what it stands for."""
    options = [option for option in field.get("anyOf", []) if option.get("type") != "null"]
    field = options[0] | field if len(options) == 1 else field
    named: Schema = schema.get("$defs", {}).get(field.get("$ref", "").rpartition("/")[2], {})
    return named | field


def _is_small_number(value: Any) -> bool:
    return value is None or (isinstance(value, int | float) and abs(value) < 2**53)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
