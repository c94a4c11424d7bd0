"""Decides what a fork must ask about, so that a tool with side effects never runs a second time unasked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from glassloop.config.agent_setup import AgentSetup
from glassloop.log.events import Guard
from glassloop.log.turn import Turn
from glassloop.runtime.engine import Engine
from glassloop.runtime.standing import approved_calls, calling_by_themselves

if TYPE_CHECKING:
    from glassloop.runtime.builtin import BuiltInEngine


def guard_for_fork(attempts: Sequence[Turn], engine: Engine, setup: AgentSetup, run_again: bool) -> Guard:
    """Covers each tool that the original turn called, unless it is harmless or the fork will ask for approval anyway.

    With `run_again` the user has allowed repeats, so only what needed approval is still covered.
    """
    reviewed = {review.request.name for turn in attempts for review in turn.decisions.reviews}
    called = {call.name for turn in attempts for call in turn.tool_calls.values()} - harmless_tools(engine)
    tools = reviewed if run_again else reviewed | called | set(attempts[0].start.guard.tools)
    if engine.can.configure:
        return Guard(tools=tuple(sorted(tools - _needing_approval(engine, setup))))
    # The graph asks about new calls as it did before, but a copied checkpoint may hold an approval that was used.
    calls = [call for turn in attempts for call in (*approved_calls(turn), *turn.start.guard.calls)]
    tools -= reviewed
    nodes = set() if run_again else set(attempts[0].start.guard.steps)
    for turn in attempts:
        made = {call.id for call in turn.tool_calls.values() if call.name in tools}
        nodes.update(step.node for step in calling_by_themselves(turn, made))
    return Guard(tools=tuple(sorted(tools)), calls=tuple(dict.fromkeys(calls)), steps=tuple(sorted(nodes)))


def harmless_tools(engine: Engine) -> set[str]:
    """Those known to have no side effects. Nothing is known of the tools in a user's graph."""
    return {name for name, has_effects in _side_effects(engine).items() if not has_effects}


def _needing_approval(engine: Engine, setup: AgentSetup) -> set[str]:
    if "approval" in setup.middleware and setup.needs_approval is not None:
        return set(setup.needs_approval)
    asks = "approval" in setup.middleware or setup.agent == "approve"
    return {name for name, has_effects in _side_effects(engine).items() if has_effects and asks}


def _side_effects(engine: Engine) -> dict[str, bool]:
    if not engine.can.configure:
        return {}
    from glassloop.agent.tools import has_side_effects

    return {name: has_side_effects(tool) for name, tool in cast("BuiltInEngine", engine).toolbox.tools.items()}
