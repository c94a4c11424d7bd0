"""One fault that was found in a turn."""

from dataclasses import dataclass
from typing import Any

from ..turn_parts import Step


@dataclass(frozen=True)
class Finding:
    step: Step  # where it is shown
    happened: str  # one sentence
    mend: str  # one sentence
    evidence: dict[str, Any]  # values from the log, each under a caption
    subject: str = ""  # the key, channel or tool that it is about, if one node can have several
    kind: str = ""  # `findings_in` fills it in
