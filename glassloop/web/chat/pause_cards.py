"""What a turn asks of the user: an approval, an answer, or whether a held step may run.

Each button is drawn with the name of the pause that it answers, so a second click on it does nothing.
"""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.log import approval
from glassloop.log.captions import DECIDED
from glassloop.log.decisions import BREAKPOINT, FORK
from glassloop.log.events import EarlierCall, Interrupt
from glassloop.log.repeats import may_have_run, most_relevant
from glassloop.log.to_json import messages_of, state_of, text_of
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import OVERWRITE, Go, Stop
from glassloop.runtime.check_decisions import json_or_text
from glassloop.runtime.earlier_decisions import fixed_by_approval
from glassloop.user_graphs.check_inputs import object_in
from glassloop.web import chat_view, safe_html, session
from glassloop.web.drafts import Draft
from glassloop.web.tool_call_cards import earlier_calls
from glassloop.web.widgets import literal

from . import actions
from .scene import Scene

Decide = Callable[[Callable[[], Any]], None]  # is given the function that reads the decision from its widgets

MOST_MESSAGES = 6


def pause_cards(interrupts: tuple[Interrupt, ...]) -> None:
    """One for each question, and one for each call that needs approval."""
    turn = session.runner().store.last_turn(chat_view.current().conversation)
    if not (turn and turn.pause):
        return
    for number, interrupt in enumerate(interrupts):
        requests = approval.requests_in(interrupt)
        for place in range(len(requests) or 1):
            key = f"{turn.pause_id}-{interrupt.id}-{place}"
            decide = partial(_decide, turn.pause_id, interrupt.id, place)
            made = turn.decisions.so_far.get((interrupt.id, place))
            with st.container(key=f"card-{number}-{place}", gap="xsmall"):
                if requests:
                    node = interrupt.node if len(interrupts) > 1 else ""
                    _request(key, requests[place], interrupt.earlier, node, made, decide)
                else:
                    _question(key, interrupt, made, decide)


def _decide(pause: str, interrupt: str, place: int, read: Callable[[], Any]) -> None:
    view = chat_view.current()
    with actions.explained():
        model, controls = session.setup().model, session.controls()
        session.runner().decide(view.conversation, pause, interrupt, place, read(), model, controls)
        view.look_at(None)


def _request(
    key: str, request: approval.ApprovalRequest, earlier: Sequence[EarlierCall], node: str, made: Any, decide: Decide
) -> None:
    earlier = most_relevant(earlier, request.name, request.args)
    head = f"<h3>Run <code>{safe_html.escape(request.name)}</code>{' again' if may_have_run(earlier) else ''}?</h3>"
    head += safe_html.hint(f"Asked by {node}") if node else ""
    head += safe_html.tag(DECIDED[made["type"]], "good") if made else ""
    args = made["edited_action"]["args"] if made and made["type"] == "edit" else request.args
    about = safe_html.fold("Details", safe_html.markdown(request.description)) if request.description else ""
    body = safe_html.data(args) + about + earlier_calls(earlier, request.args)
    safe_html.show(f'<div class="gl-stack"><div class="gl-row">{head}</div>{body}</div>')

    editing, responding, rejecting = (_draft(form, key) for form in ("edit", "respond", "reject"))

    def edit() -> Any:
        return approval.edit(request, _json(editing["args"], "The arguments are"))

    with st.container(horizontal=True):
        if "approve" in request.allowed:  # of the arguments on show
            decision = approval.approve() if args == request.args else made
            label = "Run it" if request.only_repeat else "Approve"
            st.button(label, f"approve-{key}", type="primary", on_click=decide, args=(lambda: decision,))
        if "edit" in request.allowed:
            with st.popover("Edit"), editing.form(width=380):
                st.text_area("Arguments, as JSON", height="content", **editing.field("args", _pretty(args)))
                st.button("Run with these", f"edit-{key}", type="primary", on_click=decide, args=(edit,))
        if "respond" in request.allowed:
            with st.popover("Respond"), responding.form(width=380):
                st.text_input("Your response, in place of running the call", **responding.field("response"))
                respond = (lambda: approval.respond(responding["response"]),)
                st.button("Send the response", f"respond-{key}", type="primary", on_click=decide, args=respond)
        if request.only_repeat:
            st.button("Do not run it", f"refuse-{key}", on_click=decide, args=(lambda: approval.reject(""),))
        elif "reject" in request.allowed:
            with st.popover("Reject"), rejecting.form(width=380):
                st.text_input("Reason, for the model", **rejecting.field("reason"))
                reject = (lambda: approval.reject(rejecting["reason"]),)
                st.button("Reject the call", f"reject-{key}", type="primary", on_click=decide, args=reject)


