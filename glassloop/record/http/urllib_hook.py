"""Listens at the standard library's urllib, below its redirects and its errors for a bad status."""

import http.client
from functools import partial
from typing import Any

from glassloop.log import events as e

from ..patching import after_import, wrap
from ..tape import HttpReply
from . import file_replies
from .exchange import Exchange, Request, body_of
from .sending import Sending, sync_hook


def listen() -> None:
    after_import("urllib.request", _listen_to)


def _listen_to(urllib_request: Any) -> None:
    file_replies.listen_to_reads(http.client.HTTPResponse, ("read", "read1", "readline", "readinto"))
    wrap(urllib_request.AbstractHTTPHandler, "do_open", partial(sync_hook, UrllibSending))


class UrllibSending(Sending):
    packages = ("urllib", "http", "builtins")
    timeout_error, connection_error = "builtins.TimeoutError", "urllib.error.URLError"

    def __init__(self, handler: Any, http_class: Any, req: Any, *_: Any, **__: Any) -> None:
        self._request = req

    def request(self) -> Request:
        sent = self._request
        return Request(sent.get_method(), sent.full_url, dict(sent.header_items()), body_of(sent.data))

    def played(self, reply: HttpReply) -> Any:
        response: Any = file_replies.played(reply, self.played_headers(reply), self._request.get_method())
        response.url, response.msg = self._request.full_url, response.reason
        return response

    def hear(self, response: Any, exchange: Exchange) -> None:
        file_replies.hear(response, exchange)

    def complete(self, error: Any, failure: e.HttpFailed) -> None:
        text = failure.raised.text.removeprefix("<urlopen error ").removesuffix(">")
        error.reason = TimeoutError(text) if failure.cause == "timeout" else ConnectionError(text)
