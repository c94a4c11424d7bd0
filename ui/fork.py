"""The form that forks a conversation from a step, and the way back from a fork."""

from collections.abc import Callable, Iterable

import streamlit as st

from agent.catalog import AGENTS, TAKES_MIDDLEWARE
from agent.log import words
from agent.log.parts import Step, ToolCall
from agent.log.turn import Turn
from agent.problem import Problem
from agent.setup import Setup

from . import own, session, signin, text
from .widgets import literal

Start = Callable[[], str]  # starts the fork that the form describes, and gives its id


def fork_form(conversation: str, turn: Turn, step: Step) -> None:
    session.wait_until_loaded()
    with st.container(gap="xsmall"):
        start = (_own_fields if turn.setup.graph else _fields)(conversation, turn, step)
        if not st.button("Fork and run", icon=":material/call_split:", type="primary"):
            return
    try:
        session.open_conversation(start())
    except Problem as problem:
        text.show(text.alert(str(problem)))
    else:
        st.rerun()


def origin_link(conversation: str) -> None:
    store = session.runner().store
    if not (found := store.find(conversation)) or not found.parent:
        return
    if not (original := store.find(found.parent)):
        text.show(text.hint(f"Forked at turn {found.parent_turn + 1} of a chat that has been deleted."))
        return
    link = text.button(f"<u>{text.escape(words.shorten(original.title, 32))}</u>", "open", original.id, "gl-link")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        text.show(f'<div class="gl-row">{text.hint(f"Forked at turn {found.parent_turn + 1} of")}{link}</div>')
        st.page_link(
            "pages/compare.py", label="Compare them", icon=":material/compare_arrows:", query_params={"fork": found.id}
        )


def _fields(conversation: str, turn: Turn, step: Step) -> Start:
    from agent.replay.fork import Changes, calls_at, fork, result_text, will_run

    key, calls, about = _key(conversation, turn, step), calls_at(turn, step), st.container()
    afresh = st.session_state.get(f"{key}-question", turn.question) != turn.question
    again = st.session_state.get(f"{key}-again", False)
    results = _results(key, [] if afresh or again else calls, result_text)
    if calls and not afresh:
        st.checkbox("Run this step's tools again, for real", key=f"{key}-again")
    question = st.text_area("The question", turn.question, key=f"{key}-question", height="content")
    setup = _setup(key, turn.setup)
    start = None if afresh else step
    with about:
        text.show(text.hint(_promise(start, keeps_results=bool(results))))
    if real := will_run(turn, start, again):
        listed = "; ".join(words.shorten(f"{call.name}({words.arguments(call.args)})", 200) for call in real)
        text.show(text.alert(f"This fork runs for real: {listed}", "wait"))

    def run() -> str:
        session.workspace().check(setup)
        changes = Changes(setup, question, results, again)
        return fork(session.runner(), conversation, turn, start, changes, session.options())

    return run


def _own_fields(conversation: str, turn: Turn, step: Step) -> Start:
    from agent.own.fork import fork

    key, about = _key(conversation, turn, step), st.container()
    afresh = st.session_state.get(f"{key}-question", turn.question) != turn.question
    earlier = list(turn.steps.values())[: list(turn.steps).index(step.beside[0] if step.beside else step.id)]
    calls = [call for each in earlier for call in each.tool_calls if call.message]
    typed = _results(key, [] if afresh else calls[-4:], lambda call: call.result)
    results = {call: now for call, now in typed.items() if now != turn.tool_calls[call].result}
    question = st.text_area("The question", turn.question, key=f"{key}-question", height="content")
    start = None if afresh else step
    setup, update = own.fork_fields(turn, start)
    with about:
        text.show(text.hint(_promise(start, keeps_results=False)))
    return lambda: fork(
        session.runner(), conversation, turn, start, setup, session.options(), question, results, update
    )


def _key(conversation: str, turn: Turn, step: Step) -> str:
    return f"fork-{session.runner().store.key(conversation)}-{turn.number}-{step.id}"


def _promise(step: Step | None, keeps_results: bool) -> str:
    if not step:
        return "A new chat starts this turn afresh, since the question has changed. This one stays as it is."
    where = f"after {step.node}, with the results below" if keeps_results else f"at {step.node}"
    return f"A new chat goes on {where}. Nothing before that runs again, and this chat stays as it is."


def _results(key: str, calls: Iterable[ToolCall], text_of: Callable[[ToolCall], str]) -> dict[str, str]:
    return {
        call.id: st.text_area(
            f"Result of {literal(words.shorten(f'{call.name}({words.arguments(call.args)})', 70))}",
            text_of(call),
            key=f"{key}-result-{call.id}",
            height="content" if len(text_of(call)) < 600 else 200,
        )
        for call in calls
    }


def _setup(key: str, past: Setup) -> Setup:
    """The turn's own, but for the model, the tools and what needs approval: a log never chooses those."""
    now, names = session.setup(), list(AGENTS)
    with st.container(horizontal=True):
        chosen = names.index(past.agent if past.agent in AGENTS else now.agent)
        agent = st.selectbox("Implementation", names, chosen, lambda name: AGENTS[name].title, key=f"{key}-agent")
        model = now.model if signin.is_hosted() else st.text_input("Model", now.model, key=f"{key}-model").strip()
    prompt = st.text_area("System prompt", past.system_prompt, key=f"{key}-prompt", height="content")
    middleware = tuple(dict.fromkeys([*past.middleware, *session.workspace().settings.setup.middleware]))
    changes = {"agent": agent, "model": model, "system_prompt": prompt, "summarize_at": past.summarize_at, "graph": ""}
    return now.model_copy(update=changes | {"middleware": middleware if agent == TAKES_MIDDLEWARE else ()})
