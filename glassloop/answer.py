"""What `glassloop.ask` returns."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Answer:
    text: str
    outcome: str  # "answered", "waiting" for approval, or how else the turn ended, such as "failed" or "limit"
    detail: str  # why, if it was not answered
    thread: str
    steps: tuple[str, ...]  # the nodes that ran
    output: Any = field(default=None, compare=False, repr=False)  # what the graph returned, as JSON data
