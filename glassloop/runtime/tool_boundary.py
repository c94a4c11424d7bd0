"""From a call to its ToolMessage. Every implementation runs its tools through here, so all ask and fail alike.

A transient fault is retried. A permanent one becomes an error result that the model can act on. A bug is raised.
"""

import asyncio
import contextvars
import json
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import accumulate
from typing import Any
from uuid import uuid4

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool, InjectedToolCallId, ToolException
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.types import Interrupt
from pydantic import BaseModel, ValidationError

from glassloop.agent.tools import UNPARSED, has_side_effects
from glassloop.config import transient_errors
from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits
from glassloop.log.events import Retrying
from glassloop.log.find_attachments import File, describe, file_in, files_in
from glassloop.log.to_json import jsonable, text_of, to_json, valid_text
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import RunContext
from glassloop.record.spans import current_span
from glassloop.record.tool_calls import ToolSpan

from . import decided_results
from .tool_gate import Clearance, Gate

NEEDS_A_GRAPH = "which only a graph of your own can honour. Run that graph with --graph."
NOT_LET_THROUGH = "Error: This call has side effects and was not approved, so it was not run."
TIMES_ITSELF = "times_itself"  # in a tool's metadata: it keeps to the time limit by itself

_gate: contextvars.ContextVar[Gate | None] = contextvars.ContextVar("gate", default=None)


@contextmanager
def behind(gate: Gate) -> Iterator[None]:
    """Calls that are made in the block go through this gate. With none, a tool that has side effects does not run."""
    token = _gate.set(gate)
    try:
        yield
    finally:
        _gate.reset(token)


@dataclass(frozen=True)
class _Facts:
    tools: Mapping[str, BaseTool]

    def has_side_effects(self, name: str) -> bool:
        return name in self.tools and has_side_effects(self.tools[name])

    def can_run(self, name: str, args: Any) -> bool:
        return not why_it_cannot_run(self.tools, name, args)


def run_tool(tools: Mapping[str, BaseTool], call: ToolCall) -> ToolMessage:
    """Runs a model's call if the gate lets it through, and pauses the graph if the gate has a question."""
    gate, facts = _gate.get(), _Facts(tools)
    clearance = gate.verdict_on(jsonable(call["id"]), facts) if gate else None
    clearance = clearance or Clearance(may_run=not facts.has_side_effects(call["name"]))
    if clearance.question:
        raise GraphInterrupt([Interrupt(clearance.question.value, id=clearance.question.id)])
    if clearance.decision and clearance.decision["type"] == "reject":
        return decided_results.rejection(call, clearance.decision)
    if clearance.decision and clearance.decision["type"] == "edit":
        action = clearance.decision["edited_action"]
        return decided_results.with_edit_notice(answer_call(tools, {**call, "args": action["args"]}), action)
    return answer_call(tools, call, clearance.may_run)


def answer_call(tools: Mapping[str, BaseTool], call: ToolCall, may_run: bool = True) -> ToolMessage:
    """The result from the tape, or else from the tool. Only for a call that is past the gate, or the user's own."""
    parent = current_span() or Recorder(RunContext()).root
    span = ToolSpan(parent, call["id"] or "", call["name"], call["args"], tools.get(call["name"]))
    with span.running(transient_errors.Transient):
        if recorded := span.recorded:
            content, failed = recorded.message["content"], recorded.message.get("status") == "error"
        elif fault := why_it_cannot_run(tools, call["name"], call["args"]):
            content, failed = f"Error: {fault}", True
        elif may_run:
            content, failed = _run(tools, call, span.run)
        else:
            content, failed = NOT_LET_THROUGH, True

    images = _within_limits(files_in(content), span.run.limits)
    text = hide_keys(valid_text(text_of(content))) or "(empty result)"
    length, limit = len(text), span.run.limits.max_result_chars
    if length > limit:
        mark = f"\n[Cut: the whole result has {length:,} characters.]"
        text = text[: limit - len(mark)] + mark
    status = "error" if failed else "success"
    content = [{"type": "text", "text": text}, *(image.block() for image in images)] if images else text
    message = ToolMessage(content, tool_call_id=span.tool, name=call["name"], status=status, id=uuid4().hex)
    span.finish(message, cut_from=length if length > limit else 0)
    return message


def why_it_cannot_run(tools: Mapping[str, BaseTool], name: str, args: dict[str, Any]) -> str:
    """Why this call cannot run, and what to do instead. Empty if it can."""
    if name not in tools:
        choices = get_close_matches(name, tools, n=1) or list(tools)
        return f"There is no tool named {name!r}. " + (f"Use {' or '.join(choices)}." if choices else "Use none.")
    if UNPARSED in args:
        return "The arguments were cut off or are not a JSON object, so the call was not run. Send it again, whole."
    if wrong := _wrong_arguments(tools[name], args):
        return f"Wrong arguments for {name}. {'; '.join(wrong)}. Correct them and call it again."
    return ""


