"""How a run ended: with an answer, a pause or a failure. It is pieced together from what the run's steps did.

LangChain is imported where it is used, since the chat page loads this module and must open without it.
"""

from typing import Any

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import RunKeys
from glassloop.log import events as e
from glassloop.log.to_json import jsonable, valid_text

from .find_answer import answer_in
from .run_context import Halt
from .tracebacks import traceback_of


class RunOutcome:
    def __init__(self, keys: RunKeys) -> None:
        self._keys = keys
        self._output: Any = None  # what the graph returned
        self._is_entrypoint = False
        self._asked: dict[str, e.Interrupt] = {}
        self._waiting: dict[str, e.Interrupt] = {}
        self._stopped_early = False  # by `interrupt_before` or `interrupt_after`
        self._errors: list[tuple[BaseException, str, str]] = []  # each with its step and node, the innermost first
        self._written: set[str] = set()
        self._first_replies: set[str] | None = None
        self._replies_seen: set[str] = set()
        self._replies_now: set[str] = set()

    @property
    def waits(self) -> bool:
        return bool(self._waiting or self._stopped_early)

    def ending(self, chats: bool | None) -> e.TurnPaused | e.TurnEnded:
        return e.TurnPaused(interrupts=tuple(self._waiting.values())) if self.waits else self.answered(chats)

    def answered(self, chats: bool | None) -> e.TurnEnded:
        if chats is None:
            return e.TurnEnded(outcome="answered")
        returned = jsonable(self._output)
        answer, output = answer_in(returned, self._written) if chats or self._is_entrypoint else (None, returned)
        if not (chats or answer):
            output = returned
        removed = self._replies_seen - self._replies_now - (self._first_replies or set())
        return e.TurnEnded(outcome="answered", output=output, answer=answer, removed=jsonable(sorted(removed)))

    def failure(self, error: BaseException) -> e.TurnEnded:
        from langgraph.errors import GraphRecursionError

        if isinstance(error, Halt) and error.args and isinstance(error.args[0], e.TurnEnded):
            return error.args[0]
        if not isinstance(error, Exception):
            return e.TurnEnded(outcome="stopped")
        step, node = next(((step, node) for raised, step, node in self._errors if raised is error), ("", ""))
        if isinstance(error, ExplainedError):
            return e.TurnEnded(outcome="failed", message=valid_text(str(error)), step=step)
        if isinstance(error, GraphRecursionError):
            return e.TurnEnded(outcome="limit", message="The graph reached its recursion limit. Look for a loop.")
        message = f"{f'The node {node}' if step else 'The graph'} failed. {summary(error, self._keys.hide)}"
        trace = valid_text(traceback_of(error))
        return e.TurnEnded(outcome="failed", message=valid_text(message), step=step, traceback=trace)

    def see_state(self, state: Any) -> None:
        from langchain_core.messages import AIMessage

        self._output = state
        messages = state.get("messages") if isinstance(state, dict) else None
        messages = messages if isinstance(messages, list) else []
        self._replies_now = {message.id for message in messages if isinstance(message, AIMessage) and message.id}
        self._first_replies = self._replies_now if self._first_replies is None else self._first_replies
        self._replies_seen |= self._replies_now

    def see_writes(self, writes: Any) -> None:
        if isinstance(writes, dict):
            self._written.update(writes)

    def see_interrupt(self, interrupt: Any, step: str, node: str, reached_top: bool) -> None:
        schema = getattr(interrupt, "response_schema", None)
        schema = jsonable(schema) if isinstance(schema, dict) else None
        asked = e.Interrupt(
            id=interrupt.id, value=jsonable(interrupt.value), step=step, node=node, response_schema=schema
        )
        innermost = self._asked.setdefault(asked.id, asked)
        if reached_top:
            self._waiting[asked.id] = innermost

    def see_error(self, error: BaseException, step: str, node: str) -> None:
        self._errors.append((error, step, node))

    def see_end(self, output: Any, stopped_early: bool, is_entrypoint: bool) -> None:
        self._output, self._stopped_early, self._is_entrypoint = output, stopped_early, is_entrypoint
