"""What the chat page's controls do. Each runs as a callback, before the page is drawn."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.log.events import RequestSent
from glassloop.record.commands import Command
from glassloop.runtime.feed import Feed
from glassloop.store.conversations import checked_id, new_id
from glassloop.web import session

from . import view as views

COMPOSER = "composer"
HEAD_START = 0.03  # seconds, at most


@contextmanager
def explained() -> Iterator[None]:
    """Shows why an action was refused, above the input."""
    views.current().problem = ""
    try:
        yield
    except ExplainedError as problem:
        views.current().problem = str(problem)


def send(question: str, retry: bool = False) -> None:
    view = views.current()
    with explained():
        conversation, setup = checked_id(view.conversation or new_id()), session.setup()
        session.workspace().check(setup)
        _give_head_start(session.runner().ask(conversation, question, setup, session.controls(), retry))
        if not view.conversation:
            session.open_conversation(conversation)
            view.conversation = conversation
        view.look_at(None)
        view.moment, view.before, view.recording_since = None, None, 0
    if view.problem and not retry:
        st.session_state["draft"] = question


def _give_head_start(feed: Feed) -> None:
    """Drawing the page would compete with the turn for the interpreter, so let the request go out first."""
    deadline = time.monotonic() + HEAD_START
    while feed.turn.running and (left := deadline - time.monotonic()) > 0:
        if any(isinstance(event, RequestSent) for event in feed.wait(left)):
            return


def retry(_: object) -> None:
    if last := session.runner().store.last_turn(views.current().conversation):
        send(last.question, retry=True)


def answer(answers: dict[str, Any]) -> None:
    view = views.current()
    view.decisions = {}
    with explained():
        session.runner().resume(view.conversation, answers, session.setup().model, session.controls())
        view.look_at(None)


def command(command: Command) -> None:
    view = views.current()
    if view.conversation and not view.recording_since:
        with explained():
            session.runner().send(view.conversation, command)


def set_pace(**changes: Any) -> None:
    tab = session.current()
    tab.pace = tab.connection.last_pace = tab.pace.model_copy(update=changes)
    command(tab.pace)


def toggle_breakpoint(node: str) -> None:
    set_pace(breakpoints=tuple(sorted(set(session.current().pace.breakpoints) ^ {node})))


def switch(agent: str) -> None:
    session.choose(agent=agent, graph="")
    view = views.current()
    view.look_at(None, source=view.source)
    view.moment, view.recording_since = None, 0


def play_recording(playing: bool) -> None:
    view = views.current()
    view.look_at(None)
    view.recording_since, view.before, view.moment = time.time() * playing, None, None


def _choose_step(step: str) -> None:
    view = views.current()
    view.look_at(view.turn, step="" if step == view.step else step)


def _choose_node(node: str) -> None:
    view = views.current()
    view.look_at(view.turn, node="" if node == view.node else node)


def _fold(node: str) -> None:
    views.current().folded ^= {node}


def _show_earlier(_: object) -> None:
    views.current().shown += 2 * views.PAGE


CLICKS: dict[str, Callable[[Any], None]] = {
    "ask": lambda question: send(str(question)),
    "retry": retry,
    "open": lambda conversation: session.open_conversation(str(conversation)),
    "turn": lambda number: views.current().look_at(None if number == views.current().turn else int(number)),
    "step": _choose_step,
    "node": _choose_node,
    "breakpoint": lambda node: toggle_breakpoint(str(node)),
    "fold": _fold,
    "earlier": _show_earlier,
    "switch": switch,
    "compare": lambda _: st.session_state.update(compare_next=True),  # a callback cannot change the page
}
