"""What to compare of a user's project: two of its graphs, or one graph with two contexts."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.replay.verdict import Side
from glassloop.web import safe_html, session, signin
from glassloop.web.widgets import bound, bound_choice

RAN, CHOSEN = "graphs-ran", "graphs-chosen"


@dataclass(frozen=True)
class ComparedGraphs:
    first: str
    second: str
    first_context: str
    second_context: str

    def setups(self) -> list[AgentSetup]:
        sides = ((self.first, self.first_context), (self.second, self.second_context))
        return [AgentSetup(graph=graph, context=context.strip()) for graph, context in sides]


def applies() -> bool:
    can = session.workspace().can(session.current().chosen)
    return can.take_inputs and can.replay and "built-in" not in st.query_params


def current() -> ComparedGraphs:
    choice: ComparedGraphs = st.session_state[CHOSEN]
    return choice


def example() -> str:
    return ""


def begin(stored: list[Side]) -> None:
    """After a reload, the choice is that of the stored comparison. Before any, it is the chat's graph twice."""
    if CHOSEN not in st.session_state:
        setups = [side.turn.setup for side in stored if side.turn.setup.graph in _names()]
        first, second = setups if len(setups) == 2 else [session.current().chosen] * 2
        st.session_state[CHOSEN] = ComparedGraphs(first.graph, second.graph, first.context, second.context)
        st.session_state[RAN] = current() if len(setups) == 2 else None


def sides(disabled: bool) -> None:
    for side in ("first", "second") if len(_names()) > 1 else ():
        chosen = bound_choice(
            f"graphs-{side}", _names(), getattr(current(), side), partial(_pick, side), disabled=disabled
        )
        st.selectbox(f"The {side} graph", label_visibility="collapsed", width=200, **chosen)
    st.space("stretch")
    st.page_link("pages/compare.py", label="Built-in implementations", query_params={"built-in": "1"})


def second_side(disabled: bool) -> None:
    if signin.is_hosted():  # the context is the operator's
        return
    about = "Give the sides different contexts, and see where the runs first differ."
    safe_html.show(f'<div class="gl-stack"><h3>Contexts</h3>{safe_html.hint(about)}</div>')
    for side in ("first", "second"):
        field = f"{side}_context"
        typed = bound(f"graphs-{field}", getattr(current(), field), partial(_type_context, field), "value", disabled)
        st.text_area(f"{side.title()} side", height=100, placeholder='{"name": "value"}', **typed)


def _names() -> list[str]:
    return session.workspace().graphs().names()


def _pick(side: str, graph: str) -> None:
    _change(**{side: graph, f"{side}_context": ""})  # another graph has another context


def _type_context(field: str, typed: str) -> None:
    _change(**{field: typed})


def _change(**fields: str) -> None:
    st.session_state[CHOSEN] = replace(current(), **fields)
