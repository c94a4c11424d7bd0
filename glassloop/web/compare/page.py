"""Asks every side one question, and paints them while they run. The address can ask for `fork` or `check` instead."""

import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.log.turn import Turn
from glassloop.replay.compare import Comparison, titles_of
from glassloop.replay.verdict import Side, verdict_on
from glassloop.web import browser_bridge, live, safe_html, session
from glassloop.web.chosen_local_model import chosen_local_model
from glassloop.web.drafts import Draft

from . import decisions, fork, graph_choice, implementation_choice, replay_check, side_by_side, two_runs, views
from .side_by_side import Turns

Chooser = ModuleType  # `choice` or `graph_choice`, which have the same functions


def show() -> None:
    st.html(Path(__file__).with_name("compare.css"))
    with st.container(key="compare", gap="xsmall"):
        if conversation := st.query_params.get("fork"):
            fork.show(conversation)
        elif conversation := st.query_params.get("chat"):
            replay_check.show(conversation)
        elif conversation := st.query_params.get("old"):
            two_runs.show(conversation, st.query_params.get("new", ""), st.query_params.get("turn", ""))
        elif graph_choice.applies():
            _one_question(Comparison(session.runner(), "graphs"), graph_choice)
        else:
            _one_question(Comparison(session.runner(), "page"), implementation_choice)
    browser_bridge.mount({})


def _one_question(comparison: Comparison, chooser: Chooser) -> None:
    # If the start is slow, Streamlit may run the page again beside it. That run must find the comparison whole.
    with st.session_state.setdefault("compare-lock", threading.Lock()):
        if st.session_state.get("compare-wanted"):
            _start(comparison, chooser)
        chooser.begin(stored := comparison.sides())
    turns = [side.turn for side in stored]
    waiting = comparison.waiting(turns)
    busy = waiting is None and not all(turn.end for turn in turns)
    sides = stored if len(stored) > 1 and (busy or chooser.current() == st.session_state[chooser.RAN]) else []
    setups = [side.turn.setup for side in sides] or chooser.current().setups()
    titles = titles_of(setups)
    is_over = all(side.turn.end for side in sides)
    now: Turns = (lambda: [side.turn for side in sides]) if is_over else _follow(comparison, sides, waiting)

    _controls(comparison, chooser, busy, turns[0].question if turns else chooser.example())
    with st.container(key="verdict", gap="xsmall"):
        if problem := st.session_state.pop(decisions.PROBLEM, ""):
            safe_html.show(safe_html.alert(problem))
        if not sides:
            safe_html.show(views.invitation(titles, _download_notice() if chooser is implementation_choice else ""))
        elif busy:
            live.region("verdict", lambda: views.running(titles, now()))
        elif waiting is not None:
            decisions.answer_pause(comparison, waiting, sides[waiting])
        else:
            safe_html.show(views.verdict(verdict_on(sides), sides))
    side_by_side.show(titles, setups, now, roles=True)
    with st.container(key="go-live"):
        if not busy and any(side.turn.end and side.turn.end.outcome == "diverged" for side in sides):
            decisions.offer_to_go_live(comparison, sides)
    safe_html.show(views.footnotes(setups, [] if busy else sides))


def _follow(comparison: Comparison, sides: Sequence[Side], waiting: int | None) -> Turns:
    """Keeps the sides up to date. The page is drawn again once all have ended, or another side waits for a person."""
    conversations = [live.LastTurn(session.runner(), side.conversation) for side in sides]

    def now() -> list[Turn]:
        return [conversation.turn or side.turn for conversation, side in zip(conversations, sides, strict=True)]

    for conversation in conversations:
        live.follow(conversation.catch_up)
    live.look_every(0.2)  # no event says that a side has begun to wait for a person
    live.redraw_when(lambda: (comparison.waiting(now()), all(turn.end for turn in now())), drawn=(waiting, False))
    return now


def _controls(comparison: Comparison, chooser: Chooser, busy: bool, question: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html('<div class="gl"><h2>Compare</h2></div>', width="content")
        chooser.sides(disabled=busy)
    draft = _draft(chooser)
    with draft.form(horizontal=True, wrap=False):
        hint = "Ask every side the same"
        st.text_input("Question", label_visibility="collapsed", placeholder=hint, **draft.field("question", question))
        start = partial(st.session_state.update, {"compare-wanted": True})
        st.button("Compare", icon=":material/play_arrow:", width=130, type="primary", on_click=start, disabled=busy)
        if busy:
            live.on_socket("stop", lambda _: comparison.stop())
            stop = safe_html.button("Stop", "stop", kind="gl-button gl-stop")
            st.html(f'<div class="gl">{stop}</div>', width="content")
    with st.sidebar, st.container(gap="xsmall"):
        chooser.second_side(disabled=busy)


def _draft(chooser: Chooser) -> Draft:
    return Draft.of("compare", chooser.__name__)


def _download_notice() -> str:
    model = chosen_local_model()
    if not model or model.ready:
        return ""
    return f"{model.title} is downloaded first" + (f": {model.size / 1e9:.1f} GB." if model.size else ".")


def _start(comparison: Comparison, chooser: Chooser) -> None:
    """Called by the script. As the button's callback, it could run before that of a field that was just edited."""
    question, setups, controls = _draft(chooser)["question"], chooser.current().setups(), session.controls()
    workspace, ran_before = session.workspace(), st.session_state[chooser.RAN]
    st.session_state[chooser.RAN] = chooser.current()
    st.session_state["compare-wanted"] = False  # set last: Streamlit may restart the script at any use of the state
    try:
        for setup in setups:
            workspace.check(setup)
        comparison.start(question, setups, controls)
    except ExplainedError as problem:
        st.session_state.update({decisions.PROBLEM: str(problem), chooser.RAN: ran_before})
