"""Paints a running turn. A worker cannot call Streamlit, so the script itself waits for events."""

import time
from collections.abc import Callable

import streamlit as st

from glassloop.runtime.feed import Feed

from . import bridge, text

LOOK_UP = 0.25  # seconds between looks at whether the page was clicked or closed


class Slot:
    """A place on the page that is sent again only when its HTML changes."""

    def __init__(self, html: str = "") -> None:
        self._place, self._html = st.html(f'<div class="gl">{html}</div>'), html

    def fill(self, html: str) -> None:
        if html != self._html:
            self._html = html
            text.show(html, self._place)


def follow(feed: Feed, paint: Callable[[], None], phase: Callable[[], object], painted: object) -> None:
    """Paints each change, and runs the page again when its widgets must change: when `phase` is not `painted`."""
    bridge.settle()
    while phase() == painted:
        if feed.wait(LOOK_UP):
            started = time.monotonic()
            paint()
            time.sleep(time.monotonic() - started)  # a long answer is slow to render; leave the run half the time
        st.session_state.get("session")  # Streamlit can end this script only while we call it
    st.rerun()
