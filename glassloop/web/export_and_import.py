"""Export, import, and a conversation as a test."""

import re
from typing import Literal

import streamlit as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import ExplainedError

from . import safe_html, save_test, session, signin

CHECK_WANTED = "check-wanted"  # set by a click, so that opening an address runs nothing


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


def test_buttons(conversation: str, setup: AgentSetup) -> None:
    workspace = session.workspace()
    if not workspace.can(setup).replay or signin.is_hosted():  # the test names files of the machine that serves
        return
    with st.container(horizontal=True):
        about = "A pytest test that replays this chat, with no key and no network."
        st.button(
            "Save as test", help=about, icon=":material/science:", on_click=save_test.open_dialog, args=(conversation,)
        )
        if workspace.can(setup).take_inputs and session.has_graphs():
            check_button(conversation, "menu")


def check_button(conversation: str, place: str) -> None:
    about = "Runs your code as it is now on this chat's recording, and shows the first difference. No tool runs."
    kind: Literal["secondary", "tertiary"] = "secondary" if place == "menu" else "tertiary"
    if st.button("Check this chat", f"check-{place}", about, type=kind, icon=":material/rule:"):
        st.session_state[CHECK_WANTED] = True
        st.switch_page("pages/compare.py", query_params={"chat": conversation})


def import_form() -> None:
    # An uploader cannot be emptied, only replaced by one with a new key.
    key = f"import-{st.session_state.setdefault('imports', 0)}"
    limit = session.workspace().settings.limits.max_import_mb
    st.file_uploader(
        "A conversation, exported as JSON", "json", key=key, max_upload_size=limit, on_change=_import, args=(key,)
    )
    if problem := st.session_state.get("import-problem"):
        safe_html.show(safe_html.alert(problem))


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
