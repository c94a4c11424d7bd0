"""An HTTP request that is not to a model: one to a service, a search index or a website."""

import base64
import hashlib
from urllib.parse import urlsplit
from uuid import uuid4

from glassloop.config.keys import RunKeys
from glassloop.log import events as e
from glassloop.log.to_json import valid_text

from ..run_context import call_id
from ..spans import Span
from ..tape import HttpReply
from . import set_up
from .exchange import Exchange, Request

LARGEST_BODY = 1_000_000  # bytes; of a larger one, only the size and the hash are kept


class ServiceExchange(Exchange):
    def __init__(self, span: Span, request: Request, within: str) -> None:
        super().__init__(span, call_id(uuid4()), request.url)
        self._size, self._hash = 0, hashlib.sha256()
        self._purpose = set_up.purpose_of(request)
        self.needs_network = self._purpose == "vocabulary"
        content_type = request.header("content-type")
        sent = e.HttpSent(
            call=self.call,
            step=span.step,
            tool=span.tool,
            within=within,
            method=request.method,
            url=_kept_address(request.url, span.keys),
            body=self._kept(content_type, request.body) if request.body is not None else _unread(content_type),
            set_up=self._purpose,
            lane=span.lanes.current,
        )
        try:
            self.recorded = self._ask_the_tape(sent)
        finally:  # a request that a strict tape refuses is the very one to look at
            span.run.emit(sent.model_copy(update={"replayed": True}) if self.recorded else sent)

    def add(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self._hash.update(chunk)
        super().add(chunk if self._size <= LARGEST_BODY else b"")

    def report_reply(self, body: bytes) -> None:
        if self._size > LARGEST_BODY:
            kept = e.Body(content_type=self.content_type, size=self._size, sha256=self._hash.hexdigest())
        else:
            kept = self._kept(self.content_type, body)
        kept = kept if self.read_to_the_end else kept.model_copy(update={"unread": True})
        url, links = _kept_address(self.redirect, self.span.keys), self.span.keys.hide(valid_text(self.links))
        at = round(self.last_heard, 4)
        self.span.run.record(e.HttpReceived(at=at, call=self.call, status=self.status, body=kept, url=url, links=links))

    def _ask_the_tape(self, sent: e.HttpSent) -> HttpReply | None:
        if not (tape := self.span.run.tape) or self.needs_network:
            return None
        if isinstance(recorded := tape.outcome_of(sent), HttpReply):
            return recorded
        return set_up.STAND_INS[sent.set_up] if sent.set_up and tape.offline else None

    def _kept(self, content_type: str, data: bytes) -> e.Body:
        size = len(data)
        if size > LARGEST_BODY:
            return e.Body(content_type=content_type, size=size, sha256=hashlib.sha256(data).hexdigest())
        if self._purpose == "sign-in":
            data = set_up.without_tokens(data)
        try:
            return e.Body(content_type=content_type, size=size, text=self.span.keys.hide(data.decode()))
        except UnicodeDecodeError:  # its keys are hidden now, as none could be found in base64
            hidden = self.span.keys.hide(data.decode("latin-1")).encode("latin-1")
            return e.Body(content_type=content_type, size=size, base64=base64.b64encode(hidden).decode())


def _unread(content_type: str) -> e.Body:
    return e.Body(content_type=content_type, unread=True)


def _kept_address(url: str, keys: RunKeys) -> str:
    """With no user, password, fragment or key."""
    parts = urlsplit(url)
    return keys.hide(valid_text(parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()))
