"""The app and its navigation. `glassloop serve` runs it, and so does `streamlit run app.py`."""

from typing import Literal

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.web import bridge, evaluations, launch, live, session, signin, text
from glassloop.web.in_order import IN_ORDER
from glassloop.web.live.route import ROUTE


def main() -> None:
    """Every page is reached through this function, and so through the sign-in."""
    launch.wait_for_the_page_code()
    st.set_page_config("Glassloop", "🔄", layout="wide")
    bridge.style()
    chat = st.Page("pages/chat.py", title="Chat", icon=":material/chat_bubble:", default=True)
    once_used: Literal["visible", "hidden"] = "visible" if evaluations.are_in_use() else "hidden"
    page = st.navigation(
        [
            chat,
            st.Page("pages/compare.py", title="Compare", icon=":material/compare_arrows:"),
            st.Page("pages/learn.py", title="Learn", icon=":material/school:"),
            st.Page("pages/tools.py", title="Tools", icon=":material/handyman:"),
            st.Page("pages/evaluations.py", title="Evaluations", icon=":material/checklist:", visibility=once_used),
        ]
    )
    try:
        session.begin(signin.admit(session.workspace()))
        live.begin(session.runner().store)
        if page is not chat:  # the chat opens before LangChain has loaded; the others need it
            session.leave_chat()
            session.wait_until_loaded()
        page.run()
    except ExplainedError as problem:
        text.show(text.alert(str(problem)))


app = st.App(main, routes=[ROUTE], middleware=[IN_ORDER], lifespan=launch.lifespan)
