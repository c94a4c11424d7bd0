"""What to compare: the implementations, and what is changed on the second side."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from glassloop.agent.graphs import IMPLEMENTATIONS
from glassloop.agent.middleware import MIDDLEWARE
from glassloop.agent.prompt import examples_for
from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE
from glassloop.replay.verdict import Side
from glassloop.web import session, signin, text
from glassloop.web.widgets import bound

QUESTION, RAN = "compare-question", "compare-ran"  # RAN holds the choice that the stored comparison ran with
NAMES = [entry.name for entry in IMPLEMENTATIONS]


@dataclass(frozen=True)
class Choice:
    agents: tuple[str, ...] = ("scratch", "create_agent")
    middleware: tuple[str, ...] = ()
    prompt: str | None = None
    model: str = ""

    @property
    def sides(self) -> tuple[str, ...]:
        """One implementation alone is compared with itself."""
        return self.agents if len(self.agents) > 1 else self.agents * 2

    def setups(self) -> list[AgentSetup]:
        base = session.setup().model_copy(update={"graph": "", "middleware": ()})
        first, second, *rest = (base.model_copy(update={"agent": agent}) for agent in self.sides)
        changes = {
            "middleware": self.middleware if second.agent == TAKES_MIDDLEWARE else (),
            "system_prompt": base.system_prompt if self.prompt is None else self.prompt,
            "model": self.model.strip() or base.model,
        }
        return [first, second.model_copy(update=changes), *rest]


def current() -> Choice:
    choice: Choice = st.session_state["compare"]
    return choice


def begin(stored: list[Side]) -> None:
    """After a reload, the choice is that of the stored comparison."""
    example = next(iter(examples_for(session.workspace().settings.tool_sources)), "")
    st.session_state.setdefault(QUESTION, stored[0].turn.question if stored else example)
    if "compare" in st.session_state:
        return
    choice = Choice()
    if len(stored) > 1:
        first, second = stored[0].turn, stored[1].turn.setup
        agents = tuple(dict.fromkeys(side.turn.setup.agent for side in stored))
        prompt = second.system_prompt if second.system_prompt != first.setup.system_prompt else None
        choice = Choice(agents, second.middleware, prompt)
    st.session_state["compare"] = st.session_state[RAN] = choice


def _set(name: str, value: Any) -> None:
    st.session_state["compare"] = replace(current(), **{name: value})


def implementations(disabled: bool) -> None:
    def pick(picked: list[str]) -> None:
        _set("agents", tuple(name for name in NAMES if name in picked) or current().agents)

    st.pills(
        "Implementations",
        NAMES,
        selection_mode="multi",
        format_func=lambda name: AGENTS[name].title,
        label_visibility="collapsed",
        disabled=disabled,
        **bound("compare-agents", list(current().agents), pick),
    )


def second_side(disabled: bool) -> None:
    choice, base = current(), session.setup()
    about = f"Change the second side, {AGENTS[choice.sides[1]].title}, and see where its requests part."
    text.show(f'<div class="gl-stack"><h3>Make a difference</h3>{text.hint(about)}</div>')
    st.pills(
        "Middleware",
        list(MIDDLEWARE),
        selection_mode="multi",
        disabled=disabled or choice.sides[1] != TAKES_MIDDLEWARE,
        help=f"Only {TAKES_MIDDLEWARE} takes middleware.\n\n"
        + "\n".join(f"- **{name}**: {each.summary}" for name, each in MIDDLEWARE.items()),
        **bound("compare-middleware", list(choice.middleware), lambda picked: _set("middleware", tuple(picked))),
    )
    prompt = base.system_prompt if choice.prompt is None else choice.prompt
    longest = session.workspace().settings.limits.max_message_chars
    typed = bound("compare-prompt", prompt, partial(_set, "prompt"))
    st.text_area("System prompt", height=120, max_chars=longest, disabled=disabled, **typed)
    if not signin.is_hosted():
        about = "Another model answers for itself, so it is called too."
        typed = bound("compare-model", choice.model, partial(_set, "model"))
        st.text_input("Model", placeholder=base.model, help=about, disabled=disabled, **typed)
