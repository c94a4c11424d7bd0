"""An HTTP request to a model, and how one is told from a request to any other service."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

from glassloop.log import events as e
from glassloop.log import wire
from glassloop.log.to_json import jsonable
from glassloop.log.wire import event_stream

from ..model_calls import NO_REPLY, ModelCall, sending_call
from ..run_context import call_id
from ..spans import Span
from .exchange import Exchange, Request

# Within a LangChain call, this tells a request to an unknown provider from one for an access token.
HAS_A_PROMPT = re.compile(r'"(messages?|contents|inputs?|prompt|instances)"\s*:')
HARMLESS_PARAMETERS = ("alt", "api-version", "beta")  # of a URL; any other might be a key


class ModelExchange(Exchange):
    """One HTTP request of a model call. A direct one came with no LangChain call around it, so it is the whole call."""

    def __init__(self, model_call: ModelCall, url: str, is_direct: bool) -> None:
        super().__init__(model_call.span, model_call.id, url)
        self._model_call, self._is_direct, self._message = model_call, is_direct, NO_REPLY

    def report_reply(self, body: bytes) -> None:
        is_binary = self.content_type.startswith(event_stream.CONTENT_TYPE)
        sent = event_stream.as_lines(body) if is_binary else body.decode(errors="replace")
        # Now, as no key could be found once it is compressed. A recorded reply has had its keys hidden.
        text = sent if self.recorded else self.span.keys.hide_in_chunks(sent)
        if text != sent:
            body = event_stream.from_lines(text) if is_binary else text.encode()
        api = wire.api_at(self.url)
        self._message = jsonable(wire.read_reply(api.name if api else "openai-chat", text))
        usage = self._message.get("usage_metadata")
        self.span.run.record(e.ReplyReceived.of(self.call, self.status, self.content_type, body, usage))

    def report_end(self, error: BaseException | None) -> None:
        if not self._is_direct:
            return  # LangChain will say how the call ended
        if error or self.status >= 300:
            self._model_call.fail(error or f"The server answered HTTP {self.status}.")
        else:
            self._model_call.reply(self._message)


def exchange_for(span: Span, request: Request) -> Exchange | None:
    """Records a request that is about to be sent, if it is one to a model."""
    if request.method != "POST" or request.from_sdk or not (request.body and request.body.startswith(b"{")):
        return None
    body, url = request.body.decode(errors="replace"), _kept_address(request.url)
    api = wire.api_at(url)
    embeds = bool(api and api.embeds)
    if not (HAS_A_PROMPT.search(body) or embeds):
        return None
    call = None if embeds else sending_call(span)
    is_direct = not call
    if not call:
        if not (api and (wire.model_in(url) or '"model"' in body)):
            return None  # many a service has an address that ends in /messages
        call = ModelCall(span, call_id(uuid4()), hidden=embeds, embedding=embeds)
    span.keys.hide(request.url)  # which remembers a key in the address, in case the server quotes it
    recorded = call.request(url, span.keys.hide(body))
    exchange = call.exchange = ModelExchange(call, url, is_direct)
    exchange.recorded = recorded
    exchange.before_sending = None if recorded else call.before_sending
    return exchange


def _kept_address(url: str) -> str:
    parts = urlsplit(url)
    query = urlencode([(name, value) for name, value in parse_qsl(parts.query) if name in HARMLESS_PARAMETERS])
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query, fragment="").geturl()
