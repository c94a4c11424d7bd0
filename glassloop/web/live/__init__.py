"""The parts of a page that change without a rerun.

A page's script draws Streamlit's widgets, names the parts that change, and ends. A thread then paints those parts
whenever something happens, and pushes the difference over a WebSocket.

The functions passed here are called on that thread, so they must not use `st`, or `session`. Their HTML reaches the
browser as it is: build it with `text`, which escapes.
"""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from glassloop.log.turn import Turn
from glassloop.store.conversations import Store

from . import tickets
from .last_turn import LastTurn as LastTurn
from .page_regions import CatchUp, Handler, Html, Part, Screen
from .tab import Tab


def region(
    name: str,
    paint: Callable[[], Html],
    changes_with: Callable[[], object] | None = None,
    width: Literal["stretch", "content"] = "stretch",
) -> None:
    """Puts a region here. `paint` gives HTML, or a list as {key: one element}, of which only changes are sent.

    With `changes_with`, it is painted again only when that value differs.
    """
    st.html(f'<div class="gl" data-live="{name}"></div>', width=width)
    _tab().drawing.regions[name] = Part(paint, changes_with)


def marks(diagram: str, paint: Callable[[], object], changes_with: Callable[[], object] | None = None) -> None:
    """The states of a diagram's nodes and edges."""
    _tab().drawing.marks[diagram] = Part(paint, changes_with)
    wake()


def redraw_when(value: Callable[[], object], drawn: object = ...) -> None:
    """Runs the script again once the value differs from `drawn`, which by default is the value now.

    It is for Streamlit's own widgets, which only the script can draw.
    """
    _tab().drawing.widgets.append((value, value() if drawn is ... else drawn))
    wake()


def follow(catch_up: CatchUp) -> None:
    """`catch_up` is called before each paint, to bring up to date what the regions show."""
    _tab().drawing.sources.append(catch_up)
    wake()


def hurry_when(is_urgent: Callable[[], bool]) -> None:
    """While this holds, text is painted at once. Otherwise it waits a moment after the diagram has moved."""
    _tab().drawing.is_urgent = is_urgent


def on_socket(action: str, handler: Handler) -> None:
    """A `text.button` with this action goes up our socket, so it waits for no run of the script, and causes none."""
    _tab().drawing.handlers[action] = handler


def socket_handlers() -> dict[str, Handler]:
    return _tab().drawing.handlers


def look_every(seconds: float) -> None:
    """For what cannot announce its changes, such as a file on disk."""
    follow(lambda wake: seconds)


def progress_of(turn: Turn | None) -> object:
    """For `changes_with`. It changes with every event of the turn but a token."""
    return turn and (turn, len(turn.events))


def writes() -> Callable[[], int]:
    """For `changes_with`. It changes when any process writes one of this person's conversations."""
    tab = _tab()
    return lambda: tab.writes


def wake() -> None:
    """Paints now. Call it after changing what a region shows, when no rerun follows."""
    _tab().wake.set()


def begin(store: Store) -> None:
    """Starts a run of the script. The last run's screen is still painted until `publish`."""
    if "tab" not in st.session_state or _tab().store.owner != store.owner:
        st.session_state["tab"] = Tab(store)
    _tab().drawing = Screen()


def publish(conversation: str = "") -> str:
    """Hands the screen over to the painting thread, and gives the ticket with which the browser connects."""
    tab = _tab()
    tab.shown, tab.conversation = tab.drawing, conversation
    wake()
    return tickets.issue(tab, st.context.headers, st.context.cookies)


def screen_number() -> int:
    """It tells the browser whether a request to draw the page again is for this run, or for an earlier one."""
    return _tab().drawing.number


def _tab() -> Tab:
    tab: Tab = st.session_state["tab"]
    return tab
