"""Connects our HTML to Python. One invisible component reports clicks, and marks the nodes of each diagram."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from . import text
from .widgets import once

STATIC = Path(__file__).with_name("static")


def style() -> None:
    st.html(f"<style>{_read('colors.css', 'page.css', 'parts.css')}</style>")


def mount(handlers: Mapping[str, Callable[[Any], None]]) -> None:
    """Call once on a page that has a diagram or a `text.button`. A handler runs before the page does."""

    def dispatch() -> None:
        click = st.session_state["bridge"].get("click") or {}
        if handler := handlers.get(click.get("action", "")):
            handler(click.get("value"))

    _component()(key="bridge", on_click_change=once(dispatch))


def settle() -> None:
    """Call before waiting for a live run. Streamlit clears the last run's leftovers only when a script ends."""
    text.show('<i class="gl-settled"></i>')


@cache
def _component() -> Any:
    frame_style = json.dumps(_read("colors.css", "diagram.css"))
    script = f"const FRAME_STYLE = {frame_style};\n{_read('viewport.js', 'diagram.js', 'bridge.js')}"
    return st.components.v2.component("glassloop_bridge", js=script, isolate_styles=False)


@cache
def _read(*names: str) -> str:
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)
