"""Lines up the steps of several turns, and says how their graphs differ in shape."""

from collections.abc import Callable, Sequence

from glassloop.log.captions import listed_steps
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step

from .verdict import Side

Row = list[list[Step]]  # for each turn, its steps at this point of the loop


def aligned(turns: Sequence[Turn]) -> list[Row]:
    """Each model call gets a row, as does each round of tools. Other steps get rows between them."""
    rows: dict[tuple[int, int], Row] = {}
    for column, turn in enumerate(turns):
        calls, phase = 0, 3
        for step in listed_steps(turn):
            if any(not reply.hidden for reply in step.replies):
                calls, phase = calls + 1, 0
            elif step.tool_calls:
                phase = 2
            else:
                phase |= 1
            rows.setdefault((calls, phase), [[] for _ in turns])[column].append(step)
    return [rows[key] for key in sorted(rows)]


def shape_notes(sides: Sequence[Side]) -> list[str]:
    """One sentence for each trait on which the sides disagree. Names from the graphs are in backticks.

    The traits are those of a ReAct loop, which a user's graph need not be.
    """
    notes = []
    for subject, trait in () if any(side.turn.setup.graph for side in sides) else TRAITS.items():
        having: dict[str, list[str]] = {}
        for side in sides:
            if value := trait(side.turn):
                having.setdefault(value, []).append(side.title)
        if len(having) > 1:
            notes.append(f"{subject} {'; '.join(f'{value} in {_and(titles)}' for value, titles in having.items())}.")
    return notes


def _model_node(turn: Turn) -> str:
    steps = (step for step in turn.steps.values() if any(not reply.hidden for reply in step.replies))
    return next((step.node for step in steps), "")


def _tools_steps(turn: Turn) -> list[Step]:
    return [step for step in turn.steps.values() if step.tool_calls]


def _name_of_model_node(turn: Turn) -> str:
    return f"`{node}`" if (node := _model_node(turn)) else ""


def _router(turn: Turn) -> str:
    routers = dict.fromkeys(f"`{route.router}`" for step in turn.steps.values() for route in step.routes[:1])
    if routers:
        return f"the router {next(iter(routers))}"
    if not turn.answered:
        return ""
    return "a plain `if`" if turn.trail.shape.entrypoints else "the channel that a node writes to"


def _tool_dispatch(turn: Turn) -> str:
    if not _tools_steps(turn):
        return ""
    if any(target.startswith("Send(") for step in turn.steps.values() for r in step.routes for target in r.returned):
        return "as one `Send` each"
    return "as one task each" if turn.trail.shape.entrypoints else "together in one step"


def _way_back(turn: Turn) -> str:
    if not (steps := _tools_steps(turn)) or not any(step.routes for step in turn.steps.values()):
        return ""
    edges = [edge for edge in turn.trail.shape.edges if edge.source == steps[0].node]
    return "conditional, so that a tool can end the run," if any(edge.conditional for edge in edges) else "fixed"


def _other_nodes(turn: Turn) -> str:
    if not turn.answered:
        return ""
    core = {_model_node(turn), *(step.node for step in _tools_steps(turn))}
    return _and(list(dict.fromkeys(f"`{s.node}`" for s in listed_steps(turn) if s.node not in core))) or "none"


def _and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


TRAITS: dict[str, Callable[[Turn], str]] = {
    "The node that calls the model is named": _name_of_model_node,
    "The next step is chosen by": _router,
    "Tool calls run": _tool_dispatch,
    "The edge back from the tools is": _way_back,
    "Further nodes that ran:": _other_nodes,
}
