"""A factory that takes a `ServerRuntime`. LangGraph 1.0.0 has none, so it is apart from the other graphs."""

import threading
from contextlib import asynccontextmanager
from typing import TypedDict

from langgraph_sdk.runtime import ServerRuntime

from agent.shapes import chain


class Awkward(TypedDict):
    text: str
    lock: threading.Event


@asynccontextmanager
async def managed(runtime: ServerRuntime):
    def tell(state):
        return {"text": runtime.access_context}

    yield chain(Awkward, tell).compile()
