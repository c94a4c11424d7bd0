"""Starts listening, once for each process. Outside a run, every hook only calls what it wraps."""

import threading

from . import embeddings, model_calls, retrievals, spans, store_access, tool_calls
from .adapter import graph_runs, patches
from .http import aiohttp_hook, httpx_hook, urllib3_hook, urllib_hook

HTTP_CLIENTS = (httpx_hook, urllib3_hook, urllib_hook, aiohttp_hook)

_installing = threading.Lock()
_installed = False


def install() -> None:
    global _installed
    with _installing:
        if not _installed:
            spans.follow_into_threads()
            for listener in (patches, model_calls, tool_calls, store_access, retrievals, embeddings, *HTTP_CLIENTS):
                listener.listen()
            _installed = True


def record_every_run(begin: graph_runs.Begin | None) -> None:
    """From now on, a graph that starts outside any run is recorded under the root span that `begin` gives, if
    any. The run's ending is recorded when the graph returns. None stops it.
    """
    install()
    graph_runs.begin_runs_with(begin)
