"""Finds the code that a person wrote, under the wrappers that LangGraph and LangChain put around it."""

import inspect
from functools import lru_cache, partial
from textwrap import dedent
from typing import Any

from langchain_core.runnables import RunnableLambda, RunnableSequence
from langgraph.pregel import Pregel

from glassloop.record.private_api import RunnableCallable, RunnableSeq


def unwrap(thing: Any) -> Any:
    if type(thing) is RunnableCallable or isinstance(thing, RunnableLambda):
        return unwrap(getattr(thing, "func", None) or thing.afunc)
    if isinstance(thing, partial):
        return unwrap(thing.func)
    if inspect.ismethod(thing) and thing.__module__ == "langchain.agents.middleware.types":
        # A decorator such as @before_model makes a class whose method calls the decorated function.
        return inspect.getclosurevars(thing).nonlocals.get("func", thing)
    return inspect.unwrap(thing)


def source_of(thing: Any) -> str:
    """Empty when there is none to show: a subgraph, or a function that was typed at a prompt."""
    if isinstance(thing, RunnableSequence | RunnableSeq):
        return "\n".join(filter(None, map(source_of, thing.steps)))
    if isinstance(thing, Pregel):
        return ""
    code = unwrap(thing)
    try:
        if inspect.isroutine(code):
            return dedent(inspect.getsource(code))
        cls: type = code if inspect.isclass(code) else type(code)
        return _source_of_class(cls)
    except (OSError, TypeError):
        return ""


@lru_cache  # to find a class, `inspect` parses its whole file, and ToolNode's is long
def _source_of_class(cls: type) -> str:
    return dedent(inspect.getsource(cls))
