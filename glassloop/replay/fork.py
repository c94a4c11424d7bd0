"""A fork is a new conversation: the earlier turns are copied, and one turn goes on differently from a chosen step.

Only the way to that step depends on the engine. A built-in graph keeps no checkpoints, so it runs up to the step on
the turn's recording, which also lets it change implementation. A user's graph goes on from a copy of its checkpoint,
which is first made again from the recording if the conversation was imported or watched.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS
from glassloop.config.errors import UsageError
from glassloop.log import events as e
from glassloop.log.decisions import FORK
from glassloop.log.program_call import ProgramCall, program_calls
from glassloop.log.repair_history import CRASHED, UNKNOWN
from glassloop.log.to_json import state_of
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step, ToolCall
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Conversation, new_id
from glassloop.store.titles import title_for
from glassloop.user_graphs.engine import Moment, NoCheckpoint, UserGraphEngine

from .fork_from_recording import rebuilt_up_to
from .playback.edits_to_make import counterpart
from .playback.player import Player
from .playback.tape import OnMiss, ReplayTape
from .recorded_turn import RecordedToolCall, progress_of, read_turn

CATCH_UP = 5  # seconds
MOST_RESULTS = 4  # offered for editing, where all earlier ones could be
TITLE = "Fork of "
AFRESH = "A new question starts the turn afresh, so an edited result or state cannot apply. Change only one of them."


@dataclass(frozen=True)
class Changes:
    setup: AgentSetup
    question: str | None = None
    results: Mapping[str, str] = field(default_factory=dict)  # by the id of the call
    update: Mapping[str, Any] = field(default_factory=dict)  # by channel; it goes through the reducers
    run_again: bool = False  # unasked: the chosen step's calls in a built-in graph, and any call in a user's
    as_version: bool = False  # of the original, which it then stands for in the list of chats


def fork(
    runner: Runner,
    conversation: str,
    turn: Turn,
    step: Step | None,
    changes: Changes,
    controls: RunControls,
    new: str = "",
) -> str:
    """Gives the new conversation's id, with its turn running. With no step, or a new question, the turn starts afresh.

    `new` is the id to give it. If that exists, this is a repeated click, and nothing is done.
    """
    if new and runner.store.find(new):
        return new
    if turn.running:
        raise UsageError("This turn is still running. Wait for it or stop it, then fork.")
    engine = runner.engine_for(changes.setup)
    if isinstance(engine, UserGraphEngine) and changes.setup.context == turn.setup.context:
        changes = replace(changes, setup=engine.fitted(changes.setup))
    engine.describe(changes.setup)
    changes = replace(changes, results=_changed_results(turn, changes.results))
    step = step if changes.question in (None, turn.question) else None
    if not step and (changes.results or changes.update):
        raise UsageError(AFRESH)
    if changes.results and engine.can.configure and not (agent := AGENTS[changes.setup.agent]).runs_tools:
        raise UsageError(f"“{agent.title}” runs no tools, so it cannot use an edited result. Choose another agent.")
    if step:
        engine.check_update(changes.setup, step.node, changes.update)
    if changes.run_again and step and changes.results.keys() & {call.id for call in _calls_at(turn, step)}:
        raise UsageError("A tool that runs again gives a result of its own. Either edit the result, or run it again.")

    making = _Fork(runner, conversation, new or new_id(), runner.attempts(conversation, turn), changes, controls)
    try:
        if not step:
            making.start_afresh()
        elif making.checkpoints:
            try:
                making.go_on_from_checkpoint(step, turn)
            except NoCheckpoint:
                making.go_on_from_rebuilt_thread(step)
        else:
            making.replay_up_to(step)
    except BaseException:
        runner.delete_version(making.new)
        raise
    return making.new


def fork_before(runner: Runner, conversation: str, turn: Turn, new: str = "", as_version: bool = False) -> str:
    """A new conversation with only what came before this turn's question. Nothing runs."""
    attempts = runner.attempts(conversation, turn)
    making = _Fork(
        runner, conversation, new or new_id(), attempts, Changes(turn.setup, as_version=as_version), RunControls()
    )
    if not runner.store.find(making.new):
        making.copy(Moment(attempts[0]))
    return making.new


