"""A fork is a new conversation: the earlier turns are copied, and one turn is run again from a chosen step."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.log import events as e
from glassloop.log.history import CRASHED, UNKNOWN
from glassloop.log.parts import Step, ToolCall
from glassloop.log.turn import Turn
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Conversation, new_id

from .player import Player
from .recording import Result, recording_of
from .tape import LooseTape

CATCH_UP = 5  # seconds


@dataclass(frozen=True)
class Changes:
    setup: AgentSetup
    question: str | None = None
    results: Mapping[str, str] = field(default_factory=dict)  # by the id of the call
    run_again: bool = False  # the tool calls of the chosen step, whose results are otherwise kept


def fork(
    runner: Runner, conversation: str, turn: Turn, step: Step | None, changes: Changes, controls: RunControls
) -> str:
    """Gives the new conversation's id, with its turn running. With no step, the whole turn runs afresh."""
    store = runner.store
    if not (original := store.find(conversation)):
        raise UsageError("This conversation has been deleted, so it cannot be forked.")
    if turn.running:
        raise UsageError("This turn is still running. Wait for it or stop it, then fork.")
    runner.engine_for(changes.setup).describe(changes.setup)
    recording = recording_of(turn, *store.before(conversation, turn.number)).before(cut(turn, step, changes.run_again))
    recording = replace(recording, results=[_kept(result, turn, changes) for result in recording.results])
    earlier = store.turns(conversation, last=turn.number - 1)
    if changes.question not in (None, turn.question):
        asked = turn
        while asked.start.retry and earlier:  # or the old question would stay in the history
            asked = earlier.pop()
    new = Conversation(new_id(), f"Fork of {original.title}", parent=conversation, parent_turn=len(earlier))
    store.create(new, [each.events for each in earlier])
    try:
        player = Player(runner, new.id, LooseTape(recording), changes.setup, controls, changes.question)
    except BaseException:
        store.delete(new.id)
        raise
    threading.Thread(target=player.play, name="fork", daemon=True).start()
    if recording.decisions or recording.edits:  # so that nobody is shown a pause that is about to be answered
        player.caught_up.wait(CATCH_UP)
    return new.id


def calls_at(turn: Turn, step: Step) -> list[ToolCall]:
    """The tool calls of the step, and of those that ran beside it."""
    return [call for each in step.beside or [step.id] for call in turn.steps[each].tool_calls]


def cut(turn: Turn, step: Step | None, run_again: bool = False) -> int:
    """The place among the turn's events from which a fork at this step runs for real."""
    if not step:
        return 0
    wave = step.beside or [step.id]

    def places(*kinds: type[e.StepStarted | e.ModelStarted | e.ToolStarted]) -> list[int]:
        return [place for place, event in enumerate(turn.events) if isinstance(event, kinds) and event.step in wave]

    if not run_again and (calls := places(e.ToolStarted)):
        return calls[-1] + 1
    return (places(e.ModelStarted, e.ToolStarted) or places(e.StepStarted))[0]


def will_run(turn: Turn, step: Step) -> list[ToolCall]:
    """The calls that a fork at this step makes for real, though their replies come from the recording."""
    before = Turn(turn.number, turn.events[: cut(turn, step)])
    return [call for call in before.tool_calls.values() if not (call.started or call.message)]


def result_text(call: ToolCall) -> str:
    """What a fork tells the model of this call, unless it is edited."""
    return call.result if call.message else CRASHED if call.status == "crashed" else UNKNOWN


def _kept(result: Result, turn: Turn, changes: Changes) -> Result:
    """A call that began is never run again, even if it gave no result."""
    call = turn.tool_calls[result.call]
    text = changes.results.get(call.id)
    if text is not None and (text != result_text(call) or call.result_edited):
        return replace(result, message={"content": text})
    return result if result.message else replace(result, message={"content": result_text(call), "status": "error"})
