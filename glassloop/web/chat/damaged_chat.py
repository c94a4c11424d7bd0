"""What is left of the chat page when its conversation cannot be read."""

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.web import safe_html, session

from .header import delete_button


def show(problem: ExplainedError) -> None:
    safe_html.show(safe_html.alert(str(problem)))
    if conversation := session.conversation():
        st.button("New chat", icon=":material/add:", on_click=session.open_conversation, args=("",))
        delete_button(conversation)
