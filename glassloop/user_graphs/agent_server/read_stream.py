"""Reads a server's stream. The recorder's hooks cannot reach there, so model calls are read off the messages."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessageChunk, message_chunk_to_message, messages_from_dict
from langgraph.types import Interrupt

from glassloop.config.errors import ExplainedError
from glassloop.log import events as e
from glassloop.log.shape import inside
from glassloop.log.to_json import is_message, jsonable, reasoning_of, valid_text
from glassloop.record.graph_spans import GraphSpan, StepSpan
from glassloop.record.model_calls import ModelCall
from glassloop.record.recorder import Recorder

MODES = ["tasks", "updates", "values", "custom", "messages-tuple"]


class Parts:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._run = recorder, recorder.run_context
        self._top = GraphSpan(recorder.root, "")
        self._steps: dict[str, StepSpan] = {}
        self._graphs: dict[str, dict[tuple[str, ...], GraphSpan]] = {}  # by the step that runs them, and by namespace
        self._replies: dict[str, tuple[ModelCall, AIMessageChunk]] = {}  # those under way, with what has come
        self._cache_hits: dict[tuple[GraphSpan, str], list[Any]] = {}  # each one's writes, by graph and node
        self.at_breakpoint = False

    def feed(self, event: str, data: Any) -> None:
        mode, *namespace = event.split("|")
        data = _revived(data)
        if mode == "error":
            raise ExplainedError(f"The graph failed on the server. {_error_text(data)}")
        if mode == "messages":
            self._message(data[0], str(data[1].get("langgraph_checkpoint_ns", "")).rpartition(":")[2])
            return
        graph = self._graph_at(tuple(namespace))
        match mode:
            case "tasks" if "result" in data:
                self._finish(data)
            case "tasks":
                self._steps[data["id"]] = graph.start_step(data["id"], data["name"])
            case "values" if not (isinstance(data, dict) and "__interrupt__" in data):
                graph.report_state(data)
            case "updates" if "__interrupt__" in data:
                self.at_breakpoint |= not data["__interrupt__"]
            case "updates" if data.get("__metadata__", {}).get("cached"):
                for name in data.keys() - {"__metadata__"}:
                    self._cache_hits.setdefault((graph, inside(graph.node, name)), []).append(data[name])
            case "custom":  # the stream does not say which of several running steps wrote it
                step = next(iter(graph.steps)) if len(graph.steps) == 1 else graph.step
                self._run.emit(e.Noted(step=step, name="custom", data=jsonable(data)))
        self._finish_cached()

    def next_step(self, task: dict[str, Any], state: Any) -> StepSpan:
        """A step that the server has not started, because the run ended just before it."""
        self.feed("tasks", {"id": task["id"], "name": task["name"]})
        step = self._steps[task["id"]]
        step.input = _revived(state)
        return step

    def _graph_at(self, namespace: tuple[str, ...]) -> GraphSpan:
        if not (step := self._step_at(namespace)):
            return self._top
        graphs = self._graphs.setdefault(step.step, {})
        if namespace not in graphs:
            graphs[namespace] = GraphSpan(step, step.node.rpartition(":")[2])
        return graphs[namespace]

    def _step_at(self, namespace: Sequence[str]) -> StepSpan | None:
        """Its parts are `node:step`, a number for a step's later graphs, or `node` where a subgraph keeps its state."""
        if not namespace:
            return None
        *outer, last = namespace
        if ":" in last:
            return self._steps.get(last.rpartition(":")[2])
        if last.isdigit():
            return self._step_at(outer)
        graph = self._graph_at(tuple(outer))
        return next((step for step in graph.steps.values() if step.node == inside(graph.node, last)), None)

    def _finish(self, task: dict[str, Any]) -> None:
        if not (step := self._steps.get(task["id"])):
            return
        for name in [name for name, (call, _) in self._replies.items() if call.span is step]:
            call, reply = self._replies.pop(name)
            call.reply(jsonable(message_chunk_to_message(reply)))
        if task["interrupts"]:
            step.pause(_interrupt(each) for each in task["interrupts"])
        elif task["error"]:
            step.fail(_error_text(task["error"]))
        else:
            for graph in self._graphs.pop(step.step, {}).values():
                # The stream has no end for a step that left by `Command.PARENT`, or whose error was caught outside.
                for inner in list(graph.steps):
                    self._finish({"id": inner, "interrupts": (), "error": None, "result": None})
                graph.finish()
            step.finish(task["result"])

    def _finish_cached(self) -> None:
        """A cache hit names its node and not its task, so wait until the hits are all that is left of that node."""
        for (graph, node), hits in list(self._cache_hits.items()):
            steps = [step for step in graph.steps.values() if step.node == node]
            if len(steps) <= len(hits):
                del self._cache_hits[graph, node]
                for step, writes in zip(steps, hits, strict=False):
                    step.finish(writes, cached=True)

    def _message(self, message: Any, step: str) -> None:
        if not isinstance(message, AIMessageChunk):  # a whole message comes with the state too
            return
        if (name := str(message.id)) in self._replies:
            call, so_far = self._replies[name]
            self._replies[name] = call, so_far + message
        else:
            self._replies[name] = ModelCall(self._steps.get(step, self._top), name, hidden=False), message
        reasoning = reasoning_of(message.content, message.additional_kwargs)
        self._run.emit(e.Token(call=name, text=valid_text(message.text), reasoning=valid_text(reasoning)))


def _interrupt(fields: dict[str, Any]) -> Interrupt[Any]:
    return Interrupt(fields["value"], fields["id"], response_schema=fields.get("response_schema"))


def _revived(value: Any) -> Any:
    """With its messages as LangChain's objects, so that they are recorded just as a local graph's are."""
    if isinstance(value, list):
        return [_revived(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "additional_kwargs" in value and (is_message(value) or value.get("type") == "AIMessageChunk"):
        with suppress(ValueError, KeyError):
            return messages_from_dict([{"type": value["type"], "data": value}])[0]
    return {name: _revived(item) for name, item in value.items()}


def _error_text(error: Any) -> str:
    return f"{error.get('error')}: {error.get('message')}" if isinstance(error, dict) else str(error)
