"""What to compare: the implementations, and what is changed on the second side."""

from dataclasses import dataclass

import streamlit as st

from glassloop.agent.graphs import IMPLEMENTATIONS
from glassloop.agent.middleware import MIDDLEWARE
from glassloop.agent.prompt import examples_for
from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, APPROVAL, TAKES_MIDDLEWARE
from glassloop.replay.compare import approval_first
from glassloop.replay.verdict import Side
from glassloop.web import safe_html, session, signin
from glassloop.web.widgets import bound

RAN = "compare-ran"  # holds the choice that the stored comparison ran with
NAMES = [entry.name for entry in IMPLEMENTATIONS]


@dataclass(frozen=True)
class ComparedAgents:
    agents: tuple[str, ...]
    shared_middleware: tuple[str, ...]  # what is on in the chat, for every side that takes middleware
    middleware: tuple[str, ...]
    prompt: str | None
    model: str

    @property
    def sides(self) -> tuple[str, ...]:
        """One implementation alone is compared with itself."""
        return self.agents if len(self.agents) > 1 else self.agents * 2

    def setups(self) -> list[AgentSetup]:
        first, second, *rest = (session.built_in_setup(agent, self.shared_middleware) for agent in self.sides)
        middleware = tuple(name for name in MIDDLEWARE if name in (*self.shared_middleware, *self.middleware))
        changes = {
            "system_prompt": first.system_prompt if self.prompt is None else self.prompt,
            "model": self.model.strip() or first.model,
        }
        second = session.built_in_setup(second.agent, middleware).model_copy(update=changes)
        return approval_first([first, second, *rest])


def current() -> ComparedAgents:
    saved = session.preferences()
    agents = tuple(name for name in NAMES if name in saved.compare_agents) or (NAMES[0],)
    model = "" if signin.is_hosted() else saved.compare_model
    return ComparedAgents(agents, saved.middleware, saved.compare_middleware, saved.compare_prompt, model)


def example() -> str:
    """The question to start with."""
    return next(iter(examples_for(session.workspace().settings.tool_sources)), "")


def begin(stored: list[Side]) -> None:
    """After a reload, the stored comparison is shown if it ran with what is chosen now, or if it is not over."""
    if RAN not in st.session_state:
        ran = [_compared_part(side.turn.setup) for side in stored]
        same = ran == list(map(_compared_part, current().setups()))
        st.session_state[RAN] = current() if same or not all(side.turn.end for side in stored) else None


def _compared_part(setup: AgentSetup) -> object:
    return setup.agent, setup.middleware, setup.system_prompt, setup.model


def sides(disabled: bool) -> None:
    def pick(picked: list[str]) -> None:
        session.choose(compare_agents=picked or current().agents)

    st.pills(
        "Implementations",
        NAMES,
        selection_mode="multi",
        format_func=lambda name: AGENTS[name].title,
        label_visibility="collapsed",
        **bound("compare-agents", [name for name in NAMES if name in current().sides], pick, "default", disabled),
    )


def second_side(disabled: bool) -> None:
    choice, base = current(), session.current().chosen
    about = f"It is “{AGENTS[choice.sides[1]].title}”. Change something, and see where its requests first differ."
    safe_html.show(f'<div class="gl-stack"><h3>Change the second side</h3>{safe_html.hint(about)}</div>')
    if shared := [name for name in choice.shared_middleware if name != APPROVAL]:
        notice = f"The chat's middleware also applies to {TAKES_MIDDLEWARE} here: {', '.join(shared)}."
        safe_html.show(safe_html.hint(notice))
    if APPROVAL in choice.shared_middleware:
        safe_html.show(safe_html.hint("Approval is on, and holds for every side."))
    others = [name for name in MIDDLEWARE if name not in choice.shared_middleware]
    picked = [name for name in choice.middleware if name in others]
    fixed = disabled or choice.sides[1] != TAKES_MIDDLEWARE
    st.pills(
        "Middleware",
        others,
        selection_mode="multi",
        help=f"Only {TAKES_MIDDLEWARE} takes middleware.\n\n"
        + "\n".join(f"- **{name}**: {each.summary}" for name, each in MIDDLEWARE.items()),
        **bound("compare-middleware", picked, lambda now: session.choose(compare_middleware=now), "default", fixed),
    )

    def change_prompt(prompt: str) -> None:
        session.choose(compare_prompt=None if prompt == base.system_prompt else prompt)

    longest = session.workspace().settings.limits.max_message_chars
    prompt = base.system_prompt if choice.prompt is None else choice.prompt
    typed = bound("compare-prompt", prompt, change_prompt, "value", disabled)
    st.text_area("System prompt", height=120, max_chars=longest, **typed)
    if not signin.is_hosted():
        about = "Another model cannot use the first side's replies, so it is really called."
        typed = bound(
            "compare-model", choice.model, lambda model: session.choose(compare_model=model), "value", disabled
        )
        st.text_input("Model", placeholder=base.model, help=about, **typed)
