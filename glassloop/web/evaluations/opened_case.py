"""In the chat of an evaluation's case: what was expected of it, and why it failed."""

from functools import partial
from pathlib import Path

import streamlit as st

from glassloop.evaluation.results import WORST_FIRST, Attempt, find_run
from glassloop.log import captions
from glassloop.store.evaluations import CASE_CONVERSATION, EvaluationStore
from glassloop.web import safe_html, save_test, session, signin

from . import address
from .views import TONES


def show(conversation: str) -> None:
    """Nothing, in any other chat."""
    store = EvaluationStore(session.runner().store)
    named = CASE_CONVERSATION.fullmatch(conversation)
    if not (run := find_run(store, named["run"]) if named else None):
        return
    if not (attempts := [Attempt.model_validate_json(body) for body in store.attempts_in(run.id, conversation)]):
        return
    st.html(Path(__file__).with_name("opened_case.css"))
    rows = "".join(map(_verdict, sorted(attempts, key=lambda attempt: WORST_FIRST.index(attempt.status))))
    with st.container(key="opened-case", gap="xxsmall"):
        safe_html.show(f'<div class="gl-stack gl-opened-case" tabindex="0">{rows}</div>')
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            if st.button("Back to the run", icon=":material/arrow_back:", type="tertiary"):
                address.go_back_to(run.id)
            can_replay = run.setup and session.workspace().can(run.setup).replay and not signin.is_hosted()
            if can_replay and all(attempt.passed for attempt in attempts):
                save = partial(save_test.open_dialog, conversation)
                st.button("Save as an offline test", icon=":material/science:", type="tertiary", on_click=save)


def _verdict(attempt: Attempt) -> str:
    asked = safe_html.escape(captions.shorten(attempt.input, 60))
    title = f"<b>{safe_html.escape(attempt.place.capitalize())}</b> {asked}"
    expected = " ".join(attempt.checks) or attempt.expected
    lines = [("Expected", captions.shorten(expected, 600)), ("Why", captions.shorten(attempt.reason, 1000))]
    lines += [
        (score.name, captions.shorten(score.comment, 1000)) for score in attempt.scores if score.passed is not False
    ]
    lines += [("Warning", warning) for warning in attempt.warnings]
    said = "".join(
        f"<p><small>{safe_html.escape(label)}:</small> {safe_html.escape(line)}</p>" for label, line in lines if line
    )
    return f"<div><p>{safe_html.tag(attempt.status, TONES[attempt.status])} {title}</p>{said}</div>"
