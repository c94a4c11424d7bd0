"""Until `st.navigation` has run once, Streamlit opens a link to a file in pages/ directly, skipping app.py."""

import runpy
from pathlib import Path

import streamlit as st


def through_the_app() -> None:
    """Call first in a page, so that nobody reaches it without the sign-in and set-up of app.py."""
    if "session" not in st.session_state:
        runpy.run_path(str(Path(__file__).parents[1] / "app.py"))
        st.stop()
