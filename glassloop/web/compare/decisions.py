"""What a side asks of the user: to approve a call, to answer a question, or to let it go on live."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.log import approval, captions
from glassloop.log.events import Interrupt
from glassloop.log.repeats import most_relevant
from glassloop.replay.compare import Comparison
from glassloop.replay.verdict import Side
from glassloop.runtime.check_decisions import json_or_text
from glassloop.web import safe_html, session
from glassloop.web.drafts import Draft
from glassloop.web.tool_call_cards import earlier_calls

from . import implementation_choice, views

PROBLEM = "compare-problem"  # in the session's state, until the page has shown it


def answer_pause(comparison: Comparison, number: int, side: Side) -> None:
    assert side.turn.pause
    interrupts = side.turn.pause.interrupts
    if question := next((each for each in interrupts if not approval.requests_in(each)), None):
        _question(comparison, number, side, question)
        return
    asked = {interrupt.id: approval.requests_in(interrupt) for interrupt in interrupts}
    calls = [f"{each.name}({captions.arguments(each.args)})" for requests in asked.values() for each in requests]
    about = safe_html.code("\n".join(calls))
    for interrupt in interrupts:
        for request in asked[interrupt.id]:
            about += earlier_calls(most_relevant(interrupt.earlier, request.name, request.args), request.args)
    safe_html.show(views.banner("undecided", "?", f"{side.title} asks before it runs this", about))

    def decide(decision: approval.Decision) -> None:
        answers = {each.id: approval.answer_to(each, [decision] * len(asked[each.id])) for each in interrupts}
        with _explained():
            comparison.answer(number, answers, _model_of(number, side), session.controls(), side.turn.pause_id)

    pause = f"{number}-{side.turn.pause_id}"  # in the keys, so that a second click cannot answer the next pause
    with st.container(horizontal=True):
        st.button("Approve", f"approve-{pause}", type="primary", on_click=decide, args=(approval.approve(),))
        st.button("Reject", f"reject-{pause}", on_click=decide, args=(approval.reject(""),))


def _question(comparison: Comparison, number: int, side: Side, question: Interrupt) -> None:
    draft = Draft.of("answer", side.conversation, side.turn.pause_id, question.id)

    def answer() -> None:
        with _explained():
            answers = {question.id: json_or_text(draft["answer"])}
            comparison.answer(number, answers, _model_of(number, side), session.controls())

    asked = safe_html.hint(question.value) if isinstance(question.value, str) else safe_html.data(question.value)
    safe_html.show(views.banner("undecided", "?", f"{side.title} asks", asked))
    with draft.form(horizontal=True, wrap=False):
        hint = "Your answer, as text or JSON"
        st.text_input("Answer", label_visibility="collapsed", placeholder=hint, **draft.field("answer"))
        st.button("Answer", f"answer-{draft.key}", type="primary", width=130, on_click=answer)


def offer_to_go_live(comparison: Comparison, sides: Sequence[Side]) -> None:
    def go_live(number: int) -> None:
        with _explained():
            setup = sides[number].turn.setup.model_copy(update={"model": _model_of(number, sides[number])})
            comparison.go_live(number, setup, session.controls())

    about = "It then calls the model for real. A tool call that the first side made is still not repeated."
    for number, column in enumerate(st.columns(len(sides), gap="xsmall")):
        if (end := sides[number].turn.end) and end.outcome == "diverged":
            column.button("Let it go on live", f"live-{number}", help=about, on_click=go_live, args=(number,))


def _model_of(number: int, side: Side) -> str:
    """As it is chosen now, since a stored turn does not choose the model. Only the second side can have another."""
    if not session.workspace().can(side.turn.setup).configure:
        return side.turn.setup.model
    return implementation_choice.current().setups()[1 if number == 1 else 0].model


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ExplainedError as problem:
        st.session_state[PROBLEM] = str(problem)
