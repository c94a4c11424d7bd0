"""What the chat page is looking at, within the open conversation."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

import streamlit as st

from glassloop.config.errors import Busy, ExplainedError
from glassloop.log.find_attachments import Block
from glassloop.log.findings import Finding
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import new_id
from glassloop.web import session
from glassloop.web.drafts import Draft
from glassloop.web.transcript import Transcript

PAGE = 10  # turns


@dataclass(frozen=True)
class Found:
    """The findings of a turn, when they were last looked for."""

    subject: object
    events: int  # how many the turn had then
    at: float
    findings: list[Finding]


@dataclass(frozen=True)
class Returned:
    """The text of a message that was refused or taken back."""

    id: str
    text: str


@dataclass
class View:
    conversation: str  # empty in a new chat
    id: str  # a new chat has one too, for its first message
    message: Draft  # what is kept of the next message
    version_id: str = field(default_factory=new_id)  # for the version or the fork that the next click makes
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
    returned: Returned | None = None  # for the input
    recording_since: float = 0
    acting: AbstractContextManager[bool] = field(default_factory=threading.RLock)  # two clicks can run side by side
    # A turn that has ended never changes, and nor does what came before a turn.
    ended: dict[int, Transcript] = field(default_factory=dict)
    before: tuple[int, list[str], list[str]] | None = None
    found: Found | None = None

    @property
    def files(self) -> tuple[Block, ...]:
        """Those of a message that was refused or taken back. They go with the next one."""
        return tuple(self.message.get("files", ()))

    @files.setter
    def files(self, files: tuple[Block, ...]) -> None:
        self.message["files"] = files

    @contextmanager
    def explained(self, runner: Runner) -> Iterator[None]:
        """Shows why an action was refused, above the input."""
        try:
            with self.acting:  # or a second click could open a version that the first is about to take back
                self.problem, self.busy = "", False
                yield
        except ExplainedError as problem:
            feed = runner.follow(self.id) if isinstance(problem, Busy) else None
            self.problem, self.busy = str(problem), bool(feed and feed.turn.running)

    def look_at(self, turn: int | None, step: str = "", node: str = "", source: bool = False) -> None:
        self.moment = self.moment if turn == self.turn else None
        self.turn, self.step, self.node, self.source = turn, step, node, source


def current() -> View:
    conversation, view = session.conversation(), st.session_state.get("view")
    if not isinstance(view, View) or view.conversation != conversation:
        store, own_id = session.runner().store, session.conversation_or_new()
        found = store.find(conversation) if conversation else None
        view = st.session_state["view"] = View(conversation, own_id, Draft.of("message", own_id))
        session.adopt(found.chat if found else own_id, None)  # first, in case the last turn cannot be read
        if found and found.origin != "watched" and (last := store.last_turn(conversation)):
            session.adopt(found.chat, last.setup)
    return view


def open_at(conversation: str, turn: int, step: str) -> None:
    """From another page: goes to the chat, with that turn in focus and that step in the inspector."""
    session.current().open = conversation
    view, later_turns = current(), session.runner().store.turn_count(conversation) - 1 - turn
    view.shown = max(view.shown, later_turns + 1)
    view.look_at(turn if later_turns or step else None, step)
    session.go_to_chat(conversation)
