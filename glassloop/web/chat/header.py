"""The switch between implementations, and the open conversation's menu."""

from functools import partial

import streamlit as st

from glassloop.agent.graphs import IMPLEMENTATIONS
from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, APPROVAL, TAKES_MIDDLEWARE, middleware_for
from glassloop.log import captions
from glassloop.log.cost import cost_of
from glassloop.log.diagram import Diagram
from glassloop.web import export_and_import, live, safe_html, session, tool_call_cards, user_graph
from glassloop.web.chat_settings import ChatSettings, without_approval
from glassloop.web.evaluations.add_case import add_to_cases
from glassloop.web.widgets import bound

from . import actions, local_model, watched
from .scene import Scene

ON_THE_SWITCH = ["scratch", "create_agent"]


def header(scene: Scene) -> None:
    """A watched run has no next turn, so nothing is offered to choose for one."""
    chosen, is_watched = session.current().chosen, scene.watched or watched.is_following()
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_watched:
            project = scene.watched.project if scene.watched else "Watched runs"
            safe_html.show(f"<h3>{safe_html.escape(project)}</h3>")
        else:
            _next_turn(scene, chosen)
        menu = st.popover("This chat", type="tertiary", key="chat-menu", on_change="rerun")
    if menu.open:
        with menu:
            _menu(scene)
    if is_watched or not session.workspace().can(chosen).configure:
        safe_html.show("")
        return
    past = session.current().opened_with
    if past and scene.newest and scene.newest.setup == past and (differences := _differences(past, chosen)):
        _offer_past_settings(past, differences, chosen)
        live.redraw_when(lambda: scene.newest and scene.newest.number)
    else:
        safe_html.show(_caption(chosen))


def _next_turn(scene: Scene, chosen: AgentSetup) -> None:
    can, view = session.workspace().can(chosen), scene.view
    if can.take_inputs:
        user_graph.chooser(chosen)
    if can.configure:
        _switch(chosen.agent)
        st.button(
            "Source",
            icon=":material/code:",
            type="secondary" if view.source else "tertiary",
            on_click=partial(view.look_at, view.turn, source=not view.source),
        )
    st.space("stretch")
    if can.configure:
        model = safe_html.escape(captions.shorten(local_model.title(), 40))
        st.html(f'<div class="gl"><p class="gl-hint gl-model">{model}</p></div>', width="content")
    elif can.replay and scene.newest and not scene.running and user_graph.revision():  # a save has reloaded it
        export_and_import.check_button(view.conversation, "header")


def _switch(agent: str) -> None:
    st.segmented_control(
        "Implementation",
        list(dict.fromkeys([*ON_THE_SWITCH, agent])),
        format_func=lambda name: AGENTS[name].title,
        required=True,
        label_visibility="collapsed",
        **bound("agent", agent, actions.switch, "default"),
    )
    st.menu_button(
        "More",
        [name for name in AGENTS if name not in ON_THE_SWITCH],
        format_func=lambda name: ("" if AGENTS[name] in IMPLEMENTATIONS else "Recipe: ") + AGENTS[name].title,
        key="more",
        type="tertiary",
        on_click=lambda: actions.switch(st.session_state["more"]),
    )


def _caption(chosen: AgentSetup) -> str:
    caption = safe_html.hint(AGENTS[chosen.agent].caption) + _approval_tag(chosen)
    saved = session.preferences()
    persons = chosen.model_copy(update={"middleware": saved.middleware, "system_prompt": saved.system_prompt})
    if own := _differences(chosen, persons):
        caption += safe_html.tag(f"In this chat only: {', '.join(own)}", "wait")
        caption += safe_html.button("<u>Use my settings</u>", "own-settings", kind="gl-link")
    elif without_approval(chosen.middleware) and chosen.agent != TAKES_MIDDLEWARE:
        caption += safe_html.tag(f"Middleware is off: it applies only to {TAKES_MIDDLEWARE}", "wait")
        caption += safe_html.button("<u>Switch to it</u>", "switch", TAKES_MIDDLEWARE, "gl-link")
    elif AGENTS[chosen.agent] in IMPLEMENTATIONS:
        caption += safe_html.button("<u>Is it really the same loop?</u>", "compare", kind="gl-link")
    return f'<div class="gl-row">{caption}</div>'


def _approval_tag(chosen: AgentSetup) -> str:
    return safe_html.tag("Approval is on", "good") if APPROVAL in chosen.middleware else ""


def _differences(one: AgentSetup, other: AgentSetup) -> list[str]:
    """What sets the first apart. Approval is left out, as it is no setting of a chat."""
    its, others = (without_approval(middleware_for(setup.agent, setup.middleware)) for setup in (one, other))
    found = [AGENTS[one.agent].title] if one.agent != other.agent else []
    found += [f"{name} on" for name in its if name not in others]
    found += [f"{name} off" for name in others if name not in its]
    if one.system_prompt != other.system_prompt:
        found.append("another system prompt")
    return found


def _offer_past_settings(past: AgentSetup, differences: list[str], chosen: AgentSetup) -> None:
    """Opening a chat changes no setting, so this says how its next turn will differ from its last."""
    notice = f"This chat last ran with {', '.join(differences)}. Your next message uses your current settings."
    settings = (ChatSettings.of(past.agent, past.middleware, past.system_prompt),)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="past-settings"):
        st.html(f'<div class="gl">{_approval_tag(chosen)} {safe_html.tag(notice, "wait")}</div>', width="content")
        label = "Use the chat's settings"
        st.button(label, type="tertiary", size="small", on_click=session.use_in_this_chat, args=settings)


def _menu(scene: Scene) -> None:
    store = session.runner().store
    if conversation := store.find(scene.view.conversation):
        name = max(store.versions(conversation), key=lambda version: version.updated).title  # as in the list
        st.text_input(
            "Name", **bound(f"title-{store.key(conversation.chat)}", name, partial(store.rename, conversation.id))
        )
        turns = store.turns(conversation.id)
        totals = tool_call_cards.tokens(sum(turn.tokens[0] for turn in turns), sum(turn.tokens[1] for turn in turns))
        facts = [captions.count(len(turns), "turn"), f"tokens: {totals}", str(cost_of(*turns))]
        safe_html.show(safe_html.hint(" · ".join(filter(None, facts))))
        export_and_import.export_buttons(conversation.id)
        export_and_import.test_buttons(conversation.id, turns[-1].setup if turns else scene.chosen_setup)
        add_to_cases(conversation.id, scene.chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        mermaid = Diagram(scene.shape, scene.view.folded).mermaid()
        st.download_button("Diagram as Mermaid", mermaid, "graph.mmd", on_click="ignore")
        save = '<button type="button" class="gl-button" data-diagram="save">Diagram as SVG</button>'
        st.html(f'<div class="gl">{save}</div>', width="content")
    if conversation:
        delete_button(conversation.id)


def delete_button(conversation: str) -> None:
    store = session.runner().store
    versions = len(store.versions(found)) if (found := store.find(conversation)) else 1
    what = f"this chat, with all its {versions} versions" if versions > 1 else "this chat"
    if st.checkbox(f"I want to delete {what}", key=f"sure-{store.key(conversation)}"):
        st.button("Delete for good", icon=":material/delete:", on_click=_delete, args=(conversation,))


def _delete(conversation: str) -> None:
    with actions.explained():
        session.runner().delete(conversation)
        session.open_conversation("")
        st.session_state["chat-menu"] = False