def _draft(*subject: str) -> Draft:
    return Draft.of("card", session.conversation(), *subject)


def _question(key: str, interrupt: Interrupt, made: Any, decide: Decide) -> None:
    asks = interrupt.id not in (BREAKPOINT, FORK)
    who = f"<code>{safe_html.escape(interrupt.node)}</code>" if interrupt.node else "The graph"
    head = f"<h3>{who} {'asks' if asks else 'is paused'}</h3>" + safe_html.tag("answered", "good") * (made is not None)
    value = interrupt.value
    body = safe_html.markdown(value) if isinstance(value, str) else safe_html.data(value)
    safe_html.show(f'<div class="gl-stack"><div class="gl-row">{head}</div>{body}</div>')
    draft = _draft("answer", key)
    with draft.form(horizontal=True, vertical_alignment="bottom", wrap=False):
        label = "Your answer, as JSON or text" if asks else "An update to the state, as JSON (optional)"
        shown = "" if made is None else made if isinstance(made, str) else json.dumps(made, ensure_ascii=False)
        st.text_input(label, **draft.field("answer", shown))
        read = (lambda: json_or_text(draft["answer"]),)
        st.button("Answer" if asks else "Continue", f"answer-{key}", type="primary", on_click=decide, args=read)


def held_card(scene: Scene, turn: Turn) -> None:
    pause, repeats, step = turn.pause_id, turn.decisions.guarded(turn.held), turn.held[0]
    state = state_of(scene.inspection.states_around(step)[0]) if scene.inspection else {}
    calls, can_edit = _calls_to_run(turn, state), session.workspace().can(turn.setup).edit
    fields, channels = (_editable(turn, calls, state), _channels(state)) if can_edit else ({}, {})
    fixed = fixed_by_approval(scene.runner.attempts(scene.view.id, turn))
    calls = {key: call | {"args": fixed.get(key, call["args"])} for key, call in calls.items()}
    fields = {target: field for target, field in fields.items() if target not in fixed}
    has_channels = can_edit and session.workspace().can(turn.setup).take_inputs

    draft = _draft("held", str(turn.number), step.id)  # not by the pause: a refused edit must keep what was typed

    def name_of(target: str, shown: str) -> str:
        return str(hash((target, shown)))

    def changed(shown: dict[str, tuple[str, str]]) -> dict[str, str]:
        typed = {target: draft.get(name_of(target, was), was) for target, (_, was) in shown.items()}
        return {target: now for target, now in typed.items() if now != shown[target][1]}

    def go(to_the_end: bool) -> None:
        with actions.explained():
            edits = {k: _json(now, "The arguments are") if k in calls else now for k, now in changed(fields).items()}
            update = object_in(draft.get("update"), "update")
            for name, now in changed(channels).items():
                update[name] = {OVERWRITE: now if isinstance(state[name], str) else _json(now, f"The new {name} is")}
            actions.command(Go(pause=pause, edits=edits, update=update, to_the_end=to_the_end))

    safe_html.show(_held_heading(turn, [calls[call] for call in repeats if call in calls], bool(repeats)))
    with draft.form():
        if fields or channels or has_channels:
            with (
                st.expander("Edit before it runs", expanded=bool(turn.refusal), type="compact"),
                st.container(height=200 if len(fields | channels) > 1 else "content", border=False, gap="xsmall"),
            ):
                for target, (label, was) in (fields | channels).items():
                    st.text_area(label, height="content", **draft.field(name_of(target, was), was))
                if has_channels:
                    label = "Or an update, as JSON. It is applied as if a node had returned it."
                    st.text_input(label, placeholder='{"channel": "value"}', **draft.field("update"))
        with st.container(horizontal=True):
            label = "Run it" if repeats else "Next step" if session.current().pace.speed == "step" else "Continue"
            st.button(label, key=f"go-{pause}", type="primary", on_click=go, args=(False,))
            if repeats:
                stop = (Stop(turn=turn.number),)
                st.button("Do not run it", key=f"stop-{pause}", on_click=actions.command, args=stop)
            else:
                st.button("Run to the end", key=f"end-{pause}", on_click=go, args=(True,))


