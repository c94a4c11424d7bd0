"""Starts listening, once for each process. Outside a run, every hook only calls what it wraps."""

import threading

from . import aiohttp_hooks, graph_hooks, http_hooks, memory, model_calls, spans, tool_calls

_installing = threading.Lock()
_installed = False


def install() -> None:
    global _installed
    with _installing:
        if not _installed:
            spans.follow_into_threads()
            for listener in (graph_hooks, model_calls, http_hooks, aiohttp_hooks, tool_calls, memory):
                listener.listen()
            _installed = True


def record_every_run(begin: graph_hooks.Begin | None) -> None:
    """From now on, a graph that starts outside any run is recorded by the recorder that `begin` gives, if
    any. The run's ending is recorded when the graph returns. None stops it.
    """
    install()
    graph_hooks.begin_runs_with(begin)
