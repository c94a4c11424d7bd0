"""Widgets that show a value kept elsewhere, so that it outlives them and code can change it too."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def bound(key: str, value: Any, change: Callable[[Any], None]) -> dict[str, Any]:
    """The keywords for such a widget."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}


def literal(label: str) -> str:
    """Makes a name safe as a widget's label, which is Markdown."""
    return "`" + " ".join(label.replace("`", "'").split()) + "`"
