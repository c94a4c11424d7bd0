"""A fork beside its original."""

import streamlit as st

from glassloop.log.turn import Turn
from glassloop.replay.compare import fork_and_original
from glassloop.replay.verdict import verdict_on
from glassloop.web import live, safe_html, session

from . import side_by_side, views


def show(fork: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        safe_html.show("<h2>A fork and its original</h2>")
        st.page_link("pages/compare.py", label="Compare something else", icon=":material/compare_arrows:")
    sides = fork_and_original(session.runner().store, fork)
    safe_html.show(views.verdict(verdict_on(sides), sides))
    running = live.LastTurn(session.runner(), fork) if sides[1].turn.running else None

    def now() -> list[Turn]:
        return [sides[0].turn, (running and running.turn) or sides[1].turn]

    setups = [side.turn.setup for side in sides]
    side_by_side.show([side.title for side in sides], setups, now, roles=False)
    for column, side in zip(st.columns(2, gap="xsmall"), sides, strict=True):
        if column.button("Open this chat", f"open-{side.title}", icon=":material/chat_bubble:", type="tertiary"):
            session.go_to_chat(side.conversation)
    safe_html.show(views.footnotes(setups, sides))
    if running:
        live.follow(running.catch_up)
        live.redraw_when(lambda: now()[1].running, drawn=True)
