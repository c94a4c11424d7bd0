"""Gets the local model ready for a turn, and says what the wait is for."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from langchain_core.tools import BaseTool

from glassloop.config.errors import ExplainedError
from glassloop.config.model_spec import ModelAddress
from glassloop.log.events import Waiting
from glassloop.record.run_context import RunContext
from glassloop.record.spans import current_run

from . import local

PATIENCE = 0.1  # seconds that a call waits in the queue before it looks whether it was stopped

_warm: set[int] = set()  # the prompts and tools that a server has read
_queues: defaultdict[str, list[object]] = defaultdict(list)  # by model; the first in each is being served
_moved = threading.Condition()


def start_local(
    spec: str, system_prompt: str, tools: Sequence[BaseTool], report: Callable[[Waiting], None], warm: bool = True
) -> ModelAddress:
    try:
        model = local.find(spec)
        if not model.ready:
            local.prepare(
                model, lambda p: report(Waiting(text=f"{p.stage}: {model.title}", done=p.done, total=p.total))
            )
        report(Waiting(text=f"Loading {model.title}"))
        endpoint = local.serve(model)
        if warm and (prefix := hash((endpoint, system_prompt, *(tool.name for tool in tools)))) not in _warm:
            report(Waiting(text=f"{model.title} is reading the prompt and tools. The first time can take a minute"))
            with queued(model.title, replace(current_run(), record=lambda _: None)):  # that takes the model too
                local.warm(model, system_prompt, tools)
            _warm.add(prefix)
    except local.LocalModelError as error:
        raise ExplainedError(str(error)) from error
    return ModelAddress(endpoint.url, endpoint.key, provider="local")


@contextmanager
def queued(model: str, run_context: RunContext) -> Iterator[None]:
    """llama.cpp answers one call at a time. Calls wait here and not there, so that each can be told its place."""
    ticket, shown = object(), 0
    with _moved:
        queue = _queues[model]
        queue.append(ticket)
    try:
        while True:
            with _moved:
                if queue.index(ticket) == shown > 0:
                    _moved.wait(PATIENCE)
                place = queue.index(ticket)
            if place != shown:
                run_context.record(
                    Waiting(text=f"Waiting for {model}: you are number {place} in the queue" if place else "")
                )
            run_context.sleep(0)
            if not (shown := place):
                break
        yield
    finally:
        with _moved:
            queue.remove(ticket)
            _moved.notify_all()
