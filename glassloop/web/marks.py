"""Marking an answer as good or bad, with a note. The chat and the Runs page share these buttons and their dialog."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from glassloop.log import captions
from glassloop.store.marks import LONGEST_NOTE, Mark, marks_of, remove_mark, save_marks

from . import safe_html, session
from .drafts import Draft

NOTE_FOR = "note-for"  # the conversation and the turn whose note is being written


def buttons(conversation: str, turn: int, mark: Mark | None, longest_note: int = 40) -> str:
    """The page needs the handlers of `CLICKS`, and must call `note_dialog`."""
    place, html = {"chat": conversation, "turn": turn}, ""
    for verdict in ("good", "bad"):
        is_on = bool(mark and mark.verdict == verdict)
        value = place | {"verdict": "" if is_on else verdict}
        html += safe_html.button("", "mark", value, f"gl-link gl-thumb {verdict}", is_on, f"Mark as {verdict}")
    if mark:
        html += safe_html.button(
            safe_html.escape(captions.shorten(mark.note, longest_note) or "Note"), "note", place, "gl-link gl-note"
        )
    return f'<span class="gl-marks">{html}</span>'


def note_dialog() -> None:
    if place := st.session_state.get(NOTE_FOR):
        _dialog(*place)


def _close() -> None:
    st.session_state.pop(NOTE_FOR, None)


@st.dialog("A note on this answer", on_dismiss=_close)
def _dialog(conversation: str, turn: int) -> None:
    store, draft = session.runner().store, Draft.of("note", conversation, turn)
    if not (mark := marks_of(store, conversation).get(turn)):
        safe_html.show(safe_html.hint("The mark has been removed meanwhile."))
        return
    with draft.form():
        st.text_area(f"Why is it {mark.verdict}?", max_chars=LONGEST_NOTE, **draft.field("note", mark.note))
        if st.button("Save the note", type="primary"):
            save_marks(store, conversation, [mark.model_copy(update={"note": draft["note"]})])
            draft.reset()
            _close()
            st.rerun()


def _mark(clicked: dict[str, Any]) -> None:
    store, conversation, turn = session.runner().store, str(clicked["chat"]), int(clicked["turn"])
    if clicked["verdict"]:
        before = marks_of(store, conversation).get(turn)
        save_marks(
            store, conversation, [Mark(turn=turn, verdict=clicked["verdict"], note=before.note if before else "")]
        )
    else:
        remove_mark(store, conversation, turn)


def _write_note(clicked: dict[str, Any]) -> None:
    st.session_state[NOTE_FOR] = str(clicked["chat"]), int(clicked["turn"])


CLICKS: dict[str, Callable[[Any], None]] = {"mark": _mark, "note": _write_note}
