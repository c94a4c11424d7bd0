"""The sides next to each other: for each a heading and a diagram, and below them the steps in rows."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.log.diagram import Diagram
from glassloop.log.shape import Shape
from glassloop.log.turn import Turn
from glassloop.web import diagram, live, safe_html, session

from . import views

Turns = Callable[[], list[Turn]]  # the sides' turns as they stand now
NARROW = 250  # pixels; in a narrower column, a diagram runs down and needs more height


def show(titles: Sequence[str], setups: Sequence[AgentSetup], now: Turns, roles: bool) -> None:
    """With `roles`, each heading says whether its side is live or replayed."""
    turns: list[Turn | None] = [*now()] or [None] * len(setups)
    shapes = [_shape(setup, turn) for setup, turn in zip(setups, turns, strict=True)]
    folded = [diagram.revealed_by(turn) for turn in turns]
    most_nodes = max(len(Diagram(*drawn).nodes) for drawn in zip(shapes, folded, strict=True))
    width = _width_of_a_side(len(setups))
    height = min(360, (180 if width > NARROW else 250) + 50 * max(0, most_nodes - 4))
    crowded = len(setups) > 2
    with st.container(key="board", gap="xsmall"):
        for number, column in enumerate(st.columns(len(setups), gap="xsmall")):
            turn, setup = turns[number], setups[number]
            with column, st.container(gap="xxsmall"):
                safe_html.show(
                    views.heading(titles[number], setup, views.role_of(number, turn) if roles else "", crowded)
                )
                its_turn = partial(_turn_of, now, number)
                diagram.show(shapes[number], f"side-{number}", height, its_turn, folded[number], pane=(width, height))
        live.region("sides", lambda: views.steps(now(), roles) if now() else "")


def _width_of_a_side(sides: int) -> int:
    """An estimate in pixels, from which the diagram chooses to run across or down."""
    is_phone = "Mobi" in st.context.headers.get("User-Agent", "")
    return (360 if is_phone else 960) // sides


def _turn_of(now: Turns, number: int) -> Turn | None:
    return now()[number] if now() else None


def _shape(setup: AgentSetup, turn: Turn | None) -> Shape:
    if turn and (turn.trail.shape.nodes or turn.end):
        return turn.trail.shape
    return session.workspace().engine_for(setup).describe(setup).shape
