"""The form that chooses the model, its server and its key."""

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.config.model_spec import ModelAddress, split
from glassloop.web import session, text


def model_form() -> None:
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
