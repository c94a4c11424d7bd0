"""Widgets that show a value kept elsewhere, so that it outlives them and code can change it too.

Streamlit cannot reliably change a widget that the browser has already drawn: until the browser catches up, it reports
the old value again as if it were a choice. So no widget is ever changed here. When it no longer shows the right value,
a new one takes its place.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class OnScreen:
    """One widget, as the browser has it."""

    number: int
    value: Any
    disabled: bool


def bound(
    name: str, value: Any, change: Callable[[Any], None], default: str = "value", disabled: bool = False
) -> dict[str, Any]:
    """The keywords for a widget that shows `value`, and calls `change` with what the user makes of it.

    `name` says what is edited. `default` is the widget's parameter for its first value.
    """
    return _newest(name, value, change, disabled) | {default: value}


def bound_choice(
    name: str, options: Sequence[Any], value: Any, change: Callable[[Any], None], disabled: bool = False
) -> dict[str, Any]:
    """As `bound`, for a select box or radio buttons."""
    index = options.index(value) if value in options else None
    return _newest(name, value, change, disabled) | {"options": options, "index": index}


def literal(label: str) -> str:
    """Makes a name safe as a widget's label, which is Markdown."""
    return "`" + " ".join(label.replace("`", "'").split()) + "`"


def _newest(name: str, value: Any, change: Callable[[Any], None], disabled: bool) -> dict[str, Any]:
    on_screen: dict[str, OnScreen] = st.session_state.setdefault("widgets", {})
    widget = on_screen.setdefault(name, OnScreen(0, value, disabled))
    if (widget.value, widget.disabled) != (value, disabled):
        widget = on_screen[name] = OnScreen(widget.number + 1, value, disabled)
    key = f"{name}-{widget.number}" if widget.number else name

    def pass_on_if_new() -> None:
        if (reported := st.session_state[key]) != widget.value:
            widget.value = reported
            change(reported)

    return {"key": key, "on_change": pass_on_if_new, "disabled": disabled}
