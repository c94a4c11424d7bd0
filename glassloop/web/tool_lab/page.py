"""Draws the Tools page."""

import json
from functools import cache
from pathlib import Path

import streamlit as st
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from glassloop.agent.tools import BUILT_IN, has_side_effects
from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import hide_keys
from glassloop.hosting import load_hosting
from glassloop.log.to_json import jsonable
from glassloop.web import safe_html, session
from glassloop.web.drafts import Draft
from glassloop.web.widgets import literal

from . import failing_tools, tools
from .calls_by_hand import CallsByHand

DOCSTRING = "Made from the signature and the docstring. `Args` describe the arguments only with `parse_docstring=True`."
PYDANTIC = "Made from the Pydantic model in `args_schema`, which also checks each call."
LAB = """
A tool can fail in three ways. A **transient** error is temporary, so retry it. A **permanent** one, such as bad
arguments, is for the model to correct. A **bug** is for you to fix, so it should stop the run.

Each cell is a real run of the tool below in a stock `ToolNode`. Open one to read what came out.
"""
CONCLUSION = """
`handle_tool_errors=True` hides the bug. The `KeyError` goes to the model, which apologises or guesses, and you never
see a traceback. A fixed message hides even its name. Name what to catch, as in `handle_tool_errors=ToolException`.

No setting retries, and `create_agent` has no such option. The chat wraps each call instead: it retries a transient
error, tells the model of a permanent one, and fails the turn on a bug.
"""


def show() -> None:
    st.html(Path(__file__).with_name("lab.css"))
    st.header("Tools", anchor=False)
    reference, lab = st.tabs(["What the model sees", "Error lab"])
    with reference:
        toolbox = session.toolbox()
        for problem in toolbox.problems:
            safe_html.show(safe_html.alert(problem, "wait"))
        if names := list(toolbox.tools):
            name = st.pills(
                "Tool", names, default=names[0], required=True, format_func=literal, label_visibility="collapsed"
            )
            _tool(toolbox.tools[name])
    with lab:
        st.markdown(LAB)
        safe_html.show(_lab_table())
        conclusion, source = st.columns(2, gap="medium")
        conclusion.markdown(CONCLUSION)
        safe_html.show(safe_html.code(tools.source(failing_tools.order_total), "python"), source)


def _tool(tool: BaseTool) -> None:
    written, sent = st.container(key="tool").columns([5, 4], gap="medium")
    with written:
        st.subheader("What you write", anchor=False)
        if BUILT_IN.get(tool.name) is not tool and load_hosting(session.workspace().settings).for_others:
            safe_html.show(safe_html.hint("The source of this server's own tools is not shown to visitors."))
        elif server := (tool.metadata or {}).get("mcp_server"):
            safe_html.show(safe_html.hint(f"This tool comes from the MCP server {server}."))
        elif source := tools.source(tool):
            safe_html.show(safe_html.code(source, "python"))
        else:
            safe_html.show(safe_html.hint("This tool has no Python source here."))
    with sent:
        st.subheader("What the model gets", anchor=False)
        safe_html.show(safe_html.code(hide_keys(_json(convert_to_openai_tool(tool)["function"])), "json"))
        if not isinstance(tool.args_schema, dict):
            st.caption(PYDANTIC if tools.has_pydantic_schema(tool) else DOCSTRING)
    _form(tool)


def _form(tool: BaseTool) -> None:
    form, answer = st.columns([5, 4], gap="medium")
    form.subheader("Call it", anchor=False)
    draft, calls = Draft.of("call", tool.name), st.session_state.setdefault("calls-by-hand", CallsByHand())
    with form, draft.form():
        example = hide_keys(_json(tools.example(tool)))
        st.text_area("Arguments, as JSON", height="content", **draft.field("arguments", example))
        if has_side_effects(tool):
            safe_html.show(safe_html.hint("This tool has side effects, and the call is real."))
        called = st.button("Call", f"call-{tool.name}", type="primary")
    with answer:
        _answer(tool, draft["arguments"], calls, called)


def _answer(tool: BaseTool, arguments: str, calls: CallsByHand, called: bool) -> None:
    times = calls.times_run(tool, arguments)
    again = f"again-{tool.name}-{times}"  # so a second click on this button does nothing
    confirmed = bool(st.session_state.get(again))
    if not (called or confirmed or calls.is_latest(tool, arguments)):
        return
    st.subheader("Its ToolMessage", anchor=False)
    if called and times:
        safe_html.show(
            safe_html.alert("This call already ran, with the result below. Any side effect would be repeated.", "wait")
        )
        st.button("Run it again", again)
    workspace, store = session.workspace(), session.runner().store
    try:
        with st.spinner("Calling"):
            if called or confirmed:
                calls.start(workspace, store, tool, arguments, times_before=times if confirmed else 0)
            result = calls.latest_result()
    except ExplainedError as problem:
        safe_html.show(safe_html.alert(str(problem)))
    except Exception as bug:
        safe_html.show(safe_html.alert(f"The tool has a bug, which would fail the turn in the chat. {summary(bug)}"))
    else:
        fields = {name: jsonable(result)[name] for name in ("content", "status", "name", "tool_call_id")}
        safe_html.show(safe_html.code(_json(fields), "json"))


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, default=str)


@cache
def _lab_table() -> str:
    head = "".join(f'<th scope="col">{fault}</th>' for fault in failing_tools.FAULTS)
    rows = "".join(
        f'<tr><th scope="row"><code>{safe_html.escape(setting)}</code></th>'
        + "".join(f"<td>{_cell(fault, setting)}</td>" for fault in failing_tools.FAULTS)
        + "</tr>"
        for setting in failing_tools.SETTINGS
    )
    corner = "<th><code>handle_tool_errors</code></th>"
    return f'<div class="gl-lab" tabindex="0"><table><thead><tr>{corner}{head}</tr></thead>{rows}</table></div>'


def _cell(fault: str, setting: str) -> str:
    outcome = failing_tools.run(fault, setting)
    if isinstance(outcome, Exception):
        verdict, detail = safe_html.tag("the run ends"), summary(outcome)
    elif fault == failing_tools.BUG:
        verdict, detail = safe_html.tag("the bug is hidden", "error"), outcome.text
    else:
        verdict, detail = safe_html.tag("the model is told", "good"), outcome.text
    opened = " open" * ((fault, setting) == (failing_tools.BUG, "True"))
    return f"<details{opened}><summary>{verdict}</summary><p>{safe_html.escape(detail)}</p></details>"