def _held_heading(turn: Turn, repeated: list[dict[str, Any]], guarded: bool) -> str:
    nodes = f"<code>{safe_html.escape(', '.join(dict.fromkeys(step.node for step in turn.held)))}</code>"
    html = f"<h3>Paused before {nodes}</h3>"
    if guarded:
        tools = safe_html.escape(", ".join(dict.fromkeys(call["name"] for call in repeated)))
        html = f"<h3>Run {f'<code>{tools}</code>' if tools else nodes} again?</h3>"
        earlier = [call for step in turn.held for call in turn.decisions.earlier.get(step.id, ())]
        for call in repeated:
            html += safe_html.data(call["args"])
            html += earlier_calls(most_relevant(earlier, call["name"], call["args"]), call["args"])
        if not repeated:  # the step makes its own calls, whose arguments are not known yet
            html += earlier_calls(earlier, None)
    return f'<div class="gl-stack">{html}{safe_html.alert(turn.refusal) if turn.refusal else ""}</div>'


def _calls_to_run(turn: Turn, state: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By id. In a retry the calls were made in an earlier turn, and only the state has them."""
    messages = messages_of(state)
    calls = {call["id"]: call for call in (messages[-1].get("tool_calls", []) if messages else [])}
    waiting = (call for call in turn.tool_calls.values() if call.status == "asked" and not call.rejected)
    return calls | {call.id: {"name": call.name, "args": call.args} for call in waiting}


def _editable(turn: Turn, calls: dict[str, dict[str, Any]], state: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """By id, the label and text of the calls that are about to run, or else of the newest messages."""
    if calls:
        return {key: (f"Arguments of {literal(call['name'])}", _pretty(call["args"])) for key, call in calls.items()}
    messages = messages_of(state)
    since = max((place for place, message in enumerate(messages) if message["type"] == "human"), default=0)
    known = {
        message.get("id"): message for message in messages[since:] if message["type"] != "ai" or not turn.withholds_text
    }
    known |= {call.message.get("id"): call.message for call in turn.tool_calls.values() if call.message}
    labels = {"human": "The question", "ai": "The model's reply", "system": "The system message"}
    return {
        str(name): (labels.get(message["type"]) or f"Result of {literal(str(message.get('name')))}", content)
        for name, message in list(known.items())[-MOST_MESSAGES:]
        if name and 0 < len(content := text_of(message["content"])) <= safe_html.LONGEST_SHOWN
    }


def _channels(state: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """By name, the label and text of each channel but the messages, which are edited one by one."""
    shown = {name: value if isinstance(value, str) else _pretty(value) for name, value in state.items()}
    return {
        name: (literal(name) + ("" if isinstance(state[name], str) else ", as JSON"), value)
        for name, value in shown.items()
        if name != "messages" and not name.startswith("_") and len(value) <= safe_html.LONGEST_SHOWN
    }


def _json(typed: str, subject: str) -> Any:
    try:
        return json.loads(typed)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{subject} not valid JSON, so nothing was run. Mend this: {error}.") from error


def _pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
