"""The HTTP client that the OpenAI and Anthropic models share."""

from functools import cache
from typing import Any

import httpx2

from .provider_errors import NotAModel


class StreamingClient(httpx2.Client):
    """Providers' clients take a reply that is not a stream for an empty one. This makes it one chunk, or an error."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = super().send(request, **options)
        kind = response.headers.get("Content-Type", "")
        if not (response.is_success and ("json" in kind or "html" in kind)):
            return response
        body = response.read().strip()
        if body.startswith(b"{") and (b'"choices"' in body or b'"error"' in body):
            return httpx2.Response(200, content=b"data: %b\n\n" % b" ".join(body.splitlines()), request=request)
        if body and not body.startswith((b"data:", b"event:", b":")):
            raise NotAModel
        return response


@cache
def http_client(proxies: bool = True) -> httpx2.Client:
    return StreamingClient(trust_env=proxies, limits=httpx2.Limits(max_connections=None))
