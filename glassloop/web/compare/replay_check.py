"""A chat's recording against the code as it is now."""

import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.log import captions
from glassloop.replay.check_conversation import CheckedTurn, Replay, ReplayOptions
from glassloop.replay.matching import LOADED_BEFORE
from glassloop.replay.verdict import Verdict
from glassloop.web import safe_html, session
from glassloop.web.export_and_import import CHECK_WANTED

from . import side_by_side, views

RESULT = "check-result"
NOTHING_IS_CALLED = "No model is called and no tool runs. The code of your nodes does run."


def show(conversation: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        safe_html.show("<h2>This chat against today's code</h2>")
        want = partial(st.session_state.update, {CHECK_WANTED: True})
        st.button("Check again", icon=":material/rule:", on_click=want)
        if st.button("Back to the chat", icon=":material/chat_bubble:", type="tertiary"):
            session.go_to_chat(conversation)
    if st.session_state.pop(CHECK_WANTED, False):
        st.session_state[RESULT] = {}
        with st.spinner("Replaying…"):
            st.session_state[RESULT] = {conversation: _checked(conversation)}
    if not (checked := st.session_state.get(RESULT, {}).get(conversation)):
        safe_html.show(
            views.banner("idle", "?", "Does this chat still go the same way?", safe_html.hint(NOTHING_IS_CALLED))
        )
        return
    safe_html.show(views.verdict(_overall(checked), []) + safe_html.hint(NOTHING_IS_CALLED))
    if sides := checked[-1].sides:
        titles = [f"{side.title.capitalize()}, turn {len(checked)}" for side in sides]
        side_by_side.show(
            titles, [side.turn.setup for side in sides], lambda: [side.turn for side in sides], roles=False
        )


def _checked(conversation: str) -> list[CheckedTurn]:
    runner = session.runner()
    if not (turns := [turn for turn in runner.store.turns(conversation) if not turn.running]):
        raise UsageError("This chat has no finished turn, or has been deleted. Send a message first.")
    options = ReplayOptions(since=time.time() - LOADED_BEFORE)
    with closing(Replay(turns, session.workspace(), runner, options)) as replay:
        return list(replay.check())


def _overall(checked: list[CheckedTurn]) -> Verdict:
    verdicts = [turn.verdict for turn in checked]
    unchecked = tuple(tool for verdict in verdicts for tool in verdict.unchecked)
    if verdicts[-1].kind == "different":
        return replace(verdicts[-1], text=f"Turn {len(checked)}: {verdicts[-1].text}", unchecked=unchecked)
    ignored = tuple(dict.fromkeys(each for verdict in verdicts for each in verdict.ignored))
    notes = tuple(dict.fromkeys(note for verdict in verdicts for note in verdict.notes))
    same = f"This chat still goes the same way, in {captions.count(len(checked), 'turn')}."
    return Verdict("same", same, ignored=ignored, notes=notes, unchecked=unchecked)
