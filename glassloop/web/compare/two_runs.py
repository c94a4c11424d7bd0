"""One case of an evaluation in two runs, at the first turn in which they differ."""

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.evaluation.results import find_run
from glassloop.log import captions
from glassloop.replay.compare import side_of
from glassloop.replay.verdict import Side, verdict_on
from glassloop.store.evaluations import CASE_CONVERSATION, EvaluationStore
from glassloop.web import safe_html, session
from glassloop.web.evaluations import address

from . import side_by_side, views


def show(old: str, new: str, last_turn: str) -> None:
    """`old` and `new` are the case's conversations. An earlier turn than the case's own may be where they part."""
    store = session.runner().store
    named = [CASE_CONVERSATION.fullmatch(conversation) for conversation in (old, new)]
    runs = [run for each in named if each and (run := find_run(EvaluationStore(store), each["run"]))]
    last = int(last_turn) if last_turn.isdecimal() and len(last_turn) < 9 else 0
    turns = list(zip(store.turns(old, 0, last), store.turns(new, 0, last), strict=False))
    if len(runs) < 2 or not turns:
        raise UsageError("This case did not run in one of the two runs, or that run has been deleted.")
    titles = [
        f"{role} ({run.name})" if run.name else role for role, run in zip(("Baseline", "New run"), runs, strict=True)
    ]
    sides: list[Side] = []
    for pair in turns:
        sides = [side_of(store, *each) for each in zip(titles, (old, new), pair, strict=True)]
        if (verdict := verdict_on(sides)).kind != "same" or pair[0].answer != pair[1].answer:
            break

    with st.container(horizontal=True, vertical_alignment="center"):
        safe_html.show("<h2>One case in two runs</h2>")
        if st.button("Back to the run", icon=":material/arrow_back:", type="tertiary"):
            address.go_back_to(runs[1].id)
    turn = sides[1].turn
    where = f"Turn {turn.number + 1} of {len(turns)}: " if len(turns) > 1 else ""
    safe_html.show(f"<p>{where}<b>{safe_html.escape(captions.shorten(turn.question, 200))}</b></p>")
    if verdict.kind == "same" and sides[0].turn.answer != turn.answer:
        safe_html.show(views.banner("different", "≠", "The model gave another answer.", safe_html.hint(verdict.text)))
    else:
        safe_html.show(views.verdict(verdict, []))
    side_by_side.show(titles, [side.turn.setup for side in sides], lambda: [side.turn for side in sides], roles=False)
    for column, side in zip(st.columns(2, gap="xsmall"), sides, strict=True):
        if column.button("Open this chat", f"open-{side.title}", icon=":material/chat_bubble:", type="tertiary"):
            session.go_to_chat(side.conversation)
