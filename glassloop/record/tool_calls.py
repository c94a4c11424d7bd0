"""A tool call, whoever makes it: `ToolNode`, a node written by hand, or our own tool boundary."""

import hashlib
import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.types import Command, interrupt

from glassloop.config.errors import summary
from glassloop.log import events as e
from glassloop.log.to_json import as_text, jsonable, to_json, valid_text

from . import private_api as private
from . import side_effects
from .adapter.local_graph import LocalGraph
from .graph_spans import graph_of
from .kept_values import is_json_data, kept, kept_error, revived, revived_error
from .patching import Function, wrap
from .spans import Span, Writes, current_span, entered
from .tape import ToolResult
from .tool_fingerprint import fingerprint_of

SAME_AS_MESSAGE = {"$text": None}  # the tool returned plain text, which its message already holds


class ToolSpan(Span):
    """One run of a tool. In a replay it has the `recorded` result, and the tool does not run."""

    def __init__(self, parent: Span, call: str, name: str, args: Any, tool: BaseTool | None) -> None:
        super().__init__(parent.recorder, parent)
        self.tool, self.name, self.graph = call, name, graph_of(parent)
        self._writes: list[tuple[str, Any]] = []
        self._answers_used = 0
        started = e.ToolStarted(
            call=call,
            step=self.step,
            tool=parent.tool,
            name=name,
            args=self.keys.hide_in_data(jsonable(args)),  # as a tape has them
            lane=self.lanes.current,
            source=fingerprint_of(tool) if tool else "",
        )
        self.run.emit(started)
        self.recorded: ToolResult | None = self.run.tape.result_of(started) if self.run.tape else None
        self.side_effects = None if self.recorded else side_effects.watch()

    def note_writes(self, writes: Writes) -> None:
        """A tool may write to the state without returning a `Command`, as the file tools of Deep Agents do.

        `interrupt` writes too, each time that it returns an answer.
        """
        self._writes += [write for write in writes if self.graph and write[0] in self.graph.channel_names]
        self._answers_used += any(channel == private.RESUME for channel, _ in writes)
        if self.parent:  # a replay of an outer call does not make this one
            self.parent.note_writes(writes)

    @property
    def effects(self) -> dict[str, Any]:
        """What it did to its step and to the machine, besides returning or raising."""
        return {
            "wrote": kept(self._writes) if self._writes else None,
            "answers_used": self._answers_used,
            "side_effects": None if self.side_effects is None else sorted(self.side_effects),
        }

    def finish(self, output: Any, cut_from: int = 0) -> Any:
        with self.fail_safe:
            message = jsonable(self._message_in(output))
            is_the_message = isinstance(output, ToolMessage) and is_json_data(output.artifact)
            returned = None if is_the_message else SAME_AS_MESSAGE if type(output) is str else kept(output)
            known: dict[str, Any] = {"call": self.tool, "step": self.step, "replayed": bool(self.recorded)}
            self.run.emit(
                e.ToolFinished(message=message, returned=returned, cut_from=cut_from, **known, **self.effects)
            )
        return output

    @contextmanager
    def running(self, retried: type[Exception] | None = None) -> Iterator["ToolSpan"]:
        """Whatever runs in the block is recorded under this call. An error of the kind `retried` is no crash."""
        try:
            with entered(self):
                yield self
        except Exception as error:
            with self.fail_safe:
                if isinstance(error, GraphInterrupt):
                    self.run.record(e.ToolPaused(call=self.tool, step=self.step))
                elif not isinstance(error, (GraphBubbleUp, retried or GraphBubbleUp)):
                    text, raised = valid_text(summary(error, self.keys.hide)), kept_error(error)
                    self.run.record(
                        e.ToolCrashed(call=self.tool, step=self.step, error=text, raised=raised, **self.effects)
                    )
            raise

    def replay(self, tool: BaseTool, given: Any) -> Any:
        """What the tool did in the recording, as an answer to this call."""
        assert self.recorded
        while self.recorded.asks:  # this returns the answers that were given so far, and then pauses
            interrupt(self.recorded.asks.value)
        for _ in range(self.recorded.answers_used):  # or a later `interrupt` in the node would get them
            with suppress(GraphInterrupt):
                interrupt(None)
        if self.recorded.wrote and self.graph:
            old_call = self.recorded.message.get("tool_call_id")
            self.graph.steps[self.step].send(revived(self.recorded.wrote, old_call, self.tool))
        if self.recorded.error:
            private.check_arguments(tool, given, self.tool)  # pydantic's own error cannot be imitated
            raise revived_error(self.recorded.error)
        message, returned = self.recorded.message, self.recorded.returned
        if returned == SAME_AS_MESSAGE:
            return message["content"]
        return revived(returned or {"$message": message | {"type": "tool"}}, message.get("tool_call_id"), self.tool)

    def _message_in(self, output: Any) -> ToolMessage:
        for each in output if isinstance(output, list) else [output]:
            if isinstance(each, ToolMessage):
                return each
            sent = each.update.get("messages") if isinstance(each, Command) and isinstance(each.update, dict) else []
            for message in sent if isinstance(sent, list) else [sent]:
                if isinstance(message, ToolMessage) and message.tool_call_id == self.tool:
                    return message
        return ToolMessage(as_text(output), tool_call_id=self.tool, name=self.name)


def listen() -> None:
    wrap(BaseTool, "run", _run)  # `invoke` and `ainvoke` call these two
    wrap(BaseTool, "arun", _arun)


def _run(original: Function) -> Function:
    def run(tool: BaseTool, /, *args: Any, **options: Any) -> Any:
        given = args[0] if args else options.get("tool_input")
        if not (span := _new_call(tool, given, options.get("tool_call_id"))):
            return original(tool, *args, **options)
        with span.running():
            if not span.recorded:
                return span.finish(original(tool, *args, **options))
            span.recorder.finishing_order.wait((span.step, span.tool), span.step, span.recorded.timing)
            return span.finish(span.replay(tool, given))

    return run


def _arun(original: Function) -> Function:
    async def arun(tool: BaseTool, /, *args: Any, **options: Any) -> Any:
        given = args[0] if args else options.get("tool_input")
        if not (span := _new_call(tool, given, options.get("tool_call_id"))):
            return await original(tool, *args, **options)
        with span.running():
            if not span.recorded:
                return span.finish(await original(tool, *args, **options))
            await span.recorder.finishing_order.wait_async((span.step, span.tool), span.step, span.recorded.timing)
            return span.finish(span.replay(tool, given))

    return arun


def _new_call(tool: BaseTool, given: Any, given_id: object) -> ToolSpan | None:
    if not (span := current_span()):
        return None
    with span.fail_safe:
        call = "" if given_id is None else valid_text(str(given_id))  # a program may use a UUID, or a number
        if isinstance(span, ToolSpan) and span.tool == call:  # our tool boundary has opened it
            return None
        if isinstance(span, LocalGraph):
            span.before_tool()
        args = private.without_injected_args(tool, given) if isinstance(given, dict) else given
        # A node written by hand often passes only the arguments, and no id.
        call = call or span.recorder.calls.asked_for(tool.name, jsonable(args), may_be_edited=not span.tool)
        return ToolSpan(span, call or _made_up_id(span, tool.name, args), tool.name, args, tool)
    return None


def _made_up_id(span: Span, name: str, args: Any) -> str:
    """The same when the step runs again and makes the same call, so that the record shows one call that ran twice."""
    what = to_json([span.step, span.tool, name, args])
    number = next(span.tools_called.setdefault(what, itertools.count()))
    return hashlib.sha256(f"{what} {number}".encode()).hexdigest()[:12]
