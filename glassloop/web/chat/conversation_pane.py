"""The left pane: the conversation and its input. The inspector or a source file can take the conversation's place."""

from functools import partial

import streamlit as st

from glassloop.agent.prompt import examples_for
from glassloop.config.agents import AGENTS
from glassloop.log.turn import Turn
from glassloop.web import attachment_previews, chat_view, fork, live, marks, safe_html, session, signin, user_graph
from glassloop.web.evaluations import opened_case
from glassloop.web.inspector import inspector

from . import actions, broken_history_notice, local_model, pause_cards, sample_run, versions, watched
from .chat_log import ChatLog
from .choose_first_model import three_ways
from .model_form import key_prompt
from .scene import Scene
from .turn_findings import findings_of


def show(scene: Scene) -> None:
    view, turn = scene.view, scene.newest
    covered = view.source or bool(view.node) or scene.step is not None
    with st.container(key="back"):
        if covered:
            st.button("Back to the chat", icon=":material/arrow_back:", type="tertiary", on_click=_back, args=(scene,))
    with st.container(key="inspector" if covered else "transcript", gap="xsmall"):
        (_cover if covered else _conversation)(scene)
    with st.container(key="below", gap="xsmall"):
        if not covered:
            opened_case.show(view.conversation)
        live.region("notice", lambda: _notice(scene))
        live.region("returned", lambda: _returned_message(view))
        live.region("files", lambda: _kept_files(view), changes_with=lambda: view.files)
        if scene.watched or watched.is_following():
            watched.bar(scene.watched)
        elif turn and turn.held:
            with st.container(key="card-held", gap="xsmall"):
                pause_cards.held_card(scene, turn)
        elif turn and turn.pause and covered:
            pause_cards.pause_cards(turn.pause.interrupts)
    if not (scene.watched or watched.is_following()):
        with st.container(key="input", horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
            _composer()
            live.region("stop", lambda: _stop_button(scene), width="content")
    marks.note_dialog()
    live.redraw_when(lambda: _widgets_needed(scene))


def _widgets_needed(scene: Scene) -> object:
    """What decides the page's Streamlit widgets. An ordinary turn changes none of it."""
    view, turn, step = scene.view, scene.newest, scene.step
    waits = turn and turn.pause_id and (turn.pause_id, len(turn.held), len(turn.decisions.so_far))
    inspected = step and (step.status, len(step.replies), [call.status for call in step.tool_calls], scene.running)
    looking_at = view.source, view.node, view.step, view.moment, view.recording_since, view.editing
    return waits or None, inspected, looking_at, not scene.watched and _may_leave_calls_open(turn)


def _may_leave_calls_open(turn: Turn | None) -> bool:
    if not (turn and turn.end) or session.workspace().can(turn.setup).repair_history:
        return False
    return not turn.answered or any(not call.message for call in turn.tool_calls.values())


def _notice(scene: Scene) -> str:
    view = scene.view
    if view.busy and not scene.running:
        view.problem, view.busy = "", False
    return safe_html.alert(view.problem) if view.problem else ""


def _returned_message(view: chat_view.View) -> str:
    """For `composer.js`, which puts it in the input once. Streamlit can lose a value that only one run sets."""
    if not view.returned:
        return ""
    return f'<i hidden data-returned="{view.returned.id}">{safe_html.escape(view.returned.text)}</i>'


def _kept_files(view: chat_view.View) -> str:
    if not view.files:
        return ""
    about, remove = (
        safe_html.hint("With your next message:"),
        safe_html.button("<u>Remove</u>", "remove-files", kind="gl-link"),
    )
    return f'<div class="gl-row gl-kept">{about}{attachment_previews.attachments(view.files)}{remove}</div>'


def _stop_button(scene: Scene) -> str:
    if (turn := scene.newest) and turn.running and not scene.view.recording_since:
        return safe_html.button("Stop", "stop", {"chat": scene.view.id, "turn": turn.number}, "gl-button gl-stop")
    return ""


def _back(scene: Scene) -> None:
    scene.view.look_at(scene.view.turn)


def _cover(scene: Scene) -> None:
    view, step = scene.view, scene.step
    if view.source:
        entry = AGENTS[session.current().chosen.agent]
        lines = f"<small>{len(entry.source.splitlines())} lines, as they run</small>"
        safe_html.show(f'<div class="gl-row" data-view="{entry.name}"><h3>agent/{entry.file}</h3>{lines}</div>')
        st.code(entry.source, "python", wrap_lines=True)
    else:
        node, conversation = step.node if step else view.node, "" if view.recording_since else view.conversation
        inspection = scene.inspection if step else None
        source = partial(scene.source_of, node)
        inspector(conversation, inspection, node, step, source, actions.toggle_breakpoint, findings_of(scene))


def _conversation(scene: Scene) -> None:
    view = scene.view
    with st.container(key="origin"):
        if view.recording_since:
            safe_html.show(safe_html.alert(sample_run.label(), "wait"))
        elif view.conversation:
            fork.origin_link(view.conversation)
        elif not watched.is_following():
            watched.announce(view)
    with st.container(key="watched-turns" if scene.watched else "turns"):
        live.region("transcript", ChatLog(scene, watched.WAITING if watched.is_following() else _welcome()).blocks)
    with st.container(key="after", gap="xsmall"):
        _after(scene)


def _welcome() -> str:
    chosen = session.current().chosen
    if not session.workspace().can(chosen).configure:
        about = "Send it something, and watch each node run. Click a node to read it, or to set a breakpoint."
        return f'<div class="gl-stack gl-welcome"><h2>{safe_html.escape(chosen.graph)}</h2><p>{about}</p></div>'
    prompts = AGENTS[chosen.agent].prompts[:1] or examples_for(session.workspace().settings.tool_sources)
    prompts = prompts[:1] if local_model.is_missing() else prompts  # the ways to get a model need the room
    about = "Ask something, and the graph lights up as it runs. Then flip the switch above: it is the same loop."
    buttons = "".join(
        safe_html.button(safe_html.escape(prompt), "ask", {"question": prompt, "turn": 0}) for prompt in prompts
    )
    buttons += local_model.caveat()
    return f'<div class="gl-stack gl-welcome"><h2>Watch an agent think</h2><p>{about}</p>{buttons}</div>'


def _after(scene: Scene) -> None:
    turn = scene.newest
    if scene.view.recording_since:
        st.button("Close the recording", on_click=actions.play_recording, args=(False,))
        return
    if scene.view.moment is not None:
        return
    if scene.watched or watched.is_following():
        watched.pause_notice(turn)
        return
    if scene.view.editing is not None:
        versions.edit_form(scene.view.editing)
    elif turn and turn.pause:
        pause_cards.pause_cards(turn.pause.interrupts)
    elif turn and turn.end and not session.workspace().can(turn.setup).repair_history:
        broken_history_notice.notice(turn)
    if not turn and local_model.is_missing() and not signin.is_hosted():
        three_ways()
        live.redraw_when(lambda: scene.newest is None, True)
    else:
        local_model.download_card(lambda: scene.running)
    if session.workspace().can(session.current().chosen).configure and not signin.is_hosted():
        key_prompt()
    if not turn and local_model.upgrade_offer():
        live.redraw_when(lambda: scene.newest is None, True)  # it belongs to the empty chat only


@st.fragment
def _composer() -> None:
    """A fragment, so that a message which does not go by our socket redraws nothing else either."""
    has_schema = session.workspace().can(session.current().chosen).take_inputs
    if not (has_schema and user_graph.input_form(session.setup(), actions.send)):
        st.chat_input(
            "Ask anything",
            key=actions.COMPOSER,
            accept_file="multiple",
            max_upload_size=session.workspace().settings.limits.max_attachment_mb,
            on_submit=actions.send_typed,
        )
