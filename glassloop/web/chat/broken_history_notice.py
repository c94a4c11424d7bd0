"""The notice that a user's graph has a history which providers refuse, and the two ways out of it."""

import streamlit as st

from glassloop.log.turn import Turn
from glassloop.store.conversations import new_id
from glassloop.user_graphs.broken_history import close_and_go_on, fault_of, turn_that_broke
from glassloop.web import safe_html, session

from . import actions


def notice(turn: Turn) -> None:
    runner, conversation = session.runner(), session.conversation()
    if not (fault := fault_of(runner.store, conversation)):
        return
    broke = runner.attempts(conversation, turn_that_broke(runner.store, conversation, fault))[0]

    def close() -> None:
        with actions.explained():
            close_and_go_on(runner, conversation, session.setup(), session.controls(), turn.number + 1)

    def go_back(new: str) -> None:
        with actions.explained():
            actions.go_back_before(broke, new)

    about = f"The model would refuse another message in this chat, because {fault.reason}."
    if turn.answered:  # some graphs end on a call that they never run
        safe_html.show(safe_html.hint(about))
    else:
        safe_html.show(safe_html.alert(about, "wait"))
    with st.container(horizontal=True, gap="xsmall"):
        label = 'Close it as "outcome unknown"' if fault.message["type"] == "ai" else "Drop that result"
        st.button(label, f"close-calls-{turn.number}", type="secondary" if turn.answered else "primary", on_click=close)
        label = f"Fork from before turn {broke.number + 1}"
        st.button(label, icon=":material/call_split:", on_click=go_back, args=(new_id(),))
