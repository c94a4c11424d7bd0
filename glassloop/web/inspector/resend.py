"""Edit a recorded request, send it again, and see the two replies side by side. The conversation does not change."""

import json
import threading
import time
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st

from glassloop.config.errors import UsageError
from glassloop.config.json_object import parse_object
from glassloop.config.keys import StreamedText, hide_keys
from glassloop.config.model_spec import is_local, split
from glassloop.hosting import load_hosting
from glassloop.hosting.quota import as_one_turn
from glassloop.log import captions, wire
from glassloop.log.cost import Cost, call_cost, call_costs
from glassloop.log.inspection import Inspection
from glassloop.log.to_json import text_of
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply, Step
from glassloop.web import live, safe_html, session, signin, tool_call_cards
from glassloop.web.drafts import Draft

from .request import NOT_CAPTURED

if TYPE_CHECKING:
    from glassloop.models.resend import RequestToResend, Resend

LONGEST_EDITED = 300_000  # characters; a text field with more freezes the page
DOUBLE_CLICK = 2  # seconds, with room for a busy server
ONLY_MESSAGES = "Only the messages and tools were sent, without the request's other options."


@dataclass
class ResendDraft(Draft):
    attempt: "Resend | None" = None
    sending: AbstractContextManager[bool] = field(default_factory=threading.Lock)  # two clicks can run side by side


def is_offered(turn: Turn, step: Step) -> bool:
    """A visitor may use only the server's own model, and a server for a user's graph has none."""
    has_a_model = not signin.is_hosted() or session.workspace().can(turn.setup).configure
    return has_a_model and not turn.withholds_text and any(not reply.embedding for reply in step.replies)


def resend_form(conversation: str, inspection: Inspection, step: Step) -> None:
    session.wait_until_loaded()
    from glassloop.models.resend import RequestToResend

    turn, replies = inspection.turn, [reply for reply in step.replies if not reply.embedding]
    place = st.selectbox("Model call", range(len(replies)), format_func=lambda n: f"Call {n + 1}") if replies[1:] else 0
    reply = replies[place]
    if not (request := inspection.request(reply.call)):
        safe_html.show(safe_html.hint(NOT_CAPTURED))
        return
    recorded = RequestToResend(request.url, wire.read_request(request.url, request.body))
    spec = _model_of(turn, recorded)
    draft = ResendDraft.of("resend", conversation, turn.number, reply.call)
    original = _one_item_a_line(request.body)

    def send() -> None:
        with draft.sending, draft.explained():
            body = draft.get("body", request.body)
            model = _model_meant(recorded, body, draft["model"].strip() or spec, spec)
            last = draft.attempt
            if not (last and _is_a_double_click(last, body, model)):
                attempt = _prepared(recorded, request.body, body, model, spec)
                if last:
                    last.stop()
                _start(attempt)
                draft.attempt = attempt

    attempt = draft.attempt
    with st.container(key="resend-sent" if attempt else "resend"), draft.form():
        if len(original) <= LONGEST_EDITED:
            label = "Edit the request and send it again. No tool runs, and the chat does not change."
            st.text_area(label, **draft.field("body", original))
        else:
            safe_html.show(safe_html.hint("This request is too long to edit here. It can be sent again as it is."))
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            st.text_input("Send it to", label_visibility="collapsed", **draft.field("model", spec, signin.is_hosted()))
            st.button("Send", type="primary", on_click=send)
            st.button("Reset", on_click=draft.reset)
            live.region("resend-stop", lambda: _stop_button(attempt), width="content")
    draft.show_problem()
    if attempt:
        recorded_reply = _column("Recorded", spec, reply, call_costs(turn, [reply])[0])
        live.region("resent", lambda: f'<div class="gl-two-replies">{recorded_reply}{_new_column(attempt)}</div>')
        live.follow(lambda wake: None if attempt.ended else 0.1)
        live.on_socket("stop-resend", lambda _: attempt.stop())


def _stop_button(attempt: "Resend | None") -> str:
    return safe_html.button("Stop", "stop-resend", kind="gl-button gl-stop") if attempt and not attempt.ended else ""


def _is_a_double_click(last: "Resend", body: str, spec: str) -> bool:
    """A quick model can have answered before the second click is handled."""
    return (last.body, last.spec) == (body, spec) and not last.stopped and time.time() - last.started < DOUBLE_CLICK


