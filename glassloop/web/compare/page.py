"""Lays the sides out, and paints them while they run."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError
from glassloop.log import approval, words
from glassloop.log.shape import Shape
from glassloop.log.turn import Turn
from glassloop.replay.compare import Comparison, fork_and_original, titles_of
from glassloop.replay.verdict import Side, verdict_on
from glassloop.web import bridge, diagram, live, session, text
from glassloop.web.chat import local_model

from . import choice, views

Turns = Callable[[], list[Turn]]  # the sides' turns as they stand now


def show() -> None:
    st.html(f"<style>{_style()}</style>")
    with st.container(key="compare", gap="xsmall"):
        if fork := st.query_params.get("fork"):
            _fork(fork)
        else:
            _implementations(Comparison(session.runner(), "page"))
    bridge.mount({})


def _fork(fork: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.show("<h2>A fork and its original</h2>")
        st.page_link("pages/compare.py", label="Compare implementations", icon=":material/compare_arrows:")
    sides = fork_and_original(session.runner().store, fork)
    text.show(views.verdict(verdict_on(sides), sides))
    running = live.Conversation(session.runner(), fork) if sides[1].turn.running else None

    def now() -> list[Turn]:
        return [sides[0].turn, (running and running.turn) or sides[1].turn]

    _board([side.title for side in sides], [side.turn.setup for side in sides], now, roles=False)
    for column, side in zip(st.columns(2, gap="xsmall"), sides, strict=True):
        if column.button("Open this chat", f"open-{side.title}", icon=":material/chat_bubble:", type="tertiary"):
            session.go_to_chat(side.conversation)
    _footnotes([side.turn.setup for side in sides], sides)
    if running:
        live.follow(running.catch_up)
        live.redraw_when(lambda: now()[1].running, drawn=True)


def _implementations(comparison: Comparison) -> None:
    # A click that also leaves a field runs the page twice, side by side. The second must find the comparison whole.
    with st.session_state.setdefault("compare-lock", threading.Lock()):
        if st.session_state.get("compare-wanted"):
            _start(comparison)
        choice.begin(stored := comparison.sides())
    turns = [side.turn for side in stored]
    waiting = comparison.waiting(turns)
    busy = waiting is None and not all(turn.end for turn in turns)
    sides = stored if len(stored) > 1 and (busy or choice.current() == st.session_state[choice.RAN]) else []
    setups = [side.turn.setup for side in sides] or choice.current().setups()
    titles = titles_of(setups)
    now = _follow(comparison, sides) if busy and sides else lambda: [side.turn for side in sides]

    _controls(comparison, busy)
    with st.container(key="verdict", gap="xsmall"):
        if problem := st.session_state.pop("compare-problem", ""):
            text.show(text.alert(problem))
        if not sides:
            text.show(views.invitation(titles, _download()))
        elif busy:
            live.region("verdict", lambda: views.running(titles, now()))
        elif waiting is not None:
            _approval(comparison, waiting, sides[waiting])
        else:
            text.show(views.verdict(verdict_on(sides), sides))
    _board(titles, setups, now, roles=True)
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


def _controls(comparison: Comparison, busy: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html('<div class="gl"><h2>Compare</h2></div>', width="content")
        choice.implementations(disabled=busy)
    with st.form("compare-form", border=False), st.container(horizontal=True, gap="xsmall", wrap=False):
        st.text_input(
            "Question", key=choice.QUESTION, label_visibility="collapsed", placeholder="Ask every side the same"
        )
        if busy:
            st.form_submit_button("Stop", icon=":material/stop_circle:", width=130, on_click=comparison.stop)
        else:
            start = partial(st.session_state.update, {"compare-wanted": True})
            st.form_submit_button("Compare", icon=":material/play_arrow:", width=130, type="primary", on_click=start)
    with st.sidebar, st.container(gap="xsmall"):
        choice.second_side(disabled=busy)


def _board(titles: Sequence[str], setups: Sequence[AgentSetup], now: Turns, roles: bool) -> None:
    turns: list[Turn | None] = [*now()] or [None] * len(setups)
    shapes = [_shape(setup, turn) for setup, turn in zip(setups, turns, strict=True)]
    height = min(360, 180 + 50 * max(0, *(len(shape.nodes) - 4 for shape in shapes)))
    crowded = len(setups) > 2
    with st.container(key="board", gap="xsmall"):
        for number, column in enumerate(st.columns(len(setups), gap="xsmall")):
            turn, setup = turns[number], setups[number]
            with column, st.container(gap="xxsmall"):
                text.show(views.heading(titles[number], setup, views.role_of(number, turn) if roles else "", crowded))
                diagram.show(shapes[number], f"side-{number}", height, turn=partial(_turn_of, now, number))
        live.region("sides", lambda: views.steps(now()) if now() else "")


def _turn_of(now: Turns, number: int) -> Turn | None:
    return now()[number] if now() else None


def _shape(setup: AgentSetup, turn: Turn | None) -> Shape:
    if turn and (turn.trail.shape.nodes or turn.end):
        return turn.trail.shape
    return session.workspace().engine_for(setup).describe(setup).shape


def _footnotes(setups: Sequence[AgentSetup], sides: Sequence[Side]) -> None:
    text.show(f'<div class="gl-footnotes">{views.shapes(sides)}{views.sources(setups)}</div>')


def _download() -> str:
    model = local_model.chosen()
    if not model or model.ready:
        return ""
    return f"{model.title} is downloaded first" + (f": {model.size / 1e9:.1f} GB." if model.size else ".")


def _approval(comparison: Comparison, number: int, side: Side) -> None:
    assert side.turn.pause
    interrupts = side.turn.pause.interrupts
    asked = {interrupt.id: approval.requests_in(interrupt) for interrupt in interrupts}
    calls = [f"{each.name}({words.arguments(each.args)})" for requests in asked.values() for each in requests]
    text.show(views.banner("undecided", "?", f"{side.title} asks before it runs this", text.code("\n".join(calls))))

    def decide(decision: dict[str, Any]) -> None:
        answers = {each.id: approval.answer_to(each, [decision] * len(asked[each.id])) for each in interrupts}
        with _explained():
            comparison.answer(number, answers, _model_of(number), session.controls())

    with st.container(horizontal=True):
        st.button("Approve", type="primary", on_click=decide, args=(approval.approve(),))
        st.button("Reject", on_click=decide, args=(approval.reject(""),))


def _offer_to_go_live(comparison: Comparison, sides: Sequence[Side]) -> None:
    def go_live(number: int) -> None:
        with _explained():
            setup = sides[number].turn.setup.model_copy(update={"model": _model_of(number)})
            comparison.go_live(number, setup, session.controls())

    about = "It then calls the model for real. A tool call that the first side made is still not repeated."
    for number, column in enumerate(st.columns(len(sides), gap="xsmall")):
        if (end := sides[number].turn.end) and end.outcome == "diverged":
            column.button("Let it go on live", f"live-{number}", help=about, on_click=go_live, args=(number,))


def _model_of(number: int) -> str:
    return choice.current().setups()[1 if number == 1 else 0].model


def _start(comparison: Comparison) -> None:
    """Not a callback, since that of a field which was just left could come after it."""
    question, setups, controls = st.session_state[choice.QUESTION], choice.current().setups(), session.controls()
    workspace, ran_before = session.workspace(), st.session_state[choice.RAN]
    st.session_state[choice.RAN] = choice.current()
    st.session_state["compare-wanted"] = False  # the last point at which Streamlit can end this script unstarted
    try:
        for setup in setups:
            workspace.check(setup)
        comparison.start(question, setups, controls)
    except ExplainedError as problem:
        st.session_state.update({"compare-problem": str(problem), choice.RAN: ran_before})


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ExplainedError as problem:
        st.session_state["compare-problem"] = str(problem)


@cache
def _style() -> str:
    return Path(__file__).with_name("compare.css").read_text(encoding="utf-8")
