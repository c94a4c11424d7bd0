"""Edit and Regenerate on a message, and the arrows between the versions that they make."""

import streamlit as st

from glassloop.log.question import message_and_inputs, with_inputs
from glassloop.log.turn import Turn
from glassloop.replay.edit_and_regenerate import edit_message, versions_of_turn
from glassloop.store.marks import marks_of
from glassloop.web import attachment_previews, chat_view, marks, safe_html, session
from glassloop.web.drafts import Draft
from glassloop.web.transcript import Transcript

from . import actions
from .scene import Scene


class Controls:
    """The HTML of the buttons. It is painted on another thread, so all that it needs is read when it is made."""

    def __init__(self, scene: Scene) -> None:
        self._view, store = scene.view, scene.runner.store
        found = store.find(scene.view.id)
        self._family = store.versions(found) if found else []
        self._offered = not scene.view.recording_since and (not found or found.origin == "chat")
        self._marks = marks_of(store, scene.view.id)

    def blocks(self, transcript: Transcript, last: bool = False) -> dict[str, str]:
        """The turn's blocks, with the buttons beside its message and under its answer."""
        turn = transcript.turn
        return transcript.blocks(self._view.turn == turn.number, last, self._on_question(turn), self._on_answer(turn))

    def _on_question(self, turn: Turn) -> str:
        editable = self._offered and not (turn.running or turn.start.retry)
        edit = (
            safe_html.button("Edit", "edit", turn.number, "gl-link gl-edit", label="Edit message") if editable else ""
        )
        return edit + self._arrows(turn.number)

    def _on_answer(self, turn: Turn) -> str:
        if self._view.recording_since:
            return ""
        mark = marks.buttons(self._view.id, turn.number, self._marks.get(turn.number), longest_note=20)
        if not (self._offered and turn.end and turn.end.outcome in ("answered", "stopped")):
            return mark
        # The new version's id is part of the button, so that a double click makes one version.
        value = {"chat": self._view.id, "turn": turn.number, "new": self._view.version_id}
        return safe_html.button("Regenerate", "regenerate", value, "gl-link") + mark

    def _arrows(self, number: int) -> str:
        versions = versions_of_turn(self._family, self._view.id, number) if len(self._family) > 1 else []
        if len(versions) < 2:
            return ""
        place = versions.index(self._view.id)

        def arrow(sign: str, name: str, to: int) -> str:
            version = versions[to] if 0 <= to < len(versions) else ""
            return safe_html.button(sign, "open", version, "gl-link", label=name, disabled=not version)

        before, after = arrow("&lsaquo;", "Previous version", place - 1), arrow("&rsaquo;", "Next version", place + 1)
        return f'<span class="gl-versions">{before}<small>{place + 1} / {len(versions)}</small>{after}</span>'


def edit_form(number: int) -> None:
    """In place of the message. The turns after it are hidden meanwhile, as the new version will not have them."""
    view = chat_view.current()
    conversation, draft = view.id, Draft.of("edit", view.id, number)

    def send(new: str) -> None:
        with actions.explained():
            session.workspace().check(setup := session.setup())
            question, controls = with_inputs(draft["message"], inputs), session.controls()
            session.open_conversation(
                edit_message(session.runner(), conversation, turn, question, setup, controls, new)
            )
            draft.reset()

    def cancel() -> None:
        view.editing = None
        draft.reset()

    for turn in session.runner().store.turns(conversation, number, number):
        message, inputs = message_and_inputs(turn.edited_question or turn.question)
        with draft.form():
            st.text_area("Your message", height="content", **draft.field("message", message))
            safe_html.show(attachment_previews.attachments(turn.start.attachments))
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
                safe_html.show(safe_html.hint("This makes a new version of the chat. The old one is kept."))
                st.button("Send", type="primary", on_click=send, args=(view.version_id,))
                st.button("Cancel", on_click=cancel)
