"""The Model form's Test: one small request that should make the model call a tool."""

import time

from langchain_core.tools import tool

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.limits import Limits
from glassloop.config.model_spec import ModelAddress
from glassloop.log.captions import duration
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import RunContext

from .connect import connect

QUESTION = "What is 1234 + 5678? Use the tool."


@tool
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def try_a_tool_call(spec: str, address: ModelAddress, limits: Limits) -> str:
    """Says that it worked, or raises an `ExplainedError` with the cause and the cure."""
    began = time.monotonic()
    try:
        with Recorder(RunContext(leaves_retries=True)).recording():  # someone is waiting, so it is tried only once
            reply = connect(spec, address, limits).bind_tools([add]).invoke(QUESTION)
    except ExplainedError:
        raise
    except Exception as error:
        raise ExplainedError(f"{spec} could not be called. {summary(error)}") from error
    if not reply.tool_calls:
        raise ExplainedError(f"{spec} answered, but did not call the tool. Choose a model that is made for tools.")
    call = reply.tool_calls[0]
    if call["name"] != add.name or sorted(map(str, call["args"].values())) != ["1234", "5678"]:
        raise ExplainedError(f"{spec} answered, but its tool call was wrong. Choose a stronger model.")
    return f"It works: {spec} called the test tool rightly, in {duration(time.monotonic() - began)}."
