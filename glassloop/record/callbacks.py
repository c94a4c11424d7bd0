"""What LangGraph's stream leaves out comes from callbacks: model calls, routers, retries and custom events."""

import itertools
from collections.abc import Callable
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, GenerationChunk, LLMResult
from langgraph._internal._runnable import RunnableCallable
from langgraph.constants import TAG_HIDDEN, TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp
from langgraph.pregel import Pregel
from langgraph.types import Command, Send

from glassloop.config.errors import ExplainedError, summary
from glassloop.log import events as e
from glassloop.log.to_json import jsonable, reasoning_of, valid_text

from .run_context import Halt, RunContext, call_id, step_of


class CallObserver(BaseCallbackHandler):
    """Reports each model call of any graph, and ends the turn at the limit."""

    raise_error = run_inline = True

    def __init__(self, run_context: RunContext, calls_made: int) -> None:
        self.run_context, self._count = run_context, itertools.count(calls_made + 1)

    def on_chat_model_start(self, serialized: Any, messages: Any, *, run_id: UUID, **details: Any) -> None:
        if next(self._count) > (limit := self.run_context.limits.max_model_calls):
            self.run_context.record(limit_reached(limit))
            raise Halt
        hidden = TAG_NOSTREAM in (details.get("tags") or ())
        self.run_context.emit(
            e.ModelStarted(call=call_id(run_id), step=step_of(details.get("metadata")), hidden=hidden)
        )

    def on_llm_new_token(
        self, token: Any, *, chunk: GenerationChunk | ChatGenerationChunk | None = None, run_id: UUID, **_: Any
    ) -> None:
        if isinstance(chunk, ChatGenerationChunk):
            message = chunk.message
            text, reasoning = valid_text(chunk.text), reasoning_of(message.content, message.additional_kwargs)
            if text or reasoning or getattr(message, "tool_call_chunks", None):
                self.run_context.record(e.Token(call=call_id(run_id), text=text, reasoning=valid_text(reasoning)))
        self.run_context.sleep(0)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if isinstance(generation := response.generations[0][0], ChatGeneration):
            self.run_context.emit(e.ModelReplied(call=call_id(run_id), message=jsonable(generation.message)))

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if isinstance(error, Exception):
            reason = str(error) if isinstance(error, ExplainedError) else summary(error)
            self.run_context.emit(e.ModelCutOff(call=call_id(run_id), reason=valid_text(reason)))

    def on_custom_event(self, name: str, data: Any, **details: Any) -> None:
        self.run_context.emit(
            e.Noted(step=step_of(details.get("metadata")), name=valid_text(name), data=jsonable(data))
        )


class StepObserver(BaseCallbackHandler):
    """Reports each step's attempts and routers. It is not inline, so it may block even an async graph's step."""

    raise_error = True

    def __init__(
        self, run_context: RunContext, routers: set[tuple[str, str]], before_step: Callable[[str, Any], None]
    ) -> None:
        self.run_context, self._routers, self._before_step = run_context, routers, before_step
        self.errors: dict[str, BaseException] = {}  # by step, the innermost first
        self._step_of_run: dict[UUID | None, str] = {}
        self._attempts: set[UUID | None] = set()  # the runs that are a step itself, and not something inside it
        self._routing: dict[UUID, str] = {}

    def on_chain_start(
        self, serialized: Any, inputs: Any, *, run_id: UUID, parent_run_id: UUID | None = None, **details: Any
    ) -> None:
        metadata = details.get("metadata") or {}
        step = self._step_of_run[run_id] = step_of(metadata)
        if not step or TAG_HIDDEN in (details.get("tags") or ()):
            return
        if self._step_of_run.get(parent_run_id) != step:
            self._attempts.add(run_id)
            if step in self.errors:
                self.run_context.emit(e.StepRetried(step=step, reason=valid_text(summary(self.errors.pop(step)))))
            else:
                self._before_step(step, inputs)
        elif parent_run_id in self._attempts and (metadata.get("langgraph_node"), details.get("name")) in self._routers:
            self._routing[run_id] = details["name"]

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        step = self._step_of_run.get(run_id, "")
        if run_id in self._routing:
            self.run_context.emit(e.Routed(step=step, router=self._routing[run_id], returned=_targets(outputs)))
        elif run_id in self._attempts and isinstance(outputs, Command) and outputs.goto:
            self.run_context.emit(e.Routed(step=step, router="Command", returned=_targets(outputs.goto)))

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if run_id in self._attempts and not isinstance(error, GraphBubbleUp):
            self.errors[self._step_of_run[run_id]] = error


def limit_reached(limit: int) -> e.TurnEnded:
    text = f"The turn reached its limit of {limit} model calls. Ask it to go on, or raise --max-model-calls."
    return e.TurnEnded(outcome="limit", message=text)


def trace_routers(graph: Pregel[Any, Any, Any, Any]) -> set[tuple[str, str]]:
    """Each router, by its node's name and its own. Those of `create_agent` are made visible to callbacks."""
    routers = set()
    for each in (graph, *(subgraph for _, subgraph in graph.get_subgraphs(recurse=True))):
        for node, branches in getattr(getattr(each, "builder", None), "branches", {}).items():
            for branch in branches.values():
                if isinstance(branch.path, RunnableCallable):
                    branch.path.trace = True
                routers.add((node, branch.path.get_name()))
    return routers


def _targets(returned: Any) -> tuple[str, ...]:
    targets = returned if isinstance(returned, list | tuple) else [returned]
    return tuple(f"Send({target.node})" if isinstance(target, Send) else str(target) for target in targets)
