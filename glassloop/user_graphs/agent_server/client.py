"""The client for one server, and its faults in words."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import httpx
from langgraph_sdk import get_sync_client

from glassloop.config import keys
from glassloop.config.errors import ExplainedError, UsageError, summary
from glassloop.config.transient_errors import status_of
from glassloop.log.captions import shorten


class AgentServer:
    def __init__(self, url: str, timeout: float) -> None:
        try:
            parts = urlsplit(url)
            if inner := parse_qs(parts.query).get("baseUrl"):  # the link to Studio that `langgraph dev` prints
                parts = urlsplit(inner[0])
            keys.guard(parts.password or "")
            self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
            url = parts._replace(query="", fragment="").geturl().rstrip("/").removesuffix("/docs")
            self.client = get_sync_client(url=url, timeout=(5, timeout, timeout, 5))
        except (ValueError, httpx.InvalidURL) as error:
            raise UsageError("--graph is not a valid URL. Write it like http://127.0.0.1:2024.") from error

    @contextmanager
    def explained(self, kind: type[ExplainedError] = ExplainedError) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPError as error:
            if (status := status_of(error)) in (401, 403):
                fault = f"refused access (HTTP {status}). Set LANGGRAPH_API_KEY to a key that it accepts."
            elif status:
                fault = f"answered HTTP {status}: {shorten(str(error), 300)}. Check the URL, and the server's log."
            else:
                fault = f"cannot be reached ({summary(error)}). Start it, as with `langgraph dev`, or check the URL."
            raise kind(f"The Agent Server at {self.name} {fault}") from error
