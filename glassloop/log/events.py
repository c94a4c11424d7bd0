"""All that can happen in a turn. These are stored and exported, so a change here is a change of format."""

import time
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.frozen import Frozen

from .delta import Delta
from .shape import Shape
from .to_json import Message

Outcome = Literal["answered", "failed", "stopped", "interrupted", "limit", "declined", "diverged"]


class Timed(Frozen):
    at: float = Field(default_factory=lambda: round(time.time(), 4))


# The turn


class Guard(Frozen):
    """What a fork or a retry must ask about before it runs, because it may have taken effect already."""

    tools: tuple[str, ...] = ()  # any call to one of these
    calls: tuple[str, ...] = ()  # and these calls, by id
    cleared: tuple[str, ...] = ()  # but not these


class TurnStarted(Timed):
    kind: Literal["turn_started"] = "turn_started"
    question: str
    setup: AgentSetup
    retry: bool = False  # the question is already in the history
    holds_answers: bool = False
    guard: Guard = Guard()
    closes_calls: bool = False  # it begins by answering the history's open tool calls with "outcome unknown"


class Waiting(Timed):
    """Why nothing runs yet: a download, a model that loads, a queue. Empty text ends the wait."""

    kind: Literal["waiting"] = "waiting"
    text: str
    done: int = 0
    total: int = 0


class GraphBuilt(Timed):
    kind: Literal["graph_built"] = "graph_built"
    shape: Shape


class Interrupt(Frozen):
    id: str
    value: Any
    step: str = ""  # the innermost one that asked
    node: str = ""
    response_schema: dict[str, Any] | None = None


class TurnPaused(Timed):
    kind: Literal["turn_paused"] = "turn_paused"
    interrupts: tuple[Interrupt, ...]


class Decided(Timed):
    """One of the several decisions that a pause waits for. The turn resumes when the last is in."""

    kind: Literal["decided"] = "decided"
    interrupt: str
    place: int  # among the interrupt's requests for approval
    answer: Any


class TurnResumed(Timed):
    kind: Literal["turn_resumed"] = "turn_resumed"
    answers: dict[str, Any]  # by the interrupt's id


class TurnEnded(Timed):
    kind: Literal["turn_ended"] = "turn_ended"
    outcome: Outcome
    message: str = ""
    step: str = ""  # the one that failed
    traceback: str = ""
    output: Any = None  # what a user's own graph gave, if that is data and not a reply


# Steps. `step` is LangGraph's id for the task.


class StepStarted(Timed):
    kind: Literal["step_started"] = "step_started"
    step: str
    node: str
    parent: str = ""  # the step whose subgraph this one is in


class StepRetried(Timed):
    kind: Literal["step_retried"] = "step_retried"
    step: str
    reason: str


class Routed(Timed):
    kind: Literal["routed"] = "routed"
    step: str
    router: str
    returned: tuple[str, ...]


class StepFinished(Timed):
    kind: Literal["step_finished"] = "step_finished"
    step: str
    status: Literal["done", "paused", "failed"] = "done"
    writes: Any = None
    cached: bool = False
    error: str = ""


class StateChanged(Timed):
    kind: Literal["state_changed"] = "state_changed"
    delta: Delta  # from the conversation's previous top-level state
    inside: str = ""  # the step whose subgraph has this state
    seed: bool = False  # what the turn starts from
    revised: tuple[str, ...] = ()  # ids of the messages that changed, and so are not new


class Noted(Timed):
    """A custom event, from a node or from middleware."""

    kind: Literal["noted"] = "noted"
    step: str
    name: str
    data: Any = None


# Model calls


class ModelStarted(Timed):
    kind: Literal["model_started"] = "model_started"
    call: str
    step: str
    hidden: bool = False  # tagged `nostream`, so it is no part of the chat


class Trimmed(Timed):
    kind: Literal["trimmed"] = "trimmed"
    call: str
    turns: int


class RequestSent(Timed):
    kind: Literal["request_sent"] = "request_sent"
    call: str
    delta: Delta  # from the conversation's previous request
    url: str = ""  # empty if the body could not be captured, and is rebuilt
    replayed: bool = False  # answered from a recording, so never sent


class Token(Timed):
    kind: Literal["token"] = "token"
    call: str
    text: str = ""
    reasoning: str = ""


class Repaired(Timed):
    kind: Literal["repaired"] = "repaired"
    call: str
    repairs: tuple[str, ...]
    raw: Message


class ModelReplied(Timed):
    kind: Literal["model_replied"] = "model_replied"
    call: str
    message: Message
    first_token: float | None = None


class ModelCutOff(Timed):
    kind: Literal["model_cut_off"] = "model_cut_off"
    call: str
    reason: str = ""
    text: str = ""
    reasoning: str = ""


class Retrying(Timed):
    """An attempt at a model call or a tool call met a fault that may pass."""

    kind: Literal["retrying"] = "retrying"
    call: str
    reason: str
    wait: float = 0  # 0 after the last attempt


# Tool calls


class ToolStarted(Timed):
    kind: Literal["tool_started"] = "tool_started"
    call: str
    step: str
    name: str
    args: Any


class ToolFinished(Timed):
    kind: Literal["tool_finished"] = "tool_finished"
    call: str
    message: Message
    cut_from: int = 0  # the result's length, if it was cut
    replayed: bool = False


class ToolCrashed(Timed):
    kind: Literal["tool_crashed"] = "tool_crashed"
    call: str
    error: str


class Rejected(Timed):
    """A replayed call that the user rejected in the recording."""

    kind: Literal["rejected"] = "rejected"
    call: str


# The debugger

EditedPart = Literal["arguments", "result", "text", "channel"]


class Held(Timed):
    kind: Literal["held"] = "held"
    step: str
    briefly: bool = False  # slow motion, which goes on by itself
    calls: tuple[str, ...] = ()  # the guarded calls that it is held for


class Edit(Frozen):
    part: EditedPart
    target: str  # the id of a tool call or of a message, or a channel's name
    value: Any
    was: Any = None


class Continued(Timed):
    """The user lets held steps run, with these edits. It is stored before the graph hears of it."""

    kind: Literal["continued"] = "continued"
    steps: tuple[str, ...]
    edits: tuple[Edit, ...] = ()


class Edited(Timed):
    kind: Literal["edited"] = "edited"
    target: str  # as in `Edit`
    value: Any
    part: EditedPart | None = None  # version 1 did not say


class EditRefused(Timed):
    kind: Literal["edit_refused"] = "edit_refused"
    reason: str
    withdrawn: bool = False  # the edits had been stored, and no longer stand


class Released(Timed):
    kind: Literal["released"] = "released"
    step: str


Event = Annotated[
    TurnStarted
    | Waiting
    | GraphBuilt
    | TurnPaused
    | Decided
    | TurnResumed
    | TurnEnded
    | StepStarted
    | StepRetried
    | Routed
    | StepFinished
    | StateChanged
    | Noted
    | ModelStarted
    | Trimmed
    | RequestSent
    | Token
    | Repaired
    | ModelReplied
    | ModelCutOff
    | Retrying
    | ToolStarted
    | ToolFinished
    | ToolCrashed
    | Rejected
    | Held
    | Continued
    | Edited
    | EditRefused
    | Released,
    Field(discriminator="kind"),
]

FLEETING = (Token, Waiting)  # shown, but never stored


@cache
def _reader() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def parse_event(text: str | bytes) -> Event:
    return _reader().validate_json(text)
