"""Turns of a chat as rows for a file of cases."""

from collections.abc import Sequence

from glassloop.config.keys import hide_keys
from glassloop.log import approval
from glassloop.log import events as e
from glassloop.log.to_json import as_text, to_json
from glassloop.log.turn import Turn
from glassloop.user_graphs.check_inputs import object_in

from .case_files.columns import CONTEXT, RESUME, THREAD

Cells = dict[str, str]


def rows_for(turns: Sequence[Turn], thread: str, checks: Cells, usual_context: str) -> list[Cells]:
    """The last row gets `checks`. `thread` names them if there are several.

    Of a turn's context, only what differs from the usual one is written, so that `--context` can still change the rest.
    """
    usual, rows = object_in(usual_context, "context"), list[Cells]()
    for turn in turns:
        if turn.start.retry and rows:  # it asks the last question again
            rows.pop()
        context = object_in(turn.setup.context, "context")
        row = {"input": turn.question, "expected": "", "tools": ""}
        row |= {CONTEXT + name: as_text(value) for name, value in context.items() if usual.get(name) != value}
        rows.append(row | ({RESUME: resume} if (resume := _resume_of(turn)) else {}))
    rows[-1] |= checks
    if len(rows) > 1:
        rows = [row | {THREAD: thread} for row in rows]
    return [{name: hide_keys(cell.strip()) for name, cell in row.items()} for row in rows]


def _resume_of(turn: Turn) -> str:
    """What the person answered, if one cell can say it. Otherwise the case is left to wait, and nothing is approved."""
    asked = {each.id: each for event in turn.events if isinstance(event, e.TurnPaused) for each in event.interrupts}
    said = set()
    for resumed in (event for event in turn.events if isinstance(event, e.TurnResumed)):
        for name, answer in resumed.answers.items():
            kinds = (
                {decision["type"] for decision in approval.decisions_in(asked[name], answer)} if name in asked else ()
            )
            said.add(next(iter(kinds)) if kinds in ({"approve"}, {"reject"}) else to_json(answer))
    return said.pop() if len(said) == 1 else ""
