"""The form that forks a conversation from a step, and the way back from a fork."""

from collections.abc import Callable, Iterable

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE
from glassloop.config.errors import ExplainedError, UsageError
from glassloop.log import words
from glassloop.log.parts import Step, ToolCall
from glassloop.log.turn import Turn

from . import session, signin, text, user_graph
from .widgets import literal

MOST_RESULTS = 4

Start = Callable[[], str]  # starts the fork that the form describes, and gives its id


def fork_form(conversation: str, turn: Turn, step: Step) -> None:
    session.wait_until_loaded()
    key = f"fork-{session.runner().store.key(conversation)}-{turn.number}-{step.id}"
    with st.form(key, border=False), st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.show(text.hint("A new chat goes on from here. Nothing earlier runs again, and this chat is kept."))
            submitted = st.form_submit_button("Fork and run", icon=":material/call_split:", type="primary")
        notice = st.container()
        start = (_own_fields if turn.setup.graph else _fields)(key, conversation, turn, step)
    if not submitted:
        return
    try:
        session.open_conversation(start())
    except ExplainedError as problem:
        text.show(text.alert(str(problem)), notice)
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


def _fields(key: str, conversation: str, turn: Turn, step: Step) -> Start:
    from glassloop.replay.fork import Changes, calls_at, fork, result_text, will_run

    if real := will_run(turn, step):
        text.show(text.alert(f"This fork runs for real: {'; '.join(_call(call, 200) for call in real)}", "wait"))
    results = _results(key, calls_at(turn, step), result_text)
    again = bool(results) and st.checkbox("Run this step's tools again instead, for real", key=f"{key}-again")
    question, setup = _question(key, turn), _setup(key, turn.setup)

    def start() -> str:
        session.workspace().check(setup)
        where, changes = step if question == turn.question else None, Changes(setup, question, results, again)
        return fork(session.runner(), conversation, turn, where, changes, session.controls())

    return start


def _own_fields(key: str, conversation: str, turn: Turn, step: Step) -> Start:
    from glassloop.user_graphs.fork import fork

    earlier = list(turn.steps.values())[: list(turn.steps).index(step.beside[0] if step.beside else step.id)]
    calls = [call for each in earlier for call in each.tool_calls if call.message]
    typed = _results(key, calls[-MOST_RESULTS:], lambda call: call.result)
    results = {call: now for call, now in typed.items() if now != turn.tool_calls[call].result}
    question, (setup, update) = _question(key, turn), user_graph.fork_fields(turn, step)

    def start() -> str:
        where = step if question == turn.question else None
        if not where and (results or update):
            raise UsageError("A new question starts the turn afresh. Change either it, or the results and state.")
        return fork(session.runner(), conversation, turn, where, setup, session.controls(), question, results, update)

    return start


def _question(key: str, turn: Turn) -> str:
    label = "The question (a new one starts the whole turn afresh)"
    return st.text_area(label, turn.question, key=f"{key}-question", height=_height(turn.question))


def _call(call: ToolCall, length: int) -> str:
    return words.shorten(f"{call.name}({words.arguments(call.args)})", length)


def _height(shown: str) -> int:
    return min(200, 68 + 22 * max(len(shown) // 70, shown.count("\n")))


def _results(key: str, calls: Iterable[ToolCall], text_of: Callable[[ToolCall], str]) -> dict[str, str]:
    return {
        call.id: st.text_area(
            f"Result of {literal(_call(call, 70))}",
            text_of(call),
            key=f"{key}-result-{call.id}",
            height=_height(text_of(call)),
        )
        for call in calls
    }


def _setup(key: str, past: AgentSetup) -> AgentSetup:
    """The turn's own, but for the model, the tools and what needs approval: a log never chooses those."""
    now, names = session.setup(), list(AGENTS)
    with st.container(horizontal=True):
        chosen = names.index(past.agent if past.agent in AGENTS else now.agent)
        agent = st.selectbox("Implementation", names, chosen, lambda name: AGENTS[name].title, key=f"{key}-agent")
        model = now.model if signin.is_hosted() else st.text_input("Model", now.model, key=f"{key}-model").strip()
    prompt = st.text_area("System prompt", past.system_prompt, key=f"{key}-prompt", height=_height(past.system_prompt))
    middleware = tuple(dict.fromkeys([*past.middleware, *session.workspace().settings.setup.middleware]))
    changes = {"agent": agent, "model": model, "system_prompt": prompt, "summarize_at": past.summarize_at, "graph": ""}
    return now.model_copy(update=changes | {"middleware": middleware if agent == TAKES_MIDDLEWARE else ()})
