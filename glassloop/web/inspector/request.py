"""The request that a step sent to the model: readable, raw, and as a command."""

import json
from typing import Any

import streamlit as st

from glassloop.config.model_spec import is_local
from glassloop.log import captions, wire
from glassloop.log.events import ReplyReceived
from glassloop.log.find_attachments import file_in
from glassloop.log.inspection import Inspection, ModelRequest
from glassloop.log.outside_calls import Embedding
from glassloop.log.turn_parts import Reply, Step
from glassloop.runtime.check_decisions import json_or_text
from glassloop.web import attachment_previews, messages, safe_html, session

from . import local_prompt

MOST_SHOWN = 30
NOT_CAPTURED = "No request was captured. An Agent Server does not reveal its own: run the graph from its source."


def requests_of(inspection: Inspection, step: Step) -> None:
    calls = [reply.call for reply in step.replies]
    call = (
        st.selectbox("Model call", calls, format_func=lambda c: f"Call {calls.index(c) + 1}") if calls[1:] else calls[0]
    )
    if not (request := inspection.request(call)):
        safe_html.show(safe_html.hint(NOT_CAPTURED))
        return
    reply = inspection.turn.model_calls[call]
    if not request.url:
        about = "This provider's request cannot be captured. It is rebuilt here, in OpenAI's format."
    elif request.replayed:
        about = "This request was answered from a recording, so it was not sent."
    else:
        about = f"The exact {len(request.body.encode()):,} bytes sent to {request.url}"
    safe_html.show(safe_html.hint(about))
    setup = inspection.turn.setup
    went_to_local_model = is_local(setup.model) and session.workspace().can(setup).configure
    forms = ["Readable", "Raw", "curl", *(["Prompt"] if went_to_local_model else [])]
    readable, raw, curl, *prompt = st.tabs(forms, key="request-form", on_change="rerun")
    if prompt and prompt[0].open:
        with prompt[0]:
            body = json_or_text(request.body)
            local_prompt.show(body if isinstance(body, dict) else {})
    if readable.open:
        around = inspection.turn.outside_calls.get(reply.within)
        safe_html.show(_readable(request, reply, around if isinstance(around, Embedding) else None), readable)
    if raw.open:
        with raw:
            if len(request.body) <= safe_html.LONGEST_SHOWN:
                st.code(request.body, "json", wrap_lines=True)
            else:
                safe_html.show(safe_html.code(request.body))
            for received in reply.received[-1:]:
                safe_html.show(
                    safe_html.fold(f"The reply as received: HTTP {received.status}", safe_html.code(received.text))
                )
    if curl.open:
        with curl:
            if went_to_local_model:
                safe_html.show(
                    safe_html.hint("The built-in model's server is private. Change the URL to try another server.")
                )
            if request.url:
                st.code(request.curl(session.controls().server), "bash", wrap_lines=True)
            else:
                safe_html.show(safe_html.hint("A rebuilt request has no address to send it to."))
    st.download_button("request.json", request.body, "request.json", icon=":material/download:", on_click="ignore")


def _readable(request: ModelRequest, reply: Reply, embedding: Embedding | None) -> str:
    prompt, previous = (wire.read_request(request.url, body) for body in (request.body, request.previous))
    if not (sent := prompt.messages):
        return safe_html.data(request.body)
    if embedding:  # its request may have only token ids
        sent = [{"role": "input", "content": each} for each in embedding.start.texts]
    known = {json.dumps(message) for message in previous.messages}
    cards = [_message(message, new=json.dumps(message) not in known) for message in sent[:1] + sent[1:][-MOST_SHOWN:]]
    if len(sent) > len(cards):
        cards.insert(1, safe_html.hint(f"{captions.count(len(sent) - len(cards), 'more message')}: see Raw."))
    new_tools = messages.change_tag("new") * (prompt.tools != previous.tools)
    changed = any(value != previous.options.get(name) for name, value in prompt.options.items())
    cards.append(safe_html.fold(f"{captions.count(len(prompt.tools), 'tool schema')} {new_tools}", _json(prompt.tools)))
    cards.append(safe_html.fold(f"Parameters {messages.change_tag('new') * changed}", _json(prompt.options)))
    if reply.received and prompt.api in wire.APIS and not reply.embedding:
        cards.append(_reply(prompt.api, reply.received[-1]))
    return f'<div class="gl-stack">{"".join(cards)}</div>'


def _message(message: Any, new: bool) -> str:
    fields = dict(message) if isinstance(message, dict) else {"content": message}
    head = f"<b>{safe_html.escape(fields.pop('role', 'message'))}</b>{messages.change_tag('new' * new)}"
    head += safe_html.tag(f"tool_call_id={fields.pop('tool_call_id')}") if "tool_call_id" in fields else ""
    content = fields.pop("content", None)
    body = "".join(map(_block, content if isinstance(content, list) else [content]))
    body += safe_html.data(fields) if fields else ""
    return f'<div class="gl-message {"new" * new}"><div class="gl-row">{head}</div>{body}</div>'


def _block(block: Any) -> str:
    if file := file_in(block):
        return attachment_previews.thumbnails([file])
    is_text = isinstance(block, dict) and block.get("type") == "text"
    return messages.content(block.get("text") if is_text else block)


def _reply(api: str, received: ReplyReceived) -> str:
    """As the server gave it, before any repair or middleware."""
    if received.status >= 300:
        return _message({"role": f"reply: HTTP {received.status}", "content": received.text}, new=False)
    reply = wire.read_reply(api, received.text)
    calls = {"tool_calls": reply["tool_calls"]} if "tool_calls" in reply else {}
    return _message({"role": "reply", "content": reply["content"], **calls}, new=False)


def _json(value: Any) -> str:
    return safe_html.code(json.dumps(value, indent=2, ensure_ascii=False), "json")
