"""What the chat page's controls do. Each runs as a callback, before the page is drawn."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from glassloop.log.events import StepFinished, StepStarted
from glassloop.log.inspection import moments
from glassloop.log.question import message_and_inputs
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Command
from glassloop.replay.edit_and_regenerate import regenerate
from glassloop.replay.fork import fork_before
from glassloop.store.conversations import checked_id, new_id
from glassloop.store.muted_findings import set_muted
from glassloop.web import chat_view, live, marks, session, user_graph

from . import watched
from .scene import Scene
from .sending import Sender

COMPOSER = "composer"


@contextmanager
def explained() -> Iterator[None]:
    """Shows why an action was refused, above the input."""
    try:
        with chat_view.current().explained(session.runner()):
            yield
    finally:
        live.wake()


def sender() -> Sender:
    return Sender(session.current(), chat_view.current(), user_graph.input_adder())


def send(
    question: str, retry: bool = False, number: int | None = None, files: Sequence[tuple[str, bytes]] = ()
) -> None:
    """A button gives the `number` of the turn that it starts, so that a double click starts only one."""
    view = chat_view.current()
    kept_before = view.files
    with explained():
        sender().send(session.current().next_turn(), question, retry, number, files)
    session.open_conversation(session.conversation())  # puts a chat that has just begun in the address
    if view.problem and not retry:
        return_to_input(question)
        if files and view.files == kept_before:
            view.problem += " The files were not sent, so attach them again."


def send_typed() -> None:
    typed = st.session_state[COMPOSER]
    if isinstance(typed, str):
        send(typed)
    elif typed:
        send(typed.text, files=[(file.name, file.getvalue()) for file in typed.files])


def return_to_input(question: str) -> None:
    chat_view.current().returned = chat_view.Returned(new_id(), message_and_inputs(question)[0])
    live.wake()


def go_back_before(turn: Turn, new: str = "", as_version: bool = False) -> None:
    """Goes on in a chat that ends before this turn. Its message returns to the input, with its files."""
    session.open_conversation(fork_before(session.runner(), session.conversation(), turn, new, as_version))
    chat_view.current().files = turn.start.attachments
    return_to_input(turn.question)


def take_back(number: int) -> None:
    store, conversation = session.runner().store, session.conversation()
    found = store.find(conversation)
    with explained():
        for turn in store.turns(conversation, number, number):
            go_back_before(turn, as_version=bool(found and found.origin == "chat"))


def _remove_files(_: object) -> None:
    chat_view.current().files = ()


def retry(number: int) -> None:
    for failed in session.runner().store.turns(chat_view.current().conversation, number, number):
        send(failed.question, retry=True, number=number + 1)


def _edit(number: int) -> None:
    chat_view.current().editing = number


def _regenerate(clicked: dict[str, Any]) -> None:
    runner, conversation, number = session.runner(), str(clicked["chat"]), int(clicked["turn"])
    with explained():
        session.workspace().check(setup := session.setup())
        for turn in runner.store.turns(conversation, number, number):
            new = regenerate(runner, conversation, turn, setup, session.controls(), checked_id(str(clicked["new"])))
            session.open_conversation(new)


def command(command: Command) -> None:
    view = chat_view.current()
    found = session.runner().store.find(view.conversation)
    if found and found.origin != "watched" and not view.recording_since:
        with explained():
            session.runner().send(view.conversation, command)


def set_pace(**changes: Any) -> None:
    session.choose(pace=session.current().pace.model_copy(update=changes))
    command(session.current().pace)


def toggle_breakpoint(node: str) -> None:
    set_pace(breakpoints=tuple(sorted(set(session.current().pace.breakpoints) ^ {node})))


def switch(agent: str) -> None:
    session.choose(agent=agent)
    view = chat_view.current()
    view.look_at(None, source=view.source)
    view.moment, view.recording_since = None, 0


def play_recording(playing: bool) -> None:
    view = chat_view.current()
    view.look_at(None)
    view.recording_since, view.before, view.moment = time.time() * playing, None, None


def scrub(turn: Turn, moment: int | None) -> None:
    """An open inspector follows, to the step that starts or ends at that moment."""
    view = chat_view.current()
    if moment is not None:
        steps = list(turn.steps.values())
        if steps and (view.step or view.node):
            now = _steps_by_moment(turn)[: moment + 1][-1]
            view.look_at(turn.number, step=now, node="" if now else steps[0].node)
        else:
            view.look_at(turn.number)
    view.moment = moment


def _toggle_scrubbing(_: object) -> None:
    view = chat_view.current()
    if view.moment is not None:
        view.moment = None
    elif turn := Scene(view).chosen:
        steps = _steps_by_moment(turn) if view.step else []
        scrub(turn, max((moment for moment, step in enumerate(steps) if step == view.step), default=0))


def _steps_by_moment(turn: Turn) -> list[str]:
    """For each moment, the step that last started or finished. It is empty before the first."""
    latest = [""]
    for event in turn.events:
        latest.append(event.step if isinstance(event, StepStarted | StepFinished) else latest[-1])
    return [latest[place] for place in moments(turn)] or [""]


def _choose_step(step: str) -> None:
    view = chat_view.current()
    view.look_at(view.turn, step="" if step == view.step else step)


def _choose_node(node: str) -> None:
    view = chat_view.current()
    view.look_at(view.turn, node="" if node == view.node else node)


def _fold(node: str) -> None:
    chat_view.current().folded ^= {node}


def _mute(kind: str) -> None:
    store = session.runner().store
    if found := store.find(chat_view.current().id):
        set_muted(store, found.project, kind, True)


def _show_earlier(_: object) -> None:
    chat_view.current().shown += 2 * chat_view.PAGE


CLICKS: dict[str, Callable[[Any], None]] = {
    "ask": lambda asked: send(str(asked["question"]), number=int(asked["turn"])),
    "retry": retry,
    "edit": _edit,
    "regenerate": _regenerate,
    "take-back": take_back,
    "remove-files": _remove_files,
    "own-settings": lambda _: session.use_in_this_chat(None),
    "follow": lambda _: watched.set_following(True),
    "scrub": _toggle_scrubbing,
    "open": lambda conversation: session.open_conversation(str(conversation)),
    "turn": lambda number: chat_view.current().look_at(None if number == chat_view.current().turn else int(number)),
    "step": _choose_step,
    "node": _choose_node,
    "breakpoint": lambda node: toggle_breakpoint(str(node)),
    "fold": _fold,
    "mute": lambda kind: _mute(str(kind)),
    "earlier": _show_earlier,
    "switch": switch,
    "compare": lambda _: st.session_state.update(compare_next=True),  # a callback cannot change the page
    **marks.CLICKS,
}
