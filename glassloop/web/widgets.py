"""Widgets that show a value kept elsewhere, so that it outlives them and code can change it too."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def bound(
    key: str, value: Any, change: Callable[[Any], None], default: str = "", disabled: bool = False
) -> dict[str, Any]:
    """The keywords for such a widget. `default` names the parameter that takes its first value, if it has one.

    Session state alone is not enough. Streamlit sends a value set there only once, and a widget that a slow browser
    draws after the next rerun would start empty, and then report that as the user's choice.
    """
    # Streamlit would undo an edit that arrives in the run that disables the widget, unless the value is set here.
    if disabled or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    keywords = {"key": key, "on_change": lambda: change(st.session_state[key])}
    return keywords | ({default: value} if default else {}) | ({"disabled": True} if disabled else {})


def renewed(name: str, value: Any, change: Callable[[Any], None], default: str = "") -> dict[str, Any]:
    """As `bound`, but the widget is replaced when code has changed the value.

    Until the browser has drawn that change it sends the old value with every rerun, and Streamlit reports that as a
    choice, even for a widget that is gone. So only the newest widget is listened to.
    """
    counter = f"{name}-number"
    number = st.session_state.setdefault(counter, 0)
    if st.session_state.get(f"{name}-{number}", value) != value:
        number = st.session_state[counter] = number + 1

    def change_if_newest(picked: Any) -> None:
        if st.session_state[counter] == number:
            change(picked)

    return bound(f"{name}-{number}", value, change_if_newest, default)


def literal(label: str) -> str:
    """Makes a name safe as a widget's label, which is Markdown."""
    return "`" + " ".join(label.replace("`", "'").split()) + "`"
