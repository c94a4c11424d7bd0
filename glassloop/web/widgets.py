"""Widgets that show a value kept elsewhere, so that it outlives them and code can change it too."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def bound(key: str, value: Any, change: Callable[[Any], None], default: str = "") -> dict[str, Any]:
    """The keywords for such a widget. `default` names the parameter that takes its first value, if it has one.

    Session state alone is not enough. Streamlit sends a value set there only once, and a widget that a slow browser
    draws after the next rerun would start empty, and then report that as the user's choice.
    """
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])} | ({default: value} if default else {})


def once(action: Callable[..., None]) -> Callable[..., None]:
    """For a click whose repeat would matter. One that meets a fragment's timer is sent with it, and then again."""

    def unless_timed(*args: Any) -> None:
        if not ((run := get_script_run_ctx()) and run.fragment_ids_this_run):
            action(*args)

    return unless_timed


def literal(label: str) -> str:
    """Makes a name safe as a widget's label, which is Markdown."""
    return "`" + " ".join(label.replace("`", "'").split()) + "`"
