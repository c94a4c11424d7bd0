"""The app and its navigation. `glassloop serve` runs it, and so does `streamlit run app.py`."""

from typing import Literal

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.web import browser_bridge, evaluations, launch, live, runs, safe_html, session, signin
from glassloop.web.clicks_in_order import IN_ORDER
from glassloop.web.live.route import ROUTE


def main() -> None:
    """Every page is reached through this function, and so through the sign-in."""
    launch.wait_for_the_page_code()
    st.set_page_config("Glassloop", "🔄", layout="wide")
    browser_bridge.style()
    chat = st.Page("pages/chat.py", title="Chat", icon=":material/chat_bubble:", default=True)
    has_runs, for_learners = runs.are_in_use(), _shown_if(not runs.has_users_graph())
    for_evaluations = _shown_if(evaluations.are_in_use())
    page = st.navigation(
        [
            chat,
            st.Page("pages/runs.py", title="Runs", icon=":material/monitoring:", visibility=_shown_if(has_runs)),
            st.Page("pages/compare.py", title="Compare", icon=":material/compare_arrows:"),
            st.Page("pages/learn.py", title="Learn", icon=":material/school:", visibility=for_learners),
            st.Page("pages/tools.py", title="Tools", icon=":material/handyman:", visibility=for_learners),
            st.Page(
                "pages/evaluations.py", title="Evaluations", icon=":material/checklist:", visibility=for_evaluations
            ),
        ]
    )
    try:
        session.begin(signin.admit(session.workspace()))
        live.begin(session.runner().store)
        if not has_runs:
            runs.appear_with_the_first()
        if page is not chat:  # the chat opens before LangChain has loaded; the others need it
            session.leave_chat()
            session.wait_until_loaded()
        page.run()
    except ExplainedError as problem:
        safe_html.show(safe_html.alert(str(problem)))


def _shown_if(condition: bool) -> Literal["visible", "hidden"]:
    """A page that is hidden from the navigation can still be opened by its address."""
    return "visible" if condition else "hidden"


app = st.App(main, routes=[ROUTE], middleware=[IN_ORDER], lifespan=launch.lifespan)
