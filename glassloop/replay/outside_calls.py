"""How a replay treats HTTP requests, retrievals and embeddings: what it compares of each, and what it hands back."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from glassloop.config.find_keys import names_a_key
from glassloop.log import events as e
from glassloop.log.captions import shorten
from glassloop.log.outside_calls import HttpRequest, OutsideCall, Start
from glassloop.log.turn import Turn
from glassloop.record.tape import HttpReply, Outcome

BOUNDARY = re.compile(r'boundary="?([^";]+)')
DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
FORM = "application/x-www-form-urlencoded"


def comparable(start: Start) -> dict[str, Any]:
    """What two calls share if they are the same call, whichever client made each and whichever key it had."""
    match start:
        case e.RetrievalStarted():
            return {"retriever": start.name, "method": start.method, "query": start.query, "options": start.options}
        case e.EmbeddingStarted():
            return {"embedder": start.name, "model": start.model, "texts": list(start.texts), "options": start.options}
    place = {"method": start.method, "address": address_of(start.url)}
    if start.set_up:  # a sign-in's body has a secret, or a signature with the time in it
        return place
    return place | {"query": _form(start.url.partition("?")[2]), "body": _content(start.body)}


def address_of(url: str) -> str:
    """Without its query, and written as every client would agree on."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    server = DEFAULT_PORT.sub(r"\1\2", f"{parts.scheme}://{parts.netloc}".lower())
    return server + unquote(parts.path or "/")


def describe(start: Start) -> str:
    """For a report: "GET https://example.com/price", or "the search of FAISS for 'tea'"."""
    match start:
        case e.HttpSent():
            return f"{start.method} {address_of(start.url)}"
        case e.RetrievalStarted():
            return f"the search of {start.name}" + (f" for {shorten(start.query, 80)!r}" if start.query else "")
        case e.EmbeddingStarted():
            more = f" and {len(start.texts) - 1} more" if len(start.texts) > 1 else ""
            return f"the embedding of {shorten(''.join(start.texts[:1]), 80)!r}{more}"


def is_ignored(start: Start, patterns: Iterable[re.Pattern[str]]) -> bool:
    """Whether `--ignore` names a request's address: from its scheme, its host or its path on, or a start of those."""
    if not isinstance(start, e.HttpSent):
        return False
    address = address_of(start.url)
    from_host = address.partition("://")[2]
    forms = (address, from_host, from_host[from_host.find("/") :])
    return any(_names(pattern, form) for pattern in patterns for form in forms)


def only_passes_on(start: Start) -> bool:
    """What `as_retriever()` gives only calls its vector store, whose search is compared in its place."""
    return isinstance(start, e.RetrievalStarted) and start.name == "VectorStoreRetriever"


def recorded_outcome(call: OutsideCall) -> Outcome | None:
    """None for a retrieval or an embedding whose own code a replay runs."""
    if not isinstance(call, HttpRequest):
        return call.end if call.end and call.end.unheard else None
    if not (call.end or call.failure):  # its step went on without it
        never = e.Raised(type="builtins.TimeoutError", text="In the recording, this request got no reply.")
        return HttpReply.of(None, e.HttpFailed(call=call.start.call, cause="cancelled", raised=never))
    return HttpReply.of(call.end, call.failure)


def is_too_large(call: OutsideCall) -> bool:
    """Whether the reply was too large to keep, so that no replay can give it."""
    return isinstance(call, HttpRequest) and call.end is not None and bool(call.end.body.sha256)


def answered_whole(turn: Turn) -> set[str]:
    """The values of `within` whose calls a replay does not make, as it gives the result of the call around them."""
    heard = {event.call for event in turn.events if isinstance(event, e.RequestSent) and event.url}
    whole = {e.STORE, *(turn.model_calls.keys() - heard)}
    for name, call in turn.outside_calls.items():  # an outer call starts before those within it
        if not isinstance(call, HttpRequest) and (call.start.within in whole or recorded_outcome(call)):
            whole.add(name)
    return whole


def _names(pattern: re.Pattern[str], address: str) -> bool:
    """A match must end where a part of the address does, so that a pattern for ids takes no address for one."""
    if not ((found := pattern.match(address)) and any(mark in found[0] for mark in "./")):
        return False
    return found[0].endswith("/") or address[found.end() :][:1] in ("", "/", ":")


def _content(body: e.Body) -> Any:
    if body.sha256 or body.unread:
        return _hashed(body.size, body.sha256) if body.sha256 else "an upload"
    data = base64.b64decode(body.base64) if body.base64 else body.text.encode()
    if boundary := BOUNDARY.search(body.content_type):  # a client makes it up for each request
        return _parts(data, boundary[1].encode())
    if body.base64:
        return _text_or_hash(data)
    with suppress(ValueError, RecursionError):
        if "ndjson" in body.content_type:
            return [json.loads(line, object_hook=_without_keys) for line in body.text.split("\n") if line.strip()]
        return json.loads(body.text, object_hook=_without_keys)
    return _form(body.text) if body.content_type.startswith(FORM) and "=" in body.text else body.text


def _parts(data: bytes, boundary: bytes) -> dict[str, list[str]]:
    """Of a multipart form, by what names each. Clients differ in the content types that they guess."""
    parts: dict[str, list[str]] = {}
    for part in data.split(b"--" + boundary)[1:-1]:
        head, _, content = part.partition(b"\r\n\r\n")
        name = found[1].decode(errors="replace") if (found := re.search(rb'\bname="([^"]*)"', head)) else ""
        parts.setdefault(name, []).append(_text_or_hash(content.removesuffix(b"\r\n")))
    return _without_keys(parts)


def _text_or_hash(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return _hashed(len(data), hashlib.sha256(data).hexdigest())


def _hashed(size: int, sha256: str) -> str:
    return f"{size} bytes with the hash {sha256[:7]}"  # too short to pass for a generated id


def _form(text: str) -> dict[str, Any]:
    fields: dict[str, list[str]] = {}
    for name, value in parse_qsl(text, keep_blank_values=True):
        fields.setdefault(name, []).append(value)
    return _without_keys({name: values[0] if len(values) == 1 else values for name, values in fields.items()})


def _without_keys(fields: dict[str, Any]) -> dict[str, Any]:
    """A machine that replays has another key, or none. A placeholder is not hidden, so the name must decide."""
    return {name: value for name, value in fields.items() if not names_a_key(name)}