def fork_after(runner: Runner, conversation: str, new: str, go_on: Callable[[str], None]) -> str:
    """A new conversation with all of this one's turns. `go_on` is given its id, and starts the next turn there."""
    if runner.store.find(new):  # a repeated click
        return new
    if not (last := runner.store.last_turn(conversation)) or last.running:
        raise UsageError("This turn is still running. Wait for it or stop it, then fork.")
    making = _Fork(runner, conversation, new, [last], Changes(last.setup), RunControls())
    try:
        making.copy(Moment(Turn(last.number + 1, [last.start])))
        go_on(new)
    except BaseException:
        runner.delete_version(new)
        raise
    return new


def editable_results(runner: Runner, turn: Turn, step: Step) -> list[ToolCall]:
    """The calls whose results a fork at this step can replace."""
    if not isinstance(runner.engine_for(turn.setup), UserGraphEngine):
        return _calls_at(turn, step)
    before = Turn(turn.number, turn.events[: _start_of(turn, step)])
    return [call for call in before.tool_calls.values() if call.message][-MOST_RESULTS:]


def result_text(call: ToolCall) -> str:
    """What a fork tells the model of this call, unless it is edited."""
    return call.result if call.message else CRASHED if call.status == "crashed" else UNKNOWN


@dataclass
class _Fork:
    runner: Runner
    original: str
    new: str
    attempts: Sequence[Turn]  # the forked turn, after any turns of which it is a retry
    changes: Changes
    controls: RunControls
    rebuilt: str = ""  # the conversation to copy from, if not the original

    @property
    def turn(self) -> Turn:
        return self.attempts[-1]

    @property
    def checkpoints(self) -> UserGraphEngine | None:
        engine = self.runner.engine_for(self.turn.setup)
        return engine if isinstance(engine, UserGraphEngine) else None

    def start_afresh(self) -> None:
        setup, question = self.changes.setup, self.changes.question
        question = self.turn.question if question is None else question
        self.runner.engine_for(setup).check_input(setup, question)
        self.copy(Moment(self.attempts[0]))
        allowed, files = self._allowed_repeats(), self.turn.start.attachments
        controls = replace(self.controls, program_call=self._program_call(question))
        self.runner.ask(self.new, question, setup, controls, allowed_repeats=allowed, attachments=files)

    def replay_up_to(self, step: Step) -> None:
        turn, changes = self.turn, self.changes
        recorded = read_turn(turn, *self.runner.store.before(self.original, turn.number))
        recorded = recorded.before(_live_from(turn, step, changes.run_again))
        recorded = replace(recorded, tool_calls=[_kept(call, turn, changes) for call in recorded.tool_calls])
        allowed = self._allowed_repeats(_calls_at(turn, step))
        self.copy(Moment(turn))
        paced_from = progress_of(turn.events[: _start_of(turn, step)])
        tape = ReplayTape([recorded], OnMiss.RUN_IT, any_prompt=True)
        player = Player(self.runner, self.new, tape, changes.setup, self.controls, allowed, paced_from=paced_from)
        threading.Thread(target=player.play, name=f"fork {self.new}", daemon=True).start()
        # Wait, so that nobody is shown a pause that is about to be answered.
        if recorded.decisions or recorded.tool_calls or player.stepping:
            player.caught_up.wait(CATCH_UP)
        if player.feed.turn.end and (fault := tape.unused_edit()):
            raise UsageError(fault)

    def go_on_from_checkpoint(self, step: Step, turn: Turn) -> None:
        """The new conversation is made as one that is paused at the step, so going on is like answering any pause."""
        changes = self.changes
        start = turn.start.model_copy(update={"setup": changes.setup, "allowed_repeats": self._allowed_repeats()})
        kept = Turn(turn.number, [start, *turn.events[1 : _start_of(turn, step)]])
        if not all(call in kept.tool_calls and kept.tool_calls[call].message for call in changes.results):
            raise UsageError("That tool had not answered before this step. Fork from a later step to edit its result.")
        superstep = _superstep_of(step)
        later = turn.decisions.edits[len(kept.decisions.edits) :]
        edits = [edit for made in later if set(made.steps) & set(superstep) for edit in made.edits]
        edits += [e.Edit(part="result", target=call, value=text) for call, text in changes.results.items()]
        edits += [e.Edit(part="channel", target=name, value=value) for name, value in changes.update.items()]
        # The pause is dated back, so that the time since the original ran counts as waiting.
        interrupt = e.Interrupt(id=FORK, value=f"This fork goes on from {step.node}.")
        pause = e.TurnPaused(at=kept.events[-1].at, interrupts=(interrupt,))
        finished = tuple(each.id for each in kept.steps.values() if not each.open)
        continued = e.Continued(steps=superstep, edits=tuple(edits))
        self.copy(Moment(turn, superstep[0], finished), [*kept.events, pause, continued])
        answer = {"results": dict(changes.results), "update": dict(changes.update)}
        self.runner.resume(self.new, {FORK: answer}, changes.setup.model, self.controls)

    def go_on_from_rebuilt_thread(self, step: Step) -> None:
        with rebuilt_up_to(self.runner, self.original, self.turn, step, self.changes.setup.graph) as (copy, turn, held):
            calls = list(self.turn.tool_calls), list(turn.tool_calls)
            results = {counterpart(call, *calls): text for call, text in self.changes.results.items()}
            making = replace(self, rebuilt=copy, changes=replace(self.changes, results=results))
            making.go_on_from_checkpoint(held, turn)

    def copy(self, until: Moment, last_turn: Sequence[e.Event] = ()) -> None:
        store, number, source = self.runner.store, until.turn.number, self.rebuilt or self.original
        if not (original := store.find(self.original)):
            raise UsageError("This conversation has been deleted, so it cannot be forked.")
        if self.checkpoints:
            self.checkpoints.copy_thread(store.key(source), store.key(self.new), until)
        turns = [turn.events for turn in store.turns(source, last=number - 1)]
        new = Conversation(
            self.new, TITLE + original.title.removeprefix(TITLE), parent=self.original, parent_turn=number
        )
        if self.changes.as_version:
            new = replace(
                new, title=self._title_of_version(original, number), version_of=original.version_of or original.id
            )
        store.create(new, [*turns, last_turn])

    def _program_call(self, question: str) -> ProgramCall | None:
        """A watched turn starts on the state that it had. Its input holds only for its own question."""
        first = self.attempts[0]
        state = self.runner.store.before(self.original, first.number)[0]
        call = next(program_calls(first, state), None)
        if not call or call.resumes or not self.changes.setup.graph:
            return None
        whole_state = {"channels": state_of(call.applied_to(state))}  # as the fork has no checkpoints to start from
        if question == first.question:
            return call.model_copy(update=whole_state)
        return None if call.brings_history else call.model_copy(update=whole_state | {"input": "", "labels": None})

    def _title_of_version(self, original: Conversation, number: int) -> str:
        """A chat is named after its first question, until the user renames it."""
        named_so = number == 0 and original.title == title_for(self.turn.question)
        return title_for(self.changes.question) if named_so and self.changes.question else original.title

    def _allowed_repeats(self, at_the_step: Sequence[ToolCall] = ()) -> e.AllowedRepeats:
        if not self.changes.run_again:
            return ()
        return "all" if self.checkpoints else tuple(call.id for call in at_the_step)


