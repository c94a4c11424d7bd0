"""Edit a recorded request, send it again, and see the two replies side by side. The conversation does not change."""

import json
import threading
import time
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import streamlit as st

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.keys import StreamedText, hide_keys
from glassloop.config.model_spec import is_local, split
from glassloop.hosting import load_hosting
from glassloop.hosting.quota import as_one_turn
from glassloop.log import wire, words
from glassloop.log.cost import Cost, call_cost, call_costs
from glassloop.log.inspection import Inspection
from glassloop.log.parts import Reply, Step
from glassloop.log.to_json import text_of
from glassloop.log.turn import Turn
from glassloop.web import live, session, signin, steps, text

from .request import NOT_CAPTURED

if TYPE_CHECKING:
    from glassloop.models.resend import RecordedRequest, Resend

LONGEST_EDITED = 300_000  # characters; a text field with more freezes the page
DOUBLE_CLICK = 2  # seconds, with room for a busy server
ONLY_MESSAGES = "Only the messages and tools were sent, without the request's other options."


def is_offered(turn: Turn, step: Step) -> bool:
    """A visitor may use only the server's own model, and a server for a user's graph has none."""
    has_a_model = not signin.is_hosted() or session.workspace().can(turn.setup).configure
    return has_a_model and not turn.withholds_text and any(not reply.embedding for reply in step.replies)


def resend_form(conversation: str, inspection: Inspection, step: Step) -> None:
    session.wait_until_loaded()
    from glassloop.models.resend import RecordedRequest

    turn, replies = inspection.turn, [reply for reply in step.replies if not reply.embedding]
    place = st.selectbox("Model call", range(len(replies)), format_func=lambda n: f"Call {n + 1}") if replies[1:] else 0
    reply = replies[place]
    if not (request := inspection.request(reply.call)):
        text.show(text.hint(NOT_CAPTURED))
        return
    recorded = RecordedRequest(request.url, wire.read_request(request.url, request.body))
    spec = _model_of(turn, recorded)
    key = f"resend-{session.runner().store.key(conversation)}-{turn.number}-{reply.call}"
    # A second click runs the script again beside the first, which ends at its next use of the session's state.
    # So `send` notes its attempt in a dict that it already holds, and under a lock.
    sent: dict[str, Resend] = st.session_state.setdefault("resent", {})
    sending = st.session_state.setdefault("resend-lock", threading.Lock())

    def send() -> None:
        edited = st.session_state.get(f"{key}-body", request.body)
        model = st.session_state.get(f"{key}-model", spec).strip() or spec
        try:
            with sending:
                if key not in sent or not _is_too_soon(sent[key], edited, model):
                    attempt = _start(recorded, request.body, edited, model, spec)
                    sent.clear()
                    sent[key] = attempt
        except ExplainedError as problem:
            st.session_state["resend-problem"] = str(problem)

    attempt, body = sent.get(key), _indented(request.body)
    with st.container(key="resend"), st.form(key, border=False), st.container(gap="xsmall"):
        if len(body) <= LONGEST_EDITED:
            label = "Edit the request and send it again. No tool runs, and the chat does not change."
            st.text_area(label, attempt.body if attempt else body, height=190, key=f"{key}-body")
        else:
            text.show(text.hint("This request is too long to edit here. It can be sent again as it is."))
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            shown, fixed = attempt.spec if attempt else spec, signin.is_hosted()
            st.text_input("Send it to", shown, key=f"{key}-model", disabled=fixed, label_visibility="collapsed")
            st.form_submit_button("Send", type="primary", on_click=send)
            st.form_submit_button("Reset", on_click=st.session_state.update, args=({f"{key}-body": body},))
    if problem := st.session_state.pop("resend-problem", ""):
        text.show(text.alert(problem))
    if attempt:
        original = _column("Recorded", spec, reply, call_costs(turn, [reply])[0])
        live.region("resent", lambda: f'<div class="gl-two-replies">{original}{_new_column(attempt)}</div>')
        live.follow(lambda wake: None if attempt.ended else 0.1)


def _is_too_soon(last: "Resend", body: str, spec: str) -> bool:
    """A quick model can have answered before the second click of a double click is handled."""
    return not last.ended or ((last.body, last.spec) == (body, spec) and time.time() - last.started < DOUBLE_CLICK)


def _model_of(turn: Turn, recorded: "RecordedRequest") -> str:
    if signin.is_hosted():
        return session.current().chosen.model
    can = session.workspace().can(turn.setup)
    return turn.setup.model if can.configure else f"{recorded.provider}:{recorded.prompt.model}"


def _start(recorded: "RecordedRequest", recorded_body: str, body: str, spec: str, recorded_spec: str) -> "Resend":
    from glassloop.models.connect import check_model
    from glassloop.models.resend import Resend, address_for

    settings, hosted = session.workspace().settings, signin.is_hosted()
    if len(body) > len(_indented(recorded_body)) + settings.limits.max_message_chars:
        raise UsageError(f"The edit adds more than {settings.limits.max_message_chars:,} characters. Shorten it.")
    spec = recorded_spec if hosted else spec
    check_model(spec)
    # The recorded server is passed over if the chat has since moved to this model, or if it was the built-in
    # model's, whose port changes at each start.
    elsewhere = hosted or spec == session.current().chosen.model != recorded_spec or is_local(recorded_spec)
    server = "" if elsewhere or split(spec)[0] != recorded.provider else recorded.server
    address = address_for(spec, server, session.controls().server)
    # A visitor's options, such as `n` or a provider's own tools, would be paid for by the server's owner.
    attempt = Resend(recorded, body, spec, address, settings.limits, only_messages=hosted)
    quota = ExitStack()
    quota.enter_context(as_one_turn(session.runner().store, load_hosting(settings).rules))

    def run() -> None:
        with quota:
            attempt.run()

    threading.Thread(target=run, name="resend", daemon=True).start()
    return attempt


def _new_column(attempt: "Resend") -> str:
    reply = Reply(started=attempt.started, ended=attempt.ended, original=attempt.reply)
    if attempt.error:
        more = text.alert(attempt.error)
    elif attempt.ended:
        more = text.hint(ONLY_MESSAGES) * attempt.only_messages
    else:
        more = f'<p class="gl-hint gl-busy">{text.escape(attempt.status)}</p>'
    return _column("Sent again", attempt.spec, reply, call_cost(reply, attempt.spec, attempt.address.url), more)


def _column(title: str, spec: str, reply: Reply, cost: Cost, more_html: str = "") -> str:
    message = reply.original or {}
    facts = [spec, words.duration(reply.ended - reply.started) if reply.ended else ""]
    facts += [steps.tokens(*reply.tokens) * any(reply.tokens), str(cost)]
    parts = [f"<h3>{title}</h3>", text.hint(" · ".join(filter(None, facts)))]
    said = text_of(message.get("content", "")) or reply.text
    parts += [text.markdown(hide_keys(said) if reply.ended else StreamedText().add(said))] if said else []
    calls = [f"{call.get('name')}({words.arguments(call.get('args'))})" for call in message.get("tool_calls", [])]
    parts += [text.hint("Asks for"), text.code(hide_keys("\n".join(calls)))] if calls else []
    return f'<div class="gl-stack">{"".join(parts)}{more_html}</div>'


def _indented(body: str) -> str:
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(body), indent=2, ensure_ascii=False)
    return body
