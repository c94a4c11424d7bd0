"""Forks a conversation with a user's graph: its log is cut at a step, and so is a copy of its LangGraph thread."""

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.log import events as e
from glassloop.log.decisions import FORK
from glassloop.log.parts import Step
from glassloop.log.turn import Turn
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Conversation, new_id

from .engine import Moment, UserGraphEngine
from .inputs import input_of, object_in


def fork(
    runner: Runner,
    conversation: str,
    turn: Turn,
    step: Step | None,
    setup: AgentSetup,
    controls: RunControls,
    question: str,
    results: dict[str, str],
    update: str = "",
) -> str:
    """Starts a new conversation that goes on from just before the step, with today's code, and gives its id.

    With no step, the turn starts again with `question`. `results` replaces tool results, by the call's id, and
    `update`, a JSON object, goes through the state's reducers.
    """
    _engine(runner, turn).describe(setup)
    if step is None:
        input_of(question, _engine(runner, turn).description(setup.graph))
        new = fork_before(runner, conversation, turn)
        try:
            runner.ask(new, question, setup, controls)
        except BaseException:
            runner.delete(new)
            raise
        return new

    changes = object_in(update, "update")
    first = step.beside[0] if step.beside else step.id
    cut = next(n for n, event in enumerate(turn.events) if isinstance(event, e.StepStarted) and event.step == first)
    kept = Turn(turn.number, [turn.start.model_copy(update={"setup": setup}), *turn.events[1:cut]])
    if not all(call in kept.tool_calls and kept.tool_calls[call].message for call in results):
        raise UsageError("That tool had not answered before this step. Fork from a later step to edit its result.")
    if not all(text.strip() for text in results.values()):
        raise UsageError("A tool's result cannot be empty. Type some text.")
    # The new conversation is made as one that is paused here, so going on is the same as answering any pause.
    pause = e.TurnPaused(interrupts=(e.Interrupt(id=FORK, value=f"This fork goes on from {step.node}."),))
    edits = tuple(e.Edit(part="result", target=call, value=text) for call, text in results.items())
    decision = e.Continued(steps=tuple(step.beside), edits=edits)
    finished = tuple(each.id for each in kept.steps.values() if not each.open)
    new = _copy(runner, conversation, Moment(turn, first, finished), [*kept.events, pause, decision])
    try:
        runner.resume(new, {FORK: {"results": results, "update": changes}}, setup.model, controls)
    except BaseException:
        runner.delete(new)
        raise
    return new


def fork_before(runner: Runner, conversation: str, turn: Turn) -> str:
    """A new conversation with only the turns before this one. Nothing runs."""
    return _copy(runner, conversation, Moment(turn), [])


def _copy(runner: Runner, conversation: str, until: Moment, last_turn: list[e.Event]) -> str:
    store, new, number = runner.store, new_id(), until.turn.number
    _engine(runner, until.turn).copy_thread(store.key(conversation), store.key(new), until)
    turns = [turn.events for turn in store.turns(conversation, last=number - 1)]
    original = store.find(conversation)
    title = f"Fork of {original.title if original else until.turn.question}"
    store.create(Conversation(new, title, parent=conversation, parent_turn=number), [*turns, last_turn])
    return new


def _engine(runner: Runner, turn: Turn) -> UserGraphEngine:
    engine = runner.engine_for(turn.setup)
    assert isinstance(engine, UserGraphEngine)
    return engine