def _superstep_of(step: Step) -> tuple[str, ...]:
    """The step, and those that ran beside it."""
    return tuple(step.beside) or (step.id,)


def _calls_at(turn: Turn, step: Step) -> list[ToolCall]:
    return [call for each in _superstep_of(step) for call in turn.steps[each].tool_calls]


def _places(turn: Turn, step: Step, *kinds: type[e.StepStarted | e.ModelStarted | e.ToolStarted]) -> list[int]:
    superstep = _superstep_of(step)
    return [place for place, event in enumerate(turn.events) if isinstance(event, kinds) and event.step in superstep]


def _start_of(turn: Turn, step: Step) -> int:
    return _places(turn, step, e.StepStarted)[0]


def _live_from(turn: Turn, step: Step, run_again: bool) -> int:
    """The place among the turn's events at which a replay ends. The step's own results are kept, unless `run_again`."""
    if not run_again and (calls := _places(turn, step, e.ToolStarted)):
        return calls[-1] + 1
    return (_places(turn, step, e.ModelStarted, e.ToolStarted) or [_start_of(turn, step)])[0]


def _changed_results(turn: Turn, results: Mapping[str, str]) -> dict[str, str]:
    changed = {call: text for call, text in results.items() if text != result_text(turn.tool_calls[call])}
    if not all(text.strip() for text in changed.values()):
        raise UsageError("A tool's result cannot be empty. Type some text.")
    return changed


def _kept(result: RecordedToolCall, turn: Turn, changes: Changes) -> RecordedToolCall:
    """A call that began is never run again, even if it gave no result."""
    call = turn.tool_calls[result.call]
    if text := changes.results.get(call.id, call.result if call.result_edited else ""):
        return result.with_result({"content": text}, typed=True)
    return result if result.message else result.with_result({"content": result_text(call), "status": "error"})
