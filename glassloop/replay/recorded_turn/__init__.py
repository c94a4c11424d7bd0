"""What a turn got from outside its graph: replies, tools' results, memories, and what a person decided."""

from .edits import message_ids, progress_of
from .parts import (
    RecordedDecision,
    RecordedMemoryUse,
    RecordedOutsideCall,
    RecordedPart,
    RecordedQuestion,
    RecordedRequest,
    RecordedToolCall,
    RecordedTurn,
    comparable_question,
)
from .reader import ALL_TOOLS, read_turn, read_turns
from .rules import Rules, rules_for
from .step_paths import CallOrder, StepPaths

__all__ = [
    "ALL_TOOLS",
    "CallOrder",
    "RecordedDecision",
    "RecordedMemoryUse",
    "RecordedOutsideCall",
    "RecordedPart",
    "RecordedQuestion",
    "RecordedRequest",
    "RecordedToolCall",
    "RecordedTurn",
    "Rules",
    "StepPaths",
    "comparable_question",
    "message_ids",
    "progress_of",
    "read_turn",
    "read_turns",
    "rules_for",
]
