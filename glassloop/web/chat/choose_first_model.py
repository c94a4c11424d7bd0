"""The first screen of someone who has no model yet: the three ways to get one, side by side."""

from pathlib import Path

import streamlit as st

from glassloop.models.provider_presets import LM_STUDIO, OLLAMA, OPENAI, Service
from glassloop.web import safe_html, session

from . import actions, local_model
from .model_form import model_form, open_service

PLACE = "first"
OPENED_WITH = "model-before-dialog"


def three_ways() -> None:
    st.html(Path(__file__).with_suffix(".css"))
    with st.container(key="ways", gap="xsmall"):
        safe_html.show(safe_html.hint("First, choose where the model runs:"))
        built_in, nearby, with_key = st.columns(3, gap="xsmall", border=True)
    with built_in:
        _heading("Built in", "It is small, and can be wrong.")
        local_model.download_offer()
    with nearby:
        _heading("Ollama or LM Studio", "Use a model that you already run there.")
        for service in (OLLAMA, LM_STUDIO):
            st.button(f"Use {service.title}", width="stretch", on_click=_open, args=(service,))
    with with_key:
        _heading("Your own key", "The strongest models: OpenAI, Anthropic, Gemini or OpenRouter.")
        st.button("Paste a key", icon=":material/key:", width="stretch", on_click=_open, args=(OPENAI,))
    label = "Play a recorded run"
    st.button(label, icon=":material/play_arrow:", type="tertiary", on_click=actions.play_recording, args=(True,))
    if OPENED_WITH in st.session_state:
        _dialog()


def _heading(title: str, about: str) -> None:
    safe_html.show(f"<h3>{title}</h3>{safe_html.hint(about)}")


def _open(service: Service) -> None:
    open_service(PLACE, service)
    st.session_state[OPENED_WITH] = session.model_choice().spec


def _close() -> None:
    st.session_state.pop(OPENED_WITH, None)


@st.dialog("Choose a model", on_dismiss=_close)
def _dialog() -> None:
    if st.session_state.get(OPENED_WITH) != session.model_choice().spec:
        _close()
        st.rerun()
    model_form(PLACE)
