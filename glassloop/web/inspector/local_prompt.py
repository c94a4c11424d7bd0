"""A request as a local model really reads it: one text, made by its chat template."""

from typing import Any

import streamlit as st

from glassloop.models import local
from glassloop.web import safe_html
from glassloop.web.chosen_local_model import chosen_local_model

LESSON = (
    "The model never sees JSON messages or tools. Its chat template turns the request into this one text, and the "
    "model continues it. A tool call is only text in a set format, which the server parses."
)


def show(request: dict[str, Any]) -> None:
    # A recording can come from anyone, so it never chooses which file is loaded.
    known = [chosen_local_model(), *(choice.model for choice in local.CHOICES)]
    model = next((model for model in known if model and model.ready and model.title == request.get("model")), None)
    if not model:
        safe_html.show(
            safe_html.hint(f"The prompt is made by {request.get('model')}. Download and choose it to see this.")
        )
        return
    try:
        with st.spinner("Loading the model"):
            prompt = local.prompt_for(model, request)
    except local.LocalModelError as error:
        safe_html.show(safe_html.alert(str(error)))
    else:
        safe_html.show(f'<div class="gl-stack">{safe_html.hint(LESSON)}{safe_html.code(prompt)}</div>')
