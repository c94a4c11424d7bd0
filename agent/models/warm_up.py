"""Gets the local model ready for a turn, and says what the wait is for."""

from collections.abc import Callable, Sequence

from langchain_core.tools import BaseTool

from ..log.events import Waiting
from ..problem import Problem
from . import local
from .spec import Server


def start_local(spec: str, system_prompt: str, tools: Sequence[BaseTool], report: Callable[[Waiting], None]) -> Server:
    try:
        model = local.find(spec)
        if not model.ready:
            local.prepare(
                model, lambda p: report(Waiting(text=f"{p.stage}: {model.title}", done=p.done, total=p.total))
            )
        report(Waiting(text=f"Loading {model.title}"))
        endpoint = local.serve(model)
        local.warm(model, system_prompt, tools)
    except local.LocalModelError as error:
        raise Problem(str(error)) from error
    return Server(endpoint.url, endpoint.key, provider="local")
