"""What an agent did for one case, in the form that checks and evaluators read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from glassloop.log import events as e
from glassloop.log.cost import Cost, call_costs
from glassloop.log.outside_calls import Retrieval
from glassloop.log.to_json import as_text
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply, ToolCall
from glassloop.store.conversations import Store

from .output import answer_of, output_of

MEMORIES_NAMED = 3


@dataclass
class CaseTurn:
    store: Store
    conversation: str
    turn: Turn
    since: float = 0  # when the case began, if it only resumed the turn

    @cached_property
    def answer(self) -> str:
        """Of a turn that is paused, it is what the graph asks."""
        if self.turn.pause:
            return "\n".join(as_text(interrupt.value) for interrupt in self.turn.pause.interrupts)
        return answer_of(self.turn)

    @cached_property
    def output(self) -> Any:
        return output_of(self.store, self.conversation, self.turn)

    @property
    def replies(self) -> list[Reply]:
        return [reply for reply in self.turn.replies if reply.started >= self.since]

    @cached_property
    def calls(self) -> list[ToolCall]:
        """In order, whether a model asked for them or a node made them. `turn.tool_calls` loses those with one id."""
        asked = [(reply.started, call) for reply in self.turn.replies for call in reply.calls]
        made = [(call.started, call) for step in self.turn.steps.values() for call in step.tool_calls]
        each_once = {id(call): (call.started or at, call) for at, call in asked + made}
        return [call for _, call in sorted(each_once.values(), key=lambda timed: timed[0])]

    @property
    def retrievals(self) -> list[Retrieval]:
        """Without those that a retriever made for itself, as what counts is what the graph got."""
        calls = self.turn.outside_calls.values()
        return [call for call in calls if isinstance(call, Retrieval) and not call.start.within]

    @property
    def seconds(self) -> float:
        return self.turn.events[-1].at - (self.since or self.turn.start.at)

    @property
    def tokens(self) -> tuple[int, int]:
        return sum(reply.tokens[0] for reply in self.replies), sum(reply.tokens[1] for reply in self.replies)

    @cached_property
    def cost(self) -> Cost:
        return sum(call_costs(self.turn, self.replies), Cost())

    @property
    def models(self) -> list[str]:
        about = ((reply.original or {}).get("response_metadata", {}) for reply in self.replies if not reply.embedding)
        return [str(name) for each in about if (name := each.get("model_name") or each.get("model"))]


def memories_from_elsewhere(turns: Sequence[Turn]) -> str:
    """A warning, if the last of a conversation's turns read memories that the conversation had not written."""
    written, foreign = set[tuple[str, ...]](), dict[str, None]()
    for turn in turns:
        foreign.clear()
        for use in (event for event in turn.events if isinstance(event, e.MemoryUsed)):
            if use.action == "put":
                written.add((*use.namespace, use.key))
            items = [item for item in use.found if isinstance(item, dict)]
            for address in ((*item.get("namespace", ()), item.get("key", "")) for item in items):
                if address not in written:
                    foreign["/".join(map(str, address))] = None
    if not foreign:
        return ""
    more = f" and {len(foreign) - MEMORIES_NAMED:,} more" if len(foreign) > MEMORIES_NAMED else ""
    return f"It read memories that it did not write: {', '.join(list(foreign)[:MEMORIES_NAMED])}{more}."
