"""What a turn asks of the user: an approval, an answer, or leave to go on."""

import json
from typing import Any

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.log import approval
from glassloop.log.events import Interrupt
from glassloop.log.to_json import messages_of, state_of, text_of
from glassloop.log.turn import Turn
from glassloop.record.commands import Go
from glassloop.web import session, text
from glassloop.web.widgets import literal, once

from . import actions
from . import view as views
from .scene import Scene


def pause_card(interrupts: tuple[Interrupt, ...]) -> None:
    for interrupt in interrupts:
        requests = approval.requests_in(interrupt)
        for place, request in enumerate(requests):
            _request(interrupts, (interrupt.id, place), request)
        if not requests:
            _question(interrupts, interrupt)


def _request(interrupts: tuple[Interrupt, ...], which: tuple[str, int], request: approval.ApprovalRequest) -> None:
    key, made = f"{which[0]}-{which[1]}", views.current().decisions.get(which)
    head = f"<h3>Run <code>{text.escape(request.name)}</code>?</h3>" + (text.tag(made["type"], "good") if made else "")
    text.show(f'<div class="gl-stack"><div class="gl-row">{head}</div>{text.data(request.args)}</div>')

    def edit() -> None:
        with actions.explained():
            _decide(interrupts, which, approval.edit(request, _arguments(st.session_state[f"args-{key}"])))

    def reject() -> None:
        _decide(interrupts, which, approval.reject(st.session_state[f"reason-{key}"]))

    with st.container(horizontal=True):
        if "approve" in request.allowed:
            decision = (interrupts, which, approval.approve())
            st.button("Approve", f"approve-{key}", type="primary", on_click=once(_decide), args=decision)
        if "edit" in request.allowed:
            with st.popover("Edit"), st.form(f"edit-{key}", border=False, width=380):
                st.text_area("Arguments, as JSON", _pretty(request.args), key=f"args-{key}", height="content")
                st.form_submit_button("Run with these", type="primary", on_click=edit)
        if "reject" in request.allowed:
            with st.popover("Reject"), st.form(f"reject-{key}", border=False, width=380):
                st.text_input("Reason, for the model", key=f"reason-{key}")
                st.form_submit_button("Reject the call", type="primary", on_click=reject)


def _question(interrupts: tuple[Interrupt, ...], interrupt: Interrupt) -> None:
    key, which = f"answer-{interrupt.id}", (interrupt.id, 0)
    done = text.tag("answered", "good") * (which in views.current().decisions)
    text.show(f'<div class="gl-stack"><h3>The graph asks {done}</h3>{text.data(interrupt.value)}</div>')
    with st.form(f"form-{key}", border=False, clear_on_submit=True):
        st.text_input("Your answer, as JSON or text", key=key)
        st.form_submit_button(
            "Answer", type="primary", on_click=lambda: _decide(interrupts, which, _json_or_text(st.session_state[key]))
        )


def _decide(interrupts: tuple[Interrupt, ...], which: tuple[str, int], decision: Any) -> None:
    """The turn goes on once every request has its decision."""
    made = views.current().decisions
    made[which] = decision
    counts = {interrupt.id: len(approval.requests_in(interrupt)) for interrupt in interrupts}
    if all((name, place) in made for name, count in counts.items() for place in range(count or 1)):
        actions.answer(
            {
                name: {"decisions": [made[name, place] for place in range(count)]} if count else made[name, 0]
                for name, count in counts.items()
            }
        )


def held_card(scene: Scene, turn: Turn) -> None:
    nodes = ", ".join(dict.fromkeys(step.node for step in turn.held))
    refusal = text.alert(turn.refusal) if turn.refusal else ""
    text.show(f'<div class="gl-stack"><h3>Paused before <code>{text.escape(nodes)}</code></h3>{refusal}</div>')
    fields = _editable(scene, turn)
    keys = {target: f"edit-{turn.held[0].id}-{place}" for place, target in enumerate(fields)}

    def go(to_the_end: bool) -> None:
        typed = {target: st.session_state.get(keys[target], was) for target, (_, was) in fields.items()}
        changed = {target: now for target, now in typed.items() if now != fields[target][1]}
        with actions.explained():
            edits = {target: _arguments(now) if target in turn.tool_calls else now for target, now in changed.items()}
            actions.command(Go(edits=edits, to_the_end=to_the_end))

    with st.form("held", border=False):
        with st.expander("Edit before it runs", expanded=bool(turn.refusal), type="compact"):
            for target, (label, was) in fields.items():
                st.text_area(label, was, key=keys[target], height="content")
        with st.container(horizontal=True):
            label = "Next step" if session.current().pace.speed == "step" else "Continue"
            st.form_submit_button(label, type="primary", on_click=go, args=(False,))
            st.form_submit_button("Run to the end", on_click=go, args=(True,))


def _editable(scene: Scene, turn: Turn) -> dict[str, tuple[str, str]]:
    """By id, the label and text of the calls that are about to run, or else of the newest messages."""
    if calls := [call for call in turn.tool_calls.values() if call.status == "asked"]:
        return {call.id: (f"Arguments of {literal(call.name)}", _pretty(call.args)) for call in calls}
    messages = messages_of(state_of(scene.inspection.state())) if scene.inspection else []
    since = max((place for place, message in enumerate(messages) if message["type"] == "human"), default=0)
    known = {
        message.get("id"): message for message in messages[since:] if message["type"] != "ai" or not turn.withholds_text
    }
    known |= {call.message.get("id"): call.message for call in turn.tool_calls.values() if call.message}
    labels = {"human": "The question", "ai": "The model's reply", "system": "The system message"}
    return {
        str(name): (labels.get(message["type"]) or f"Result of {literal(str(message.get('name')))}", content)
        for name, message in list(known.items())[-6:]
        if name and 0 < len(content := text_of(message["content"])) <= text.LONGEST_SHOWN
    }


def _json_or_text(typed: str) -> Any:
    try:
        return json.loads(typed)
    except (ValueError, RecursionError):
        return typed


def _arguments(typed: str) -> Any:
    try:
        return json.loads(typed)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The arguments are not valid JSON, so nothing was run. Mend this: {error}.") from error


def _pretty(args: Any) -> str:
    return json.dumps(args, indent=2, ensure_ascii=False)