def _wrong_arguments(tool: BaseTool, args: dict[str, Any]) -> list[str]:
    """Checked here, since `invoke` raises the same kind of error for a bug in the tool's body."""

    def is_call_id(marker: object) -> bool:
        return marker is InjectedToolCallId or isinstance(marker, InjectedToolCallId)

    try:
        if isinstance(schema := tool.args_schema, type) and issubclass(schema, BaseModel):
            ids = {name: "any" for name, field in schema.model_fields.items() if any(map(is_call_id, field.metadata))}
            schema.model_validate(args | ids)
    except ValidationError as error:
        return [f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors()]
    return []


def _run(tools: Mapping[str, BaseTool], call: ToolCall, run_context: RunContext) -> tuple[Any, bool]:
    """The content for the model, and whether it tells of an error."""
    try:
        result = run_context.retry(call["id"] or "", lambda: _attempt(tools[call["name"]], call, run_context))
    except ToolException as error:
        return f"Error: {str(error) or 'The tool refused this call. Try other arguments.'}", True
    except transient_errors.Transient as fault:
        if run_context.leaves_retries:
            raise
        return f"Error: {fault}", True
    text, images = _as_text(result.content), [file.block() for file in files_in(result.content) if file.is_image]
    return [{"type": "text", "text": text}, *images], result.status == "error" or _reports_error(text)


def _within_limits(images: list[File], limits: Limits) -> list[File]:
    """As many as a message from the user could have. The text still names the others."""
    sizes = accumulate(image.size for image in images[: limits.max_attachments])
    return [image for image, size in zip(images, sizes, strict=False) if size <= limits.max_attachment_mb * 1_000_000]


def _attempt(tool: BaseTool, call: ToolCall, run_context: RunContext) -> ToolMessage:
    outcome = _in_background(tool, call)
    if not wait([outcome], None if (tool.metadata or {}).get(TIMES_ITSELF) else run_context.limits.timeout).done:
        raise ToolException(
            f"{tool.name} gave no answer in {run_context.limits.timeout:g} s and may still be running. "
            "Its outcome is unknown, so do not repeat the call."
        )
    try:
        result = outcome.result()
    except GraphBubbleUp as pause:  # on resuming, LangGraph would run the call's siblings again
        raise ExplainedError(f"{tool.name} called interrupt(), {NEEDS_A_GRAPH}") from pause
    except (SystemExit, KeyboardInterrupt, asyncio.CancelledError) as error:
        raise RuntimeError(f"{tool.name} raised {error!r}") from error
    except Exception as error:
        if (status := transient_errors.status_of(error)) in (400, 404, 410, 422):
            raise ToolException(f"The service answered HTTP {status}. Check the arguments, or try others.") from error
        if not (
            transient_errors.is_timeout(error)
            or transient_errors.is_lost_connection(error)
            or transient_errors.is_overloaded(error)
        ):
            raise
        detail = valid_text(summary(error))
        if has_side_effects(tool):
            run_context.emit(Retrying(call=call["id"] or "", reason=detail))
            text = f"{tool.name} lost touch with its service. It may have taken effect, so do not repeat the call."
            raise ToolException(text) from error
        text = f"{tool.name} cannot reach its service now. Tell the user, and do not invent a result."
        raise transient_errors.Transient(text, detail, transient_errors.retry_after(error)) from error
    if not isinstance(result, ToolMessage):
        raise ExplainedError(f"{tool.name} returned a {type(result).__name__}, {NEEDS_A_GRAPH}")
    return result


def _in_background(tool: BaseTool, call: ToolCall) -> Future[Any]:
    """On a thread of its own, since a tool that hangs cannot be stopped, only left behind."""
    outcome: Future[Any] = Future()
    own_copy = jsonable({**call, "type": "tool_call"})  # a tool may change its arguments, and these are history
    only_async = getattr(tool, "func", True) is None

    def work() -> None:
        if inherited := var_child_runnable_config.get():  # our limit is not the tool's, and breaks `LLM.batch()`
            own = inherited.copy()
            own.pop("max_concurrency", None)
            var_child_runnable_config.set(own)
        try:
            outcome.set_result(asyncio.run(tool.ainvoke(own_copy)) if only_async else tool.invoke(own_copy))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], name=tool.name, daemon=True).start()
    return outcome


def _as_text(content: str | list[Any]) -> str:
    """LangChain leaves a list as it is if it looks like content blocks, and providers then refuse it."""
    if isinstance(content, str):
        return content
    content = [{"text": f"[{describe(file)}]"} if (file := file_in(block)) else block for block in content]
    only_text = all(isinstance(b, dict) and "text" in b and set(b) <= {"type", "text", "id"} for b in content)
    return "\n".join(str(block["text"]) for block in content) if content and only_text else to_json(content)


def _reports_error(text: str) -> bool:
    if not (text.startswith("{") and '"error"' in text):
        return False
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return bool(value.get("error")) and ("suggestion" in value or len(value) == 1)
