"""Add to cases: writes turns as rows of a file that `glassloop eval` runs."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.evaluation.case_files import append_rows
from glassloop.evaluation.case_files.columns import CHECK, NO_TOOLS
from glassloop.evaluation.cases_from_chat import Cells, rows_for
from glassloop.log import captions
from glassloop.log.turn import Turn
from glassloop.store.titles import title_for
from glassloop.web import safe_html, session, signin
from glassloop.web.drafts import Draft

from .command import eval_command

CONTAIN, ANYTHING = "contain", "be anything"
# What the answer must do, and the type of check for it.
CHECKS = {
    CONTAIN: "",
    "not contain": "not-contains",
    "equal": "equals",
    "match a regex": "regex",
    "meet a rubric": "llm-rubric",
    ANYTHING: "",
}
LAST_FILE = "cases-file"


def add_to_cases(conversation: str, turn: Turn | None) -> None:
    """One turn of the open chat. Not on a hosted server, whose visitors must not write its files."""
    if not turn or turn.running or signin.is_hosted():
        return
    section = st.expander("Add to cases", key="add-to-cases", type="compact", on_change="rerun")
    if section.open:
        with section:
            _form_for_a_turn(conversation, turn)


def add_many_to_cases(conversations: Sequence[str], key: str) -> None:
    """A form that adds each of these conversations whole, with one check for the last answer of them all."""
    if not conversations or signin.is_hosted():
        return
    store, draft = session.runner().store, Draft.of("cases", key)
    with draft.form():
        notice = st.empty()
        safe_html.show(safe_html.hint(f"{captions.count(len(conversations), 'conversation')} as test cases."), notice)
        _check_fields(draft, "")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            is_sent = _file_and_button(draft, "Add the rows")
    if is_sent:
        _add(draft, {each: store.turns(each) for each in conversations}, notice)


def _form_for_a_turn(conversation: str, turn: Turn) -> None:
    draft = Draft.of("case", conversation, turn.number)
    called = ", ".join(dict.fromkeys(call.name for call in turn.tool_calls.values())) or NO_TOOLS
    with draft.form():
        notice = st.empty()
        about = f"A test case for “{captions.shorten(title_for(turn.question), 60)}”."
        safe_html.show(safe_html.hint(f"{about} Its files are left out." if turn.start.attachments else about), notice)
        _check_fields(draft, turn.answer if "\n" not in turn.answer else "")
        if turn.number:
            st.checkbox("With the turns before it, as one chat", **draft.field("earlier", True))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            about = "`none` for no tool. Empty is not checked."
            st.text_input("Tools that it must call", help=about, **draft.field("tools", called))
            is_sent = _file_and_button(draft, "Add the row")
    if is_sent:
        first = 0 if draft.get("earlier") else turn.number
        _add(draft, {conversation: session.runner().store.turns(conversation, first, turn.number)}, notice)


def _check_fields(draft: Draft, suggested: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("The answer must", width=150, **draft.choice("kind", list(CHECKS), CONTAIN))
        unused = draft["kind"] == ANYTHING
        st.text_input("Text", placeholder="What to check", **draft.field("value", suggested, disabled=unused))


def _file_and_button(draft: Draft, label: str) -> bool:
    st.text_input("File", **draft.field("file", st.session_state.get(LAST_FILE, "cases.csv")))
    return st.button(label, type="primary", key=f"add-{draft.key}")


def _add(draft: Draft, chats: dict[str, list[Turn]], notice: DeltaGenerator) -> None:
    rows: list[Cells] = []
    try:
        file = _file_named(draft["file"].strip())
        checks = _cells_for(draft["kind"], draft["value"].strip()) | {"tools": draft.get("tools")}
        for conversation, turns in chats.items():
            if turns:
                thread = f"chat {session.runner().store.key(conversation)[:6]} to turn {turns[-1].number + 1}"
                rows += rows_for(turns, thread, checks, _usual_context())
        added = append_rows(file, rows)
    except ExplainedError as problem:
        safe_html.show(safe_html.alert(str(problem)), notice)
        return
    st.session_state[LAST_FILE] = draft["file"]
    done = {0: "The file has that row already.", 1: "Added."}.get(added, f"Added {added:,} rows.")
    setup = session.setup().model_copy(update={"context": _usual_context()})
    command = eval_command(file, setup, session.workspace().settings)
    with notice.container(gap="xsmall"):
        safe_html.show(safe_html.alert(f"{done} To run the file:", "info", safe_html.code(command)))
        st.page_link("pages/evaluations.py", label="Or run it here", query_params={"new": str(file)})


def _usual_context() -> str:
    return session.workspace().default_setup().context


def _cells_for(kind: str, value: str) -> Cells:
    if kind == ANYTHING:
        return {}
    if not value:
        raise UsageError(
            f"Say what the answer must {kind}, or any answer would pass. If any will do, choose “{ANYTHING}”."
        )
    if kind == CONTAIN:
        return {"expected": value}
    session.wait_until_loaded()
    from glassloop.evaluation.promptfoo_checks import read_assertion  # late, as it imports LangChain

    read_assertion(cell := f"{CHECKS[kind]}: {value}", {})
    return {CHECK: cell}


def _file_named(name: str) -> Path:
    if not name.lower().endswith((".csv", ".jsonl")) or "\0" in name:
        raise UsageError("Rows are added to a file that ends in .csv or .jsonl. Change the name.")
    return path_of(name)


def path_of(name: str) -> Path:
    return (Path.home() / name[2:] if name.startswith("~/") else Path(name)).absolute()
