"""Until `st.navigation` has run once, Streamlit opens a link to a file in pages/ directly, skipping app.py."""

import runpy

import streamlit as st

from .paths import SITE


def through_the_app() -> None:
    """Call first in a page, so that nobody reaches it without the sign-in and set-up of app.py."""
    if "session" not in st.session_state:
        runpy.run_path(str(SITE / "app.py"))
        st.stop()
