"""What is left of the chat page when its conversation cannot be read."""

import streamlit as st

from agent.problem import Problem

from .. import session, text
from .header import delete_button


def rescue(problem: Problem) -> None:
    text.show(text.alert(str(problem)))
    if conversation := session.conversation():
        st.button("New chat", icon=":material/add:", on_click=session.open_conversation, args=("",))
        delete_button(conversation)
