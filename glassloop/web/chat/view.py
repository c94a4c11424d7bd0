"""What the chat page is looking at, within the open conversation."""

import threading
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import streamlit as st

from glassloop.store.conversations import new_id
from glassloop.web import session
from glassloop.web.transcript import Transcript

PAGE = 10  # turns


@dataclass
class View:
    conversation: str  # empty in a new chat
    new_id: str = field(default_factory=new_id)  # for a new chat, once its first message is sent
    version_id: str = field(default_factory=lambda: new_id())  # for the version that Edit or Regenerate makes
    editing: int | None = None  # the turn whose message is being edited
    shown: int = PAGE
    turn: int | None = None  # None follows the newest
    step: str = ""
    node: str = ""
    source: bool = False
    moment: int | None = None  # while scrubbing
    folded: set[str] = field(default_factory=set)
    problem: str = ""  # why the last action was refused
    busy: bool = False  # it was refused because a turn is running, so the notice goes when that ends
    recording_since: float = 0
    acting: AbstractContextManager[bool] = field(default_factory=threading.RLock)  # two clicks can run side by side
    # A turn that has ended never changes, and nor does what came before a turn.
    ended: dict[int, Transcript] = field(default_factory=dict)
    before: tuple[int, list[str], list[str]] | None = None

    @property
    def id(self) -> str:
        return self.conversation or self.new_id

    def look_at(self, turn: int | None, step: str = "", node: str = "", source: bool = False) -> None:
        self.moment = self.moment if turn == self.turn else None
        self.turn, self.step, self.node, self.source = turn, step, node, source


def current() -> View:
    conversation, view = session.conversation(), st.session_state.get("view")
    if not isinstance(view, View) or view.conversation != conversation:
        view = st.session_state["view"] = View(conversation)
        store = session.runner().store
        found = store.find(conversation) if conversation else None
        if found and found.origin != "watched" and (last := store.last_turn(conversation)):
            session.adopt(last.setup)
    return view
