"""Retrievals, embeddings and HTTP requests as HTML: short for the Steps tab, and whole for the inspector."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from urllib.parse import parse_qsl

from glassloop.log import captions
from glassloop.log import events as e
from glassloop.log import outside_call_captions as say
from glassloop.log.outside_calls import Embedding, HttpRequest, OutsideCall, Retrieval
from glassloop.log.turn_parts import Step, ToolCall

from . import safe_html
from .safe_html import escape, hint, tag

MOST_IN_STEPS = 3  # retrievals of a step, and documents of each
MOST_SHOWN = 100  # in the inspector: calls, documents or texts
SET_UP = {"sign-in": "signs a client in", "vocabulary": "fetches a vocabulary", "telemetry": "telemetry"}
NOT_FOR_VISITORS = "Bodies are not shown on a shared server. Its operator can read them with glassloop show."

Placed = tuple[OutsideCall, ToolCall | None]  # a call, and the tool call that it was made in


def summary(calls: Sequence[OutsideCall]) -> str:
    """For a row of the Steps tab: a card for each retrieval, and a line for all the rest."""
    retrievals = [call for call in calls if isinstance(call, Retrieval)]
    embeddings = [call for call in calls if isinstance(call, Embedding)]
    requests = [call for call in calls if isinstance(call, HttpRequest)]
    remarks = [say.in_a_line(call, 90) for call in embeddings[:MOST_IN_STEPS]]
    if left_out := len(retrievals[MOST_IN_STEPS:]) + len(embeddings[MOST_IN_STEPS:]):
        remarks.append(f"and {left_out:,} more")
    remarks += [say.traffic(requests)] if requests else []
    cards = "".join(map(_card, retrievals[:MOST_IN_STEPS]))
    return cards + "".join(f"<small>{escape(remark)}</small>" for remark in remarks)


def _card(call: Retrieval) -> str:
    found = enumerate(call.documents[:MOST_IN_STEPS], 1)
    lines = [escape(say.document_line(rank, document, 70)) for rank, document in found]
    lines += [escape(say.outcome(call))] if call.error else []
    results = "".join(f'<small class="result">{line}</small>' for line in lines)
    return (
        f'<span class="gl-call retrieval {"error" if call.error else ""}"><span class="gl-row">'
        f"<b>{escape(captions.shorten(call.start.name, 64))}</b>"
        f'<span class="end">{_status(call)}</span></span>'
        f"<code>{escape(say.query(call, 90))}</code>{results}</span>"
    )


def has_lookups(step: Step) -> bool:
    return any(not isinstance(call, HttpRequest) for call, _ in _made_in(step))


def has_requests(step: Step) -> bool:
    return bool(_requests_of(step))


def lookups(step: Step) -> str:
    """The inspector's Documents tab."""
    calls = [(call, tool) for call, tool in _made_in(step) if not isinstance(call, HttpRequest)]
    return _stack([*(_lookup(call, tool) for call, tool in calls[:MOST_SHOWN]), _more(len(calls), "call")])


def _lookup(call: Retrieval | Embedding, tool: ToolCall | None = None, depth: int = 0) -> str:
    start = call.start
    kind = start.method or "retriever" if isinstance(start, e.RetrievalStarted) else start.model or "embedder"
    head = f"<h3>{escape(start.name)}</h3>{tag(kind)}{_status(call)}{_where(tool)}{_took(call)}"
    parts = [f'<div class="gl-row">{head}</div>']
    parts += [hint(captions.shorten(captions.arguments(start.options), 400))] if start.options else []
    if isinstance(call, Embedding):
        parts += [*map(safe_html.data, call.start.texts[:MOST_SHOWN]), _more(len(call.start.texts), "text")]
    else:
        parts.append(safe_html.data(call.start.query) if call.start.query else "")
        parts += [_document(rank, document) for rank, document in enumerate(call.documents[:MOST_SHOWN], 1)]
        parts.append(_more(len(call.documents), "document"))
    parts += [safe_html.alert(call.error)] if call.error else []
    for inner in call.inner[:MOST_SHOWN] if depth < 5 else ():
        if not isinstance(inner, HttpRequest):
            parts.append(
                safe_html.fold(f"Inside it, {escape(say.in_a_line(inner, 60))}", _lookup(inner, None, depth + 1))
            )
    return _stack(parts)


def _document(rank: int, document: e.FoundDocument) -> str:
    score = tag(f"score {score}") if (score := say.score_of(document)) else ""
    source = escape(captions.shorten(say.source_of(document), 120))
    head = f'<b>{rank}</b><code>{source}</code><span class="end">{score}</span>'
    is_long = len(document.text) >= safe_html.FOLDED_FROM
    body = safe_html.data(document.text) if is_long else f"<p>{escape(document.text)}</p>"
    about = ({"id": document.id} if document.id else {}) | document.metadata
    metadata = safe_html.fold("Metadata", safe_html.data(about)) if about else ""
    return f'<div class="gl-message"><div class="gl-row">{head}</div>{body}{metadata}</div>'


