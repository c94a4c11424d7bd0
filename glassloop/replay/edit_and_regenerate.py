"""Editing a message and regenerating an answer. Each makes a fork, which is another version of the same chat."""

from collections.abc import Sequence
from contextlib import suppress

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.log import events as e
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step
from glassloop.runtime.engine import Engine, RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Conversation

from .fork import Changes, fork


def edit_message(
    runner: Runner, conversation: str, turn: Turn, question: str, setup: AgentSetup, controls: RunControls, new: str
) -> str:
    return fork(runner, conversation, turn, None, Changes(setup, question, as_version=True), controls, new)


def regenerate(
    runner: Runner, conversation: str, turn: Turn, setup: AgentSetup, controls: RunControls, new: str
) -> str:
    """Does as much of the turn again as it safely can: all that came after its last side effect."""
    changes = Changes(setup, as_version=True)
    if setup.graph == turn.setup.graph and (step := _after_side_effects(turn, runner.engine_for(setup))):
        with suppress(UsageError):  # the checkpoint is gone, as it is after an import
            return fork(runner, conversation, turn, step, changes, controls, new)
    return fork(runner, conversation, turn, None, changes, controls, new)


def versions_of_turn(family: Sequence[Conversation], conversation: str, number: int) -> list[str]:
    """One conversation for each version of this turn, the oldest version first. It includes `conversation` itself.

    Versions share all that came before the turn. Where several chats share a version, the one used last stands for it.
    """
    by_id = {each.id: each for each in family}

    def made_in(chat: str, turn: int) -> str:
        """The conversation in which this turn ran, and from which the others copied it."""
        while (found := by_id.get(chat)) and found.version_of not in ("", chat) and found.parent_turn > turn:
            chat = found.parent
        return chat

    def history(chat: str) -> str:
        return made_in(chat, number - 1) if number else ""

    alike = [each for each in family if history(each.id) == history(conversation)]
    latest = {made_in(each.id, number): each.id for each in sorted(alike, key=lambda each: each.updated)}
    latest[made_in(conversation, number)] = conversation
    return [latest[version] for version in dict.fromkeys(made_in(each.id, number) for each in alike)]


def _after_side_effects(turn: Turn, engine: Engine) -> Step | None:
    """The first step that asked the model after the last side effect, or the last decision on one. None if no such."""
    harmless = engine.harmless_tools()
    risky = {call.id for call in turn.tool_calls.values() if call.name not in harmless}
    done = [review.place for review in turn.decisions.reviews]
    done += [n for n, event in enumerate(turn.events) if isinstance(event, e.ToolFinished) and event.call in risky]
    if not (done or turn.start.retry):  # a retry goes on from what an earlier attempt did
        return None
    later = turn.events[max(done, default=0) :]
    steps = (turn.steps[event.step] for event in later if isinstance(event, e.StepStarted))
    return next((step for step in steps if step.replies and (engine.can.fork_inside or not step.parent)), None)
