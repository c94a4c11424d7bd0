"""Export and import."""

import re

import streamlit as st

from glassloop.config.errors import ExplainedError

from . import session, text


def export_buttons(conversation: str) -> None:
    session.wait_until_loaded()
    from glassloop.replay.export import as_json, export_of, markdown_of

    store = session.runner().store
    found = store.find(conversation)
    name = "-".join(re.findall(r"\w+", found.title.lower() if found else ""))[:48] or "conversation"

    with st.container(horizontal=True):
        st.download_button(
            "Export as JSON",
            lambda: as_json(export_of(store, conversation)),
            f"{name}.json",
            "application/json",
            help="Every step, to import elsewhere or to run with `glassloop replay`.",
            on_click="ignore",
        )
        st.download_button(
            "Export as Markdown",
            lambda: markdown_of(store, conversation),
            f"{name}.md",
            "text/markdown",
            help="To read, or to paste into a bug report. It cannot be imported.",
            on_click="ignore",
        )


def import_form() -> None:
    # An uploader cannot be emptied, only replaced by one with a new key.
    key = f"import-{st.session_state.setdefault('imports', 0)}"
    limit = session.workspace().settings.limits.max_import_mb
    st.file_uploader(
        "A conversation, exported as JSON", "json", key=key, max_upload_size=limit, on_change=_import, args=(key,)
    )
    if problem := st.session_state.get("import-problem"):
        text.show(text.alert(problem))


def _import(key: str) -> None:
    session.wait_until_loaded()
    from glassloop.replay.export import import_into, read_export

    st.session_state["import-problem"] = ""
    if not (file := st.session_state[key]):
        return
    st.session_state["imports"] += 1
    try:
        export = read_export(file.getvalue(), session.workspace().settings.limits)
        session.open_conversation(import_into(session.runner().store, export))
    except ExplainedError as problem:
        st.session_state["import-problem"] = str(problem)
