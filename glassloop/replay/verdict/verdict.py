"""A verdict, and the two sides that it is about."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from glassloop.log import events as e
from glassloop.log.turn import Turn
from glassloop.replay.matching.difference import Difference
from glassloop.replay.matching.ignoring import Ignored
from glassloop.replay.recorded_turn import RecordedTurn

RECORDING, TODAY = "The recording", "today's code"  # the titles of a replay's sides
CALL_NOUNS: dict[type[e.Event], str] = {
    e.ModelStarted: "model call",
    e.HttpSent: "HTTP request",
    e.RetrievalStarted: "retrieval",
    e.EmbeddingStarted: "embedding",
    e.ToolStarted: "tool call",
    e.MemoryUsed: "store call",
}


@dataclass(frozen=True)
class Side:
    title: str
    conversation: str
    recorded: RecordedTurn

    @property
    def turn(self) -> Turn:
        return self.recorded.turn

    @property
    def finished(self) -> bool:
        """A turn that met a limit counts only where our model boundary can set that limit again."""
        finishes = ("answered", "limit") if self.recorded.rules.has_boundaries else ("answered",)
        return self.turn.end is not None and self.turn.end.outcome in finishes

    @property
    def in_a_sentence(self) -> str:
        return self.title.lower() if self.title == RECORDING else self.title

    def node_of(self, step: str) -> str:
        return self.turn.steps[step].node if step in self.turn.steps else ""


@dataclass(frozen=True)
class UncheckedTool:
    """A call that was given its recorded result, so its code did not run."""

    name: str
    kind: Literal["tool", "retriever", "embedder"] = "tool"
    inside: Counter[str] = field(default_factory=Counter)  # the calls that it made then, by kind: "model call"
    changed: bool = False  # its source, since the recording


@dataclass(frozen=True)
class Verdict:
    kind: Literal["same", "different", "undecided"]
    text: str
    difference: Difference | None = None
    titles: tuple[str, str] = ("", "")  # of the two sides that differ
    ignored: tuple[Ignored, ...] = ()
    notes: tuple[str, ...] = ()  # changes that do no harm, such as a renamed node
    unchecked: tuple[UncheckedTool, ...] = ()
