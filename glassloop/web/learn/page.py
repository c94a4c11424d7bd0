"""Draws the ladder, and the chosen lesson beside it. All of this text is ours, so it may be Markdown."""

from pathlib import Path
from typing import Literal

import streamlit as st

from glassloop.web import browser_bridge, diagram, safe_html, session

from .ladder import LADDER, Lesson, Rung


def show() -> None:
    st.html(Path(__file__).with_name("ladder.css"))
    st.header("Start with one call, and take more control as you need it", anchor=False)
    lessons = {lesson.name: (rung, lesson) for rung in LADDER for lesson in rung.lessons}
    rung, lesson = lessons.get(st.query_params.get("lesson", ""), lessons["create_agent"])
    left, right = st.columns([1, 4], gap="medium")
    with left:
        _ladder(rung)
    with right:
        st.caption(rung.idea)
        with st.container(horizontal=True, gap="xsmall"):
            for other in rung.lessons if len(rung.lessons) > 1 else ():
                st.button(other.title, type=_button_type(other == lesson), on_click=_choose, args=[other])
        _lesson(lesson)
    with st.container(key="lesson-source", gap="xxsmall"):
        st.caption(f"`agent/{lesson.file}`")
        st.code(lesson.source, "python")  # for its copy button
    browser_bridge.mount({})


def _choose(lesson: Lesson) -> None:
    st.query_params["lesson"] = lesson.name  # in the URL, so that a teacher can link to it


def _button_type(chosen: bool) -> Literal["primary", "secondary"]:
    return "primary" if chosen else "secondary"


def _ladder(chosen: Rung) -> None:
    st.caption("Less code")
    with st.container(key="ladder"):
        for rung in LADDER:
            label = f"**{rung.name}** {rung.need}"
            st.button(
                label, type=_button_type(rung == chosen), width="stretch", on_click=_choose, args=[rung.lessons[0]]
            )
    st.caption("More control")


def _lesson(lesson: Lesson) -> None:
    setup = session.setup().model_copy(update={"agent": lesson.agent, "middleware": lesson.middleware, "graph": ""})
    words, picture = st.columns(2, gap="medium")
    with words:
        st.subheader(lesson.title, anchor=False)
        st.markdown(lesson.text)
    with picture:
        shape = session.workspace().engine_for(setup).describe(setup).shape
        diagram.show(shape, f"lesson-{lesson.name}", height=300)
        if st.button("Try it in the chat", type="primary", icon=":material/play_arrow:", width="stretch"):
            session.open_lesson(setup, lesson.prompts[0])
        more = " The chat then offers the next message." if len(lesson.prompts) > 1 else ""
        safe_html.show(safe_html.hint(f"Sends “{lesson.prompts[0]}”{more}"))
