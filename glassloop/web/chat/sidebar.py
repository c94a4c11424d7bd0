"""The list of conversations, and the settings. A section is drawn only while it is open."""

from functools import partial

import streamlit as st

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agents import TAKES_MIDDLEWARE
from glassloop.config.errors import ExplainedError
from glassloop.config.model_spec import ModelAddress, split
from glassloop.web import session, share, signin, text
from glassloop.web.widgets import bound, literal

from . import actions

LISTED = 30


def sidebar(conversation: str) -> None:
    st.button("New chat", icon=":material/add:", width="stretch", on_click=session.open_conversation, args=("",))
    limit = st.session_state.get("listed", LISTED)
    chats = session.runner().store.newest(limit + 1)
    rows = [text.button(text.escape(c.title), "open", c.id, "gl-chat", c.id == conversation) for c in chats[:limit]]
    rows += [text.button("Show older chats", "older", kind="gl-link")] if chats[limit:] else []
    text.show(f'<nav class="gl-chats" aria-label="Conversations">{"".join(rows)}</nav>' if rows else "")

    sections = {"Model": _model, "Tools": _tools, "Middleware": _middleware}
    sections = {} if session.current().chosen.graph else sections
    for title, draw in (sections | {"Import": share.import_form}).items():
        section = st.expander(title, key=f"section-{title}", type="compact", on_change="rerun")
        if section.open:
            with section:
                draw()
    signin.account()


def list_older(_: object) -> None:
    st.session_state["listed"] = st.session_state.get("listed", LISTED) + LISTED


def _model() -> None:
    if signin.is_hosted():
        text.show(text.hint(f"This server runs {session.current().connection.model}."))
    else:
        _connection_form()
    prompt = bound("prompt", session.current().chosen.system_prompt, lambda typed: session.choose(system_prompt=typed))
    st.text_area("System prompt", height=130, max_chars=session.workspace().settings.limits.max_message_chars, **prompt)


def _connection_form() -> None:
    connection = session.current().connection
    typed = connection.typed or ModelAddress()
    with st.form("connection", border=False, clear_on_submit=True):
        about = "`local`, or `provider:name`. Ollama, vLLM, LM Studio and OpenRouter are `openai:name` with a base URL."
        st.text_input("Model", connection.model, key="typed-model", help=about)
        st.text_input("Base URL", typed.url, key="typed-url", placeholder="http://localhost:11434/v1")
        held = "Held in memory" if typed.key else "Kept in memory only"
        st.text_input("Key", key="typed-key", type="password", placeholder=held, autocomplete="off")
        st.form_submit_button("Use this model", width="stretch", on_click=_connect)
    if problem := st.session_state.pop("connection-problem", ""):
        text.show(text.alert(problem))


def _connect() -> None:
    connection = session.current().connection
    model, url, key = (st.session_state[f"typed-{name}"].strip() for name in ("model", "url", "key"))
    try:
        provider, _ = split(model)
        session.workspace().check(session.setup().model_copy(update={"model": model}))
        # A key stays with the server that it was typed for. One from the environment never goes to a typed URL.
        if not key and connection.typed and (connection.typed.url, connection.typed.provider) == (url, provider):
            key = connection.typed.key
        from_settings = session.workspace().settings.server.url if provider == "openai" else ""
        connection.typed = ModelAddress(url or from_settings, key, provider) if url or key else None
        connection.model = model
    except ExplainedError as problem:
        st.session_state["connection-problem"] = str(problem)


def _tools() -> None:
    off = session.current().connection.tools_off
    for name in session.toolbox().tools:
        st.checkbox(literal(name), **bound(f"tool-{name}", name not in off, partial(_use_tool, name)))


def _use_tool(name: str, on: bool) -> None:
    connection = session.current().connection
    connection.tools_off = connection.tools_off - {name} if on else connection.tools_off | {name}


def _middleware() -> None:
    chosen = session.current().chosen

    def toggle(_: bool) -> None:
        session.choose(middleware=tuple(name for name in MIDDLEWARE if st.session_state[f"middleware-{name}"]))

    if chosen.agent != TAKES_MIDDLEWARE:
        text.show(text.hint(f"Middleware applies only to {TAKES_MIDDLEWARE}."))
        st.button(f"Switch to {TAKES_MIDDLEWARE}", on_click=actions.switch, args=(TAKES_MIDDLEWARE,), size="small")
    for name, choice in MIDDLEWARE.items():
        st.toggle(name, help=choice.summary, **bound(f"middleware-{name}", name in chosen.middleware, toggle))
    if "approval" in chosen.middleware:
        from glassloop.agent.tools import has_side_effects

        tools = session.toolbox().tools
        names = chosen.needs_approval
        names = tuple(name for name, tool in tools.items() if has_side_effects(tool)) if names is None else names
        picked = bound(
            "approve", [n for n in names if n in tools], lambda now: session.choose(needs_approval=tuple(now))
        )
        st.multiselect("Tools that need approval", list(tools), **picked)
    if "summarization" in chosen.middleware:
        threshold = bound("summarize-at", chosen.summarize_at, lambda tokens: session.choose(summarize_at=tokens))
        st.number_input("Summarize from, in tokens", min_value=1, step=100, **threshold)
