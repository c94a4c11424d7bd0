"""Whether two turns did the same, and if not, what first differed. It is worked out from their logs alone."""

from .first_difference import against, verdict_on
from .replayed import verdict_on_replay
from .types import RECORDING, TODAY, Side, UncheckedTool, Verdict
from .unchecked import changed_tools, unchecked_lines

__all__ = [
    "RECORDING",
    "TODAY",
    "Side",
    "UncheckedTool",
    "Verdict",
    "against",
    "changed_tools",
    "unchecked_lines",
    "verdict_on",
    "verdict_on_replay",
]
