"""Lays the sides out, and paints them while they run."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.log import approval, words
from glassloop.log.events import Interrupt
from glassloop.log.turn import Turn
from glassloop.replay.compare import Comparison, fork_and_original, titles_of
from glassloop.replay.verdict import Side, verdict_on
from glassloop.runtime.answers import json_or_text
from glassloop.web import bridge, live, session, text
from glassloop.web.chat import local_model

from . import board, check, choice, graph_choice, views
from .board import Turns

Chooser = ModuleType  # `choice` or `graph_choice`, which have the same functions


def show() -> None:
    st.html(f"<style>{_style()}</style>")
    with st.container(key="compare", gap="xsmall"):
        if fork := st.query_params.get("fork"):
            _fork(fork)
        elif conversation := st.query_params.get("chat"):
            check.show(conversation)
        elif graph_choice.applies():
            _one_question(Comparison(session.runner(), "graphs"), graph_choice)
        else:
            _one_question(Comparison(session.runner(), "page"), choice)
    bridge.mount({})


def _fork(fork: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.show("<h2>A fork and its original</h2>")
        st.page_link("pages/compare.py", label="Compare something else", icon=":material/compare_arrows:")
    sides = fork_and_original(session.runner().store, fork)
    text.show(views.verdict(verdict_on(sides), sides))
    running = live.Conversation(session.runner(), fork) if sides[1].turn.running else None

    def now() -> list[Turn]:
        return [sides[0].turn, (running and running.turn) or sides[1].turn]

    board.show([side.title for side in sides], [side.turn.setup for side in sides], now, roles=False)
    for column, side in zip(st.columns(2, gap="xsmall"), sides, strict=True):
        if column.button("Open this chat", f"open-{side.title}", icon=":material/chat_bubble:", type="tertiary"):
            session.go_to_chat(side.conversation)
    _footnotes([side.turn.setup for side in sides], sides)
    if running:
        live.follow(running.catch_up)
        live.redraw_when(lambda: now()[1].running, drawn=True)


def _one_question(comparison: Comparison, chooser: Chooser) -> None:
    # A click that also leaves a field runs the page twice, side by side. The second must find the comparison whole.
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
    now = _follow(comparison, sides) if busy and sides else lambda: [side.turn for side in sides]

    _controls(comparison, chooser, busy)
    with st.container(key="verdict", gap="xsmall"):
        if problem := st.session_state.pop("compare-problem", ""):
            text.show(text.alert(problem))
        if not sides:
            text.show(views.invitation(titles, _download() if chooser is choice else ""))
        elif busy:
            live.region("verdict", lambda: views.running(titles, now()))
        elif waiting is not None:
            _pause(comparison, waiting, sides[waiting])
        else:
            text.show(views.verdict(verdict_on(sides), sides))
    board.show(titles, setups, now, roles=True)
    with st.container(key="go-live"):
        if not busy and any(side.turn.end and side.turn.end.outcome == "diverged" for side in sides):
            _offer_to_go_live(comparison, sides)
    _footnotes(setups, [] if busy else sides)


def _follow(comparison: Comparison, sides: Sequence[Side]) -> Turns:
    """Keeps the sides up to date, and has the page drawn again once all have ended or one waits for a person."""
    conversations = [live.Conversation(session.runner(), side.conversation) for side in sides]

    def now() -> list[Turn]:
        return [conversation.turn or side.turn for conversation, side in zip(conversations, sides, strict=True)]

    for conversation in conversations:
        live.follow(conversation.catch_up)
    live.look_every(0.2)  # nothing announces that a recording has no answer to a side's pause
    live.redraw_when(lambda: comparison.waiting(now()) is not None or all(turn.end for turn in now()), drawn=False)
    return now


def _controls(comparison: Comparison, chooser: Chooser, busy: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html('<div class="gl"><h2>Compare</h2></div>', width="content")
        chooser.sides(disabled=busy)
    with st.form("compare-form", border=False), st.container(horizontal=True, gap="xsmall", wrap=False):
        st.text_input(
            "Question", key=chooser.QUESTION, label_visibility="collapsed", placeholder="Ask every side the same"
        )
        if busy:
            st.form_submit_button("Stop", icon=":material/stop_circle:", width=130, on_click=comparison.stop)
        else:
            start = partial(st.session_state.update, {"compare-wanted": True})
            st.form_submit_button("Compare", icon=":material/play_arrow:", width=130, type="primary", on_click=start)
    with st.sidebar, st.container(gap="xsmall"):
        chooser.second_side(disabled=busy)


def _footnotes(setups: Sequence[AgentSetup], sides: Sequence[Side]) -> None:
    text.show(f'<div class="gl-footnotes">{views.shapes(sides)}{views.sources(setups)}</div>')


def _download() -> str:
    model = local_model.chosen()
    if not model or model.ready:
        return ""
    return f"{model.title} is downloaded first" + (f": {model.size / 1e9:.1f} GB." if model.size else ".")


def _pause(comparison: Comparison, number: int, side: Side) -> None:
    assert side.turn.pause
    interrupts = side.turn.pause.interrupts
    if question := next((each for each in interrupts if not approval.requests_in(each)), None):
        _question(comparison, number, side, question)
        return
    asked = {interrupt.id: approval.requests_in(interrupt) for interrupt in interrupts}
    calls = [f"{each.name}({words.arguments(each.args)})" for requests in asked.values() for each in requests]
    text.show(views.banner("undecided", "?", f"{side.title} asks before it runs this", text.code("\n".join(calls))))

    def decide(decision: dict[str, Any]) -> None:
        answers = {each.id: approval.answer_to(each, [decision] * len(asked[each.id])) for each in interrupts}
        with _explained():
            comparison.answer(number, answers, _model_of(number, side), session.controls())

    with st.container(horizontal=True):
        st.button("Approve", type="primary", on_click=decide, args=(approval.approve(),))
        st.button("Reject", on_click=decide, args=(approval.reject(""),))


def _question(comparison: Comparison, number: int, side: Side, question: Interrupt) -> None:
    key = f"compare-answer-{number}-{side.turn.pause_id}"

    def answer() -> None:
        with _explained():
            answers = {question.id: json_or_text(st.session_state[key])}
            comparison.answer(number, answers, _model_of(number, side), session.controls())

    asked = text.hint(question.value) if isinstance(question.value, str) else text.data(question.value)
    text.show(views.banner("undecided", "?", f"{side.title} asks", asked))
    with st.form("compare-answer", border=False), st.container(horizontal=True, gap="xsmall", wrap=False):
        st.text_input("Answer", key=key, label_visibility="collapsed", placeholder="Your answer, as text or JSON")
        st.form_submit_button("Answer", type="primary", width=130, on_click=answer)


def _offer_to_go_live(comparison: Comparison, sides: Sequence[Side]) -> None:
    def go_live(number: int) -> None:
        with _explained():
            setup = sides[number].turn.setup.model_copy(update={"model": _model_of(number, sides[number])})
            comparison.go_live(number, setup, session.controls())

    about = "It then calls the model for real. A tool call that the first side made is still not repeated."
    for number, column in enumerate(st.columns(len(sides), gap="xsmall")):
        if (end := sides[number].turn.end) and end.outcome == "diverged":
            column.button("Let it go on live", f"live-{number}", help=about, on_click=go_live, args=(number,))


def _model_of(number: int, side: Side) -> str:
    if not session.workspace().can(side.turn.setup).configure:
        return side.turn.setup.model
    return choice.current().setups()[1 if number == 1 else 0].model


def _start(comparison: Comparison, chooser: Chooser) -> None:
    """Not a callback, since that of a field which was just left could come after it."""
    question, setups, controls = st.session_state[chooser.QUESTION], chooser.current().setups(), session.controls()
    workspace, ran_before = session.workspace(), st.session_state[chooser.RAN]
    st.session_state[chooser.RAN] = chooser.current()
    st.session_state["compare-wanted"] = False  # the last point at which Streamlit can end this script unstarted
    try:
        for setup in setups:
            workspace.check(setup)
        comparison.start(question, setups, controls)
    except ExplainedError as problem:
        st.session_state.update({"compare-problem": str(problem), chooser.RAN: ran_before})


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ExplainedError as problem:
        st.session_state["compare-problem"] = str(problem)


@cache
def _style() -> str:
    return Path(__file__).with_name("compare.css").read_text(encoding="utf-8")
