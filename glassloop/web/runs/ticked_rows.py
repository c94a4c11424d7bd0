"""What can be done with the rows that are ticked: make their conversations cases or tests."""

from typing import Any

import streamlit as st

from glassloop.config.errors import ExplainedError
from glassloop.log import captions
from glassloop.replay.export import export_of
from glassloop.replay.saved_test import save_test
from glassloop.web import safe_html, session, signin
from glassloop.web.drafts import Draft
from glassloop.web.evaluations.add_case import add_many_to_cases, path_of

CHOSEN = "chosen-runs"
ABOUT_TESTS = "Each becomes a recording that pytest replays offline. It holds every prompt and result: read it first."


def conversations() -> list[str]:
    return list(st.session_state.get(CHOSEN, ()))


def choose(clicked: dict[str, Any]) -> None:
    named = [str(each) for each in clicked["chats"]]
    others = [each for each in conversations() if each not in named]
    st.session_state[CHOSEN] = [*others, *named] if clicked["on"] else others


def bar() -> None:
    if not (chosen := conversations()):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="chosen"):
        safe_html.show(f"<b>{captions.count(len(chosen), 'conversation')} chosen</b>")
        if signin.is_hosted():
            safe_html.show(safe_html.hint("Cases and tests are files, which a shared server does not write."))
        else:
            with st.popover("Add to cases"), st.container(width=440):
                add_many_to_cases(chosen, "runs-to-cases")
            with st.popover("Save as tests"), st.container(width=440):
                _tests_form(chosen)
        st.button("Choose none", type="tertiary", on_click=st.session_state.pop, args=(CHOSEN, None))


def _tests_form(chosen: list[str]) -> None:
    draft = Draft.of("runs-to-tests")
    with draft.form():
        safe_html.show(safe_html.hint(ABOUT_TESTS))
        st.text_input("Folder", **draft.field("folder", "tests/recorded"))
        if not st.button("Save the tests", type="primary"):
            return
    folder, problems = path_of(draft["folder"].strip()), []
    for conversation in chosen:
        try:
            save_test(export_of(session.runner().store, conversation), session.workspace().settings, folder)
        except ExplainedError as problem:
            problems.append(str(problem))
    if saved := len(chosen) - len(problems):
        safe_html.show(
            safe_html.alert(f"Saved {captions.count(saved, 'test')} in {folder}. Run pytest to check them.", "info")
        )
    for reason in dict.fromkeys(problems):
        safe_html.show(safe_html.alert(f"{problems.count(reason):,} could not be saved. {reason}"))
