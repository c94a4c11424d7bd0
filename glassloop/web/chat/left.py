"""The left pane: the conversation and its input. The inspector or a source file can take the conversation's place."""

from collections.abc import Callable

import streamlit as st

from glassloop.agent.prompt import examples_for
from glassloop.config.agents import AGENTS
from glassloop.log.events import TurnPaused
from glassloop.record.commands import Stop
from glassloop.web import fork, session, text, transcript, user_graph
from glassloop.web.inspector import inspector
from glassloop.web.live import Slot
from glassloop.web.widgets import once

from . import actions, cards, local_model
from .scene import Scene


def left_pane(scene: Scene) -> Callable[[], None]:
    """Draws the pane, and gives the function that paints the running turn again."""
    view, turn = scene.view, scene.newest
    covered = view.source or bool(view.node) or scene.step is not None
    with st.container(key="back"):
        if covered:
            st.button("Back to the chat", icon=":material/arrow_back:", type="tertiary", on_click=_back, args=(scene,))
    with st.container(key="inspector" if covered else "transcript", gap="xsmall"):
        paint = _cover(scene) if covered else _conversation(scene)
    with st.container(key="below", gap="xsmall"):
        text.show(text.alert(view.problem) if view.problem else "")
        if turn and turn.held:
            with st.container(key="card", gap="xsmall"):
                cards.held_card(scene, turn)
        elif turn and turn.pause and covered:
            _pause_card(turn.pause)
    _composer(scene)
    return paint


def _back(scene: Scene) -> None:
    scene.view.look_at(scene.view.turn)


def _cover(scene: Scene) -> Callable[[], None]:
    view, step = scene.view, scene.step
    if view.source:
        entry = AGENTS[session.current().chosen.agent]
        lines = f"<small>{len(entry.source.splitlines())} lines, as they run</small>"
        text.show(f'<div class="gl-row" data-view="{entry.name}"><h3>agent/{entry.file}</h3>{lines}</div>')
        st.code(entry.source, "python", wrap_lines=True)
    else:
        node, conversation = step.node if step else view.node, "" if view.recording_since else view.conversation
        inspection = scene.inspection if step else None
        inspector(conversation, inspection, node, step, lambda: scene.source_of(node), actions.toggle_breakpoint)
    return lambda: None


def _conversation(scene: Scene) -> Callable[[], None]:
    view, scrubbing = scene.view, scene.view.moment is not None
    turn = scene.focus if scrubbing else scene.newest
    with st.container(key="origin"):
        if view.recording_since:
            text.show(text.alert("This is a recording of the built-in model. Nothing is running.", "wait"))
        elif view.conversation:
            fork.origin_link(view.conversation)
    text.show(_earlier(scene, turn.number) if turn else _welcome())
    settled = Slot(transcript.settled_part(turn) if turn else "")
    changing = Slot(transcript.changing_part(turn, view.turn == turn.number, not scrubbing) if turn else "")
    with st.container(key="after", gap="xsmall"):
        _after(scene)

    def paint() -> None:
        if turn:
            settled.fill(transcript.settled_part(turn))
            changing.fill(transcript.changing_part(turn, view.turn == turn.number, not scrubbing))

    return paint


def _earlier(scene: Scene, before: int) -> str:
    view, turns = scene.view, [(turn, html) for turn, html in scene.earlier if turn.number < before]
    more = text.button("Show earlier turns", "earlier") if turns and turns[0][0].number else ""
    html = "".join(transcript.whole(turn, chosen=True) if turn.number == view.turn else html for turn, html in turns)
    return f'<div data-view="{text.attribute([view.conversation, before])}">{more}{html}</div>'


def _welcome() -> str:
    chosen = session.current().chosen
    if chosen.graph:
        about = "Send it something, and watch each node run. Click a node to read it, or to set a breakpoint."
        return f'<div class="gl-stack gl-welcome"><h2>{text.escape(chosen.graph)}</h2><p>{about}</p></div>'
    prompts = AGENTS[chosen.agent].prompts[:1] or examples_for(session.workspace().settings.tool_sources)
    about = "Ask something, and the graph lights up as it runs. Then flip the switch above: it is the same loop."
    buttons = "".join(text.button(text.escape(prompt), "ask", prompt) for prompt in prompts)
    buttons += local_model.caveat()
    return f'<div class="gl-stack gl-welcome"><h2>Watch an agent think</h2><p>{about}</p>{buttons}</div>'


def _after(scene: Scene) -> None:
    turn, chosen = scene.newest, session.current().chosen
    if scene.view.recording_since:
        st.button("Close the recording", on_click=actions.play_recording, args=(False,))
        return
    if scene.view.moment is not None:
        return
    if turn and turn.pause:
        _pause_card(turn.pause)
    elif turn and turn.end and turn.setup.graph:
        user_graph.notices(turn)
    elif turn and turn.end and turn.setup.agent == chosen.agent:
        prompts = AGENTS[chosen.agent].prompts  # a recipe's effect may take several turns to show
        if turn.number + 1 < len(prompts) and turn.question == prompts[turn.number]:
            following = prompts[turn.number + 1]
            text.show(text.button(f"Next: {text.escape(following)}", "ask", following))
    local_model.download_card(scene.running)


def _pause_card(pause: TurnPaused) -> None:
    with st.container(key="card", gap="xsmall"):
        cards.pause_card(pause.interrupts)


def _composer(scene: Scene) -> None:
    with st.container(key="input", horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
        if not (session.current().chosen.graph and user_graph.input_form(session.setup(), actions.send)):
            if draft := st.session_state.pop("draft", ""):  # a message that was refused is not lost
                st.session_state[actions.COMPOSER] = draft
            st.chat_input(
                "Ask anything",
                key=actions.COMPOSER,
                on_submit=once(lambda: actions.send(st.session_state[actions.COMPOSER])),
            )
        if scene.running and not scene.view.recording_since:
            st.button("Stop", icon=":material/stop_circle:", size="large", on_click=actions.command, args=(Stop(),))
