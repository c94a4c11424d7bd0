"""The Evaluations page's address. It holds `run`, `baseline` and `show`, so that Back and a reload find the same view.

Streamlit clears the address between pages, so the tab remembers it too.
"""

import streamlit as st

from glassloop.web import session

REMEMBERED = "evaluations-address"  # with the id of the run that was the newest then


def restore(newest: str) -> None:
    """Brings the last view back to an empty address, unless there has been a new run since."""
    address, newest_then = st.session_state.get(REMEMBERED, ({}, ""))
    if not (st.query_params or session.went_back()) and address and newest == newest_then:
        st.query_params.update(address)
    st.session_state[REMEMBERED] = {name: value for name, value in st.query_params.items() if name != "new"}, newest


def clear() -> None:
    st.query_params.clear()
    st.session_state.pop(REMEMBERED, None)


def go_back_to(run: str) -> None:
    """From another page. The baseline and the filter are kept, if this is the run that was last shown."""
    address, newest = st.session_state.get(REMEMBERED, ({}, ""))
    kept = address if address.get("run", newest) == run else {}
    st.switch_page("pages/evaluations.py", query_params=kept | {"run": run})
