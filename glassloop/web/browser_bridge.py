"""Our one Streamlit component. It is invisible: it reports clicks on our HTML, and applies what `live` pushes."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from . import live
from .live.route import PATH

STATIC = Path(__file__).with_name("static")
SCRIPTS = ("viewport.js", "diagram.js", "regions.js", "socket.js", "composer.js", "history.js", "bridge.js")


def style() -> None:
    st.html(
        f"<style>{_read('colors.css', 'page.css', 'parts.css', 'live.css', 'chat_list.css', 'findings.css')}</style>"
    )


def mount(handlers: Mapping[str, Callable[[Any], None]], conversation: str = "", shown: str = "") -> None:
    """Call once on a page that has a live region, a diagram or a `text.button`. A handler runs before the page does.

    From here on another thread updates the turns that the page follows, so the script must not loop over them.
    `shown` names the chat and the settings on the page, for a message that goes up the socket.
    """
    by_socket = live.socket_handlers()  # they come through Streamlit too, while the socket is down

    def dispatch() -> None:
        click = st.session_state["bridge"].get("click") or {}
        if handler := (by_socket | dict(handlers)).get(click.get("action", "")):
            handler(click.get("value"))

    base = st.get_option("server.baseUrlPath").strip("/")
    connection = {"address": f"/{base}/{PATH}" if base else PATH, "ticket": live.publish(conversation)}
    composer = {"shown": shown, "seen": st.session_state.get("bridge", {}).get("done", 0)}
    data = {"connection": connection, "composer": composer, "bySocket": [*by_socket], "screen": live.screen_number()}
    _component()(
        key="bridge",
        data={"json": json.dumps(data)},  # for any data but a dict of plain values, Streamlit loads pandas
        on_click_change=dispatch,
        on_redraw_change=lambda: None,
        on_done_change=lambda: None,
    )


@cache
def _component() -> Any:
    frame_style = json.dumps(_read("colors.css", "diagram.css"))
    script = f"const FRAME_STYLE = {frame_style};\n{_read(*SCRIPTS)}"
    return st.components.v2.component("glassloop_bridge", js=script, isolate_styles=False)


@cache
def _read(*names: str) -> str:
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)