def network(step: Step, shows_bodies: bool) -> str:
    """The inspector's Network tab."""
    requests = _requests_of(step)
    parts = [_request(call, tool, shows_bodies, len(requests) == 1) for call, tool in requests[:MOST_SHOWN]]
    return _stack([*parts, _more(len(requests), "request"), "" if shows_bodies else hint(NOT_FOR_VISITORS)])


def _request(call: HttpRequest, tool: ToolCall | None, shows_bodies: bool, opened: bool) -> str:
    sent, received = call.start, call.end
    purpose = tag(SET_UP[sent.set_up]) if sent.set_up else ""
    head = f"<b>{escape(captions.shorten(sent.method, 16))}</b>{_status(call)}{purpose}{_where(tool)}{_took(call)}"
    parts = [f'<div class="gl-row">{head}</div>', f"<code>{escape(captions.shorten(sent.url, 2000))}</code>"]
    parts.append(_body("Sent", sent.body, shows_bodies, opened, "It came from a stream, which is not recorded."))
    if received:
        parts += [hint(f"Location: {captions.shorten(received.url, 2000)}")] if received.url else []
        parts += [hint(f"Link: {captions.shorten(received.links, 2000)}")] if received.links else []
        unread = "" if call.failure else "The program did not read it to its end."
        parts.append(_body("Received", received.body, shows_bodies, opened, unread))
    parts += [safe_html.alert(call.error)] if call.failure and call.failure.cause != "cancelled" else []
    return f'<div class="gl-message">{"".join(parts)}</div>'


def _body(title: str, body: e.Body, is_shown: bool, opened: bool, if_unread: str) -> str:
    if not (body.size or body.unread):
        return ""
    facts = [say.size(body.size) if body.size else "", body.content_type.partition(";")[0]]
    about = f"{title}: {captions.shorten(', '.join(filter(None, facts)), 120)}".removesuffix(": ")
    remark = hint(if_unread) if body.unread and if_unread else ""
    if body.sha256:
        return hint(f"{about}. Over 1 MB, so only its hash is kept: SHA-256 {body.sha256}")
    if not (is_shown and body.text):
        return hint(about) + remark
    return safe_html.fold(escape(about), _content(body), opened) + remark


def _content(body: e.Body) -> str:
    if body.content_type.startswith("application/x-www-form-urlencoded") and "=" in body.text:
        return safe_html.code(
            "\n".join(f"{name} = {value}" for name, value in parse_qsl(body.text, keep_blank_values=True))
        )
    if len(body.text) <= safe_html.LONGEST_SHOWN:
        with suppress(ValueError, RecursionError):
            return safe_html.code(json.dumps(json.loads(body.text), indent=2, ensure_ascii=False), "json")
    return safe_html.code(body.text)


def _made_in(step: Step) -> list[Placed]:
    placed: list[Placed] = [(call, None) for call in step.outside_calls]
    placed += [(call, tool) for tool in step.tool_calls for call in tool.outside_calls]
    return sorted(placed, key=lambda each: each[0].start.at)


def _requests_of(step: Step) -> list[tuple[HttpRequest, ToolCall | None]]:
    every = ((call, tool) for outer, tool in _made_in(step) for _, call in say.with_inner([outer]))
    return [(call, tool) for call, tool in every if isinstance(call, HttpRequest)]


def _status(call: OutsideCall) -> str:
    replayed = call.start.replayed if isinstance(call, HttpRequest) else call.end and call.end.replayed
    outcome = say.outcome(call)
    if outcome == "cancelled" or not outcome:
        status = tag(outcome or "no reply yet", "wait")
    elif call.error:
        status = tag(outcome if outcome.isdigit() else "✕ error", "error")
    else:
        status = tag(outcome, "good")
    return status + (tag("replayed") if replayed else "")


def _where(tool: ToolCall | None) -> str:
    return f"<small>in {escape(captions.shorten(tool.name, 64))}</small>" if tool else ""


def _took(call: OutsideCall) -> str:
    return f'<small class="end">{captions.duration(call.seconds)}</small>' if call.seconds else ""


def _more(number: int, noun: str) -> str:
    left_out = number - MOST_SHOWN
    return hint(f"{captions.count(left_out, f'more {noun}')}: the export has them.") if left_out > 0 else ""


def _stack(parts: Iterable[str]) -> str:
    return f'<div class="gl-stack">{"".join(parts)}</div>'
