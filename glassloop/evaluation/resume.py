"""The `__resume` column: a case's answer to an approval or an interrupt."""

from dataclasses import dataclass
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.log import approval
from glassloop.log.decisions import BREAKPOINT
from glassloop.log.events import Interrupt
from glassloop.log.to_json import to_json
from glassloop.runtime.check_decisions import json_or_text

APPROVE, REJECT = "approve", "reject"


@dataclass(frozen=True)
class Resume:
    decision: str = ""  # `APPROVE` or `REJECT`, for every call that waits
    answer: Any = None  # if there is no decision

    def __str__(self) -> str:
        return self.decision or to_json(self.answer)

    def answer_to(self, interrupt: Interrupt) -> Any:
        if not self.decision:
            return self.answer
        if requests := approval.requests_in(interrupt):
            decision = approval.approve() if self.decision == APPROVE else approval.reject("")
            return approval.answer_to(interrupt, [decision] * len(requests))
        if self.decision == APPROVE:
            return APPROVE
        if interrupt.id == BREAKPOINT:
            raise UsageError("The graph was compiled to pause here, and can only go on. Write approve in __resume.")
        # To `if interrupt(...)`, the word would be true.
        raise UsageError('The graph asks a question of its own. Write its answer as JSON, such as false or "reject".')


def read_resume(cell: Any) -> Resume:
    if not isinstance(cell, str):
        return Resume(answer=cell)
    if cell.strip().lower() in (APPROVE, REJECT):
        return Resume(decision=cell.strip().lower())
    answer = value_of(cell)
    if answer == cell and cell.lstrip().startswith(("{", "[")):
        raise UsageError('__resume is not valid JSON. Write it like {"approved": true}, or put text in double quotes.')
    return Resume(answer=answer)


def value_of(cell: str) -> Any:
    """A cell as JSON if it is that, and else as text. A spreadsheet writes true and false in capitals."""
    return json_or_text(cell.lower() if cell.lower() in ("true", "false") else cell)
