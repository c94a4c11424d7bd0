"""Add to cases: writes a turn as a row of a file that `glassloop eval` runs."""

import shlex
from pathlib import Path

import streamlit as st

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.keys import hide_keys
from glassloop.evaluation.case_files import NO_TOOLS, append_row
from glassloop.log import words
from glassloop.log.turn import Turn
from glassloop.store.titles import title_for
from glassloop.web import session, signin, text


def add_to_cases(conversation: str, turn: Turn | None) -> None:
    """Not on a hosted server, whose visitors must not write its files."""
    if not turn or turn.running or signin.is_hosted():
        return
    section = st.expander("Add to cases", key="add-to-cases", type="compact", on_change="rerun")
    if section.open:
        with section:
            _form(f"case-{session.runner().store.key(conversation)}-{turn.number}", turn)


def _form(key: str, turn: Turn) -> None:
    called = ", ".join(dict.fromkeys(call.name for call in turn.tool_calls.values())) or NO_TOOLS
    with st.form(key, border=False), st.container(gap="xsmall"):
        notice = st.empty()
        alone = " It will run alone, without the turns before it." if turn.number else ""
        alone += " Its files are left out." * bool(turn.start.attachments)
        text.show(text.hint(f"A test case for “{words.shorten(title_for(turn.question), 60)}”.{alone}"), notice)
        expected = st.text_input("The answer must contain", turn.answer if "\n" not in turn.answer else "")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            tools = st.text_input("Tools that it must call", called, help="`none` for no tool. Empty is not checked.")
            name = st.text_input("File", st.session_state.get("cases-file", "cases.csv"))
            if not st.form_submit_button("Add the row", type="primary"):
                return
    row = {"input": turn.question, "expected": expected, "tools": tools}
    try:
        file = _file_named(name.strip())
        added = append_row(file, {column: hide_keys(cell.strip()) for column, cell in row.items()})
    except ExplainedError as problem:
        text.show(text.alert(str(problem)), notice)
        return
    st.session_state["cases-file"] = name
    command = text.code(shlex.join(["glassloop", "eval", str(file)]))
    done = "Added." if added else "The file has that row already."
    text.show(text.alert(f"{done} Run this, with the options that you use here:", "info", command), notice)


def _file_named(name: str) -> Path:
    if not name.lower().endswith((".csv", ".jsonl")) or "\0" in name:
        raise UsageError("A file of cases ends in .csv or .jsonl. Change the name.")
    return (Path.home() / name[2:] if name.startswith("~/") else Path(name)).absolute()
