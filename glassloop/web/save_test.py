"""The dialog that saves a chat as a test: choose the tools that run, see how it will go in CI, and download it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st

from glassloop.config.errors import ExplainedError

from . import safe_html, session
from .drafts import Draft
from .widgets import literal

if TYPE_CHECKING:  # the replay's modules are slow to import, and the first screen needs none of them
    from glassloop.replay.saved_test import SavedTest
    from glassloop.replay.saved_test.bare_check import BareResult
    from glassloop.replay.saved_test.seen_tools import SeenTool

OPEN_FOR = "save-as-test"  # in the session: the conversation, while the dialog is open
ABOUT = "The test runs your nodes. Replies from models and services come from this chat, so it needs no key."
ABOUT_TOOLS = "A tool that you leave out gives its recorded result, so a bug in it goes unnoticed."
UNPACK = "Unpack it into your tests, and run pytest. The recording holds every prompt and result: read it first."


@dataclass
class NewTest(Draft):
    """Its fields are the tools, by name: whether each is to run."""

    variables: list[str] = field(default_factory=list)  # those whose values the test holds
    checked: "tuple[SavedTest, BareResult] | None" = None
    wants_check: bool = False

    def choose(self, tools: list[str]) -> None:
        for name in tools:
            self[name] = True


def open_dialog(conversation: str) -> None:
    NewTest.of("test", conversation).checked = None  # the code may have changed since
    st.session_state.update({OPEN_FOR: conversation, "chat-menu": False})


def dialog_if_open() -> None:
    if OPEN_FOR in st.session_state:
        _dialog(st.session_state[OPEN_FOR])


def _close() -> None:
    st.session_state.pop(OPEN_FOR, None)


@st.dialog("Save as test", width="medium", on_dismiss=_close)
def _dialog(conversation: str) -> None:
    try:
        _form(conversation, NewTest.of("test", conversation))
    except ExplainedError as problem:
        safe_html.show(safe_html.alert(str(problem)))


def _form(conversation: str, draft: NewTest) -> None:
    from glassloop.replay.export import export_of
    from glassloop.replay.saved_test import saved_test_of
    from glassloop.replay.saved_test.bare_check import check_as_in_ci
    from glassloop.replay.saved_test.seen_tools import seen_tools

    export, settings = export_of(session.runner().store, conversation), session.workspace().settings
    if export.turns[-1].running:
        raise ExplainedError("This chat is still running. Save it when its turn has ended.")
    safe_html.show(f"<p>{ABOUT}</p>")
    test = saved_test_of(export, settings, _chosen_tools(draft, seen_tools(export.turns)), draft.variables)
    place = st.empty()
    if draft.wants_check:
        draft.wants_check = False
        with place, st.spinner("Replaying it as CI would, with no .env and no keys…"):
            draft.checked = test, check_as_in_ci(test, settings)
    with place.container():
        if draft.checked and draft.checked[0] == test:
            _result(draft, *draft.checked)
        else:
            st.button("Run the test", type="primary", icon=":material/play_arrow:", on_click=_check, args=(draft,))


def _chosen_tools(draft: NewTest, tools: "list[SeenTool]") -> list[str]:
    from glassloop.replay.saved_test.seen_tools import CANNOT_SEE

    if not tools:
        return []
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            safe_html.show("<b>Which tools should run their own code?</b>")
            if suggested := [tool.name for tool in tools if tool.suggested]:
                st.button("Choose the suggested", icon=":material/done_all:", on_click=draft.choose, args=(suggested,))
        chosen = [tool.name for tool in tools if st.checkbox(_label(tool), **draft.field(tool.name, False))]
        safe_html.show(safe_html.hint(f"{ABOUT_TOOLS} {CANNOT_SEE}"))
    return chosen


def _label(tool: "SeenTool") -> str:
    badge = ":green-badge[suggested]" if tool.suggested else ""
    return f"{literal(tool.name)} {tool.description} {badge}".strip()


def _result(draft: NewTest, test: "SavedTest", result: "BareResult") -> None:
    from glassloop.replay.saved_test.variables import variables_for

    safe_html.show(safe_html.alert(result.summary, "info" if result.passed else "error", safe_html.code(result.report)))
    if result.needs:
        known = variables_for(session.workspace().settings)
        values = safe_html.code("\n".join(f"{name}={known.get(name, '')}" for name in result.needs))
        safe_html.show(
            safe_html.hint("Set these in CI, or let the test hold them. A key is replaced by a made-up one.") + values
        )
    with st.container(horizontal=True):
        if result.needs:
            st.button("Put them in the test", type="primary", on_click=_check, args=(draft, *result.needs))
        elif not result.passed:
            st.button("Run it again", icon=":material/play_arrow:", on_click=_check, args=(draft,))
        st.download_button(
            "Download" if result.passed else "Download anyway",
            test.zipped(),
            "glassloop-test.zip",
            "application/zip",
            type="primary" if result.passed else "secondary",
            icon=":material/download:",
            on_click="ignore",
        )
    safe_html.show(safe_html.hint(UNPACK))


def _check(draft: NewTest, *variables: str) -> None:
    draft.variables += variables
    draft.wants_check = True
