"""Whether two turns did the same, and if not, what first differed. It is worked out from their logs alone."""

from .first_difference import against, verdict_on
from .on_replay import verdict_on_replay
from .unchecked import changed_tools, unchecked_lines
from .verdict import RECORDING, TODAY, Side, UncheckedTool, Verdict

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