def _model_meant(recorded: "RequestToResend", body: str, spec: str, recorded_spec: str) -> str:
    """The model can be changed in the body, or in the field under it."""
    in_body = parse_object(body, "request", "Nothing was sent. Correct it, or reset it.").get("model")
    provider, name = split(spec)
    if in_body in (None, recorded.prompt.model, name):
        return spec
    if signin.is_hosted():
        raise UsageError(f"This server runs only {spec}. Put the request's model back, or reset it.")
    if name != split(recorded_spec)[1] or is_local(spec):
        raise UsageError(f"The request names the model {in_body}, and the field under it {spec}. Change one of them.")
    return f"{provider}:{in_body}"


def _model_of(turn: Turn, recorded: "RequestToResend") -> str:
    if signin.is_hosted():
        return session.current().chosen.model
    can = session.workspace().can(turn.setup)
    return turn.setup.model if can.configure else f"{recorded.provider}:{recorded.prompt.model}"


def _prepared(recorded: "RequestToResend", recorded_body: str, body: str, spec: str, recorded_spec: str) -> "Resend":
    from glassloop.models.connect import check_model
    from glassloop.models.resend import Resend, address_for

    settings, hosted = session.workspace().settings, signin.is_hosted()
    if len(body) > len(_one_item_a_line(recorded_body)) + settings.limits.max_message_chars:
        raise UsageError(f"The edit adds more than {settings.limits.max_message_chars:,} characters. Shorten it.")
    spec = recorded_spec if hosted else spec
    check_model(spec)
    # The recorded server is passed over if the chat has since moved to this model, or if it was the built-in
    # model's, whose port changes at each start.
    elsewhere = hosted or spec == session.current().chosen.model != recorded_spec or is_local(recorded_spec)
    server = "" if elsewhere or split(spec)[0] != recorded.provider else recorded.server
    address = address_for(spec, server, session.controls().server)
    # A visitor's options, such as `n` or a provider's own tools, would be paid for by the server's owner.
    return Resend(recorded, body, spec, address, settings.limits, only_messages=hosted)


def _start(attempt: "Resend") -> None:
    quota = ExitStack()
    quota.enter_context(as_one_turn(session.runner().store, load_hosting(session.workspace().settings).rules))
    attempt.when_over = quota.close
    threading.Thread(target=attempt.run, name="resend", daemon=True).start()


def _new_column(attempt: "Resend") -> str:
    reply = Reply(started=attempt.started, ended=attempt.ended, original=attempt.reply)
    if attempt.stopped:
        more = safe_html.hint("You stopped it.")
    elif attempt.error:
        more = safe_html.alert(attempt.error)
    elif attempt.ended:
        more = safe_html.hint(ONLY_MESSAGES) * attempt.only_messages
    else:
        more = f'<p class="gl-hint gl-busy">{safe_html.escape(attempt.status)}</p>'
    return _column("Sent again", attempt.spec, reply, call_cost(reply, attempt.spec, attempt.address.url), more)


def _column(title: str, spec: str, reply: Reply, cost: Cost, more_html: str = "") -> str:
    message = reply.original or {}
    facts = [spec, captions.duration(reply.ended - reply.started) if reply.ended else ""]
    facts += [tool_call_cards.tokens(*reply.tokens) * any(reply.tokens), str(cost)]
    parts = [f"<h3>{title}</h3>", safe_html.hint(" · ".join(filter(None, facts)))]
    said = text_of(message.get("content", "")) or reply.text
    parts += [safe_html.markdown(hide_keys(said) if reply.ended else StreamedText().add(said))] if said else []
    calls = [f"{call.get('name')}({captions.arguments(call.get('args'))})" for call in message.get("tool_calls", [])]
    parts += [safe_html.hint("Asks for"), safe_html.code(hide_keys("\n".join(calls)))] if calls else []
    return f'<div class="gl-stack">{"".join(parts)}{more_html}</div>'


def _one_item_a_line(body: str) -> str:
    """Each message and each tool on a line of its own. Indented all the way, the tools' schemas bury the messages."""

    def written(value: object) -> str:
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"    {json.dumps(item, ensure_ascii=False)}" for item in value) + "\n  ]"
        return json.dumps(value, ensure_ascii=False)

    with suppress(ValueError, RecursionError, AttributeError):
        fields = json.loads(body).items()
        return "{\n" + ",\n".join(f"  {json.dumps(name)}: {written(value)}" for name, value in fields) + "\n}"
    return body
