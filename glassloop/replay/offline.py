"""Runs a conversation against today's code, on its recording. No request is sent, and no tool is run."""

import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import middleware_for
from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.log.events import GraphBuilt
from glassloop.log.turn import Turn
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import UNLISTED, Conversation, new_id
from glassloop.user_graphs.engine import UserGraphEngine
from glassloop.workspace import Workspace

from .compare import side_of
from .matching import JsonMatcher, Matcher, lenient_matcher
from .playback.stand_in_store import Memories
from .playback.tape import Tape
from .playback.user_graph_player import UserGraphPlayer
from .playback.user_graph_tape import UserGraphTape, tape_for
from .recording import Recording, recordings_of
from .verdict import RECORDING, TODAY, Side, Verdict, against

# The recording has already been held to the limits of its day.
UNLIMITED = dict.fromkeys(("max_model_calls", "max_message_chars", "max_result_chars"), sys.maxsize)
STAND_IN = "openai:stand-in"
NO_REPLIES = "This conversation was recorded before Glassloop kept the replies that a graph of your own gets."


@dataclass(frozen=True)
class ReplayOptions:
    changes: Mapping[str, Any] = field(default_factory=dict)  # to each turn's recorded setup
    ignore: Sequence[re.Pattern[str]] = ()
    strict: bool = False  # ignore nothing, not even the clock
    allow_network: bool = False
    since: float = field(default_factory=time.time)  # today's code has not read the clock before this


@dataclass(frozen=True)
class CheckedTurn:
    verdict: Verdict
    sides: tuple[Side, ...] = ()  # the recording and today's run, unless the turn was skipped


class Replay:
    """Today's turns go into a conversation that no list shows. Closing deletes it."""

    def __init__(self, turns: Sequence[Turn], workspace: Workspace, runner: Runner, options: ReplayOptions) -> None:
        self.turns, self.workspace, self.runner, self.options = turns, workspace, runner, options
        self.recordings = list(recordings_of(turns))
        self.conversation = f"{UNLISTED}replay {new_id()}"
        lenient = lenient_matcher(turns, options.since, patterns=options.ignore)
        self.matcher = JsonMatcher(None) if options.strict else lenient
        self._memories = Memories([memory.use for recording in self.recordings for memory in recording.memories])
        self._origins: dict[str, str] = {}

    def check(self) -> Iterator[CheckedTurn]:
        """Each turn in order, up to the first that differs."""
        for recording in self.recordings:
            yield (checked := self.check_turn(recording))
            if checked.verdict.kind == "different":
                return

    def check_turn(self, recording: Recording) -> CheckedTurn:
        recorded = recording.turn
        if recording.lacks_replies:
            raise UsageError(f"{NO_REPLIES} Have the conversation again, or give --update.")
        if not recorded.setup.graph and any(step.cached for step in recorded.steps.values()):
            self.go_on_from_recorded(recorded)
            return CheckedTurn(
                Verdict("undecided", "Skipped, since a node's cache answered, and the file does not hold that.")
            )
        runner, setup = self.runner, self.setup_for(recorded)
        if not setup.graph:
            runner, setup = self._runner_with_stand_in(recording), setup.model_copy(update={"model": STAND_IN})
        runner.engine_for(setup).describe(setup)
        turn = UserGraphPlayer(
            runner, self.conversation, self.tape_for(recording), setup, RunControls(asks_before_repeats=False)
        ).play()
        sides = Side(RECORDING, "", recording), side_of(runner.store, TODAY, self.conversation, turn)
        verdict = _settled(against(*sides, self.matcher), *sides, self.matcher)
        if not (recorded.answered or setup.graph or verdict.kind == "different"):  # where it was cut short was chance
            self.go_on_from_recorded(recorded)
        return CheckedTurn(verdict, sides)

    def setup_for(self, recorded: Turn) -> AgentSetup:
        changes = dict(self.options.changes)
        graph, context = changes.pop("graph", ""), changes.pop("context", recorded.setup.context)
        if not recorded.setup.graph:
            setup = recorded.setup.model_copy(update=changes)
            return setup.model_copy(update={"middleware": middleware_for(setup.agent, setup.middleware)})
        engine = self.workspace.graphs()
        if not (names := engine.names()):
            raise UsageError(f"This conversation ran your graph {recorded.setup.graph!r}. Name its code with --graph.")
        if not engine.can.replay:
            raise UsageError("A graph on an Agent Server cannot be given recorded replies. Give --graph its source.")
        if (graph := graph or graph_of(recorded, engine)) not in names:
            raise UsageError(f"The graph {graph!r} is not loaded. Give --graph-name one of: {', '.join(names)}.")
        return engine.fitted(recorded.setup.model_copy(update={"graph": graph, "context": context}))

    def tape_for(self, recording: Recording, strict: bool = True) -> Tape:
        tape = tape_for([recording], strict, self.matcher)
        tape.offline = strict and not self.options.allow_network
        if isinstance(tape, UserGraphTape):
            tape.memories = self._memories
        return tape

    def go_on_from_recorded(self, turn: Turn) -> None:
        """For a built-in graph, whose whole state is in the log."""
        self.close()
        self.conversation = f"{UNLISTED}replay {new_id()}"
        history = [each.events for each in self.turns[: turn.number + 1]]
        self.runner.store.create(Conversation(self.conversation, ""), history)

    def close(self) -> None:
        self.runner.delete(self.conversation)

    def _runner_with_stand_in(self, recording: Recording) -> Runner:
        from glassloop.runtime.builtin import BuiltInEngine  # these load LangChain, which a user's graph has elsewhere

        from .playback.stand_in_model import stand_in_for

        model, limits, end = stand_in_for(recording, self._origins), Limits(**UNLIMITED), recording.turn.end
        if end and end.outcome == "limit":
            limits = limits.model_copy(update={"max_model_calls": len(recording.exchanges)})
        workspace = self.workspace
        engine = BuiltInEngine(
            workspace.toolbox(), workspace.database, limits, workspace.settings.home, lambda *_: model
        )
        return Runner(self.runner.store, lambda _: engine, limits, {})


def graph_of(recorded: Turn, engine: UserGraphEngine) -> str:
    """A watched graph has a name of its own, so it is known by its nodes."""
    name, names = recorded.setup.graph, engine.names()
    if name in names or len(names) == 1:
        return name if name in names else names[0]
    drawn = [set(event.shape.nodes) for event in recorded.events if isinstance(event, GraphBuilt)]
    alike = []
    for each in names:
        with suppress(UsageError):  # another graph of the project may not load
            alike += [each] if set(engine.description(each).blueprint.shape.nodes) in drawn else []
    return alike[0] if len(alike) == 1 else name


def _settled(verdict: Verdict, recorded: Side, today: Side, matcher: Matcher) -> Verdict:
    """Decides on a turn that one side did not finish."""
    was, now = recorded.turn.end, today.turn.end
    if verdict.kind != "undecided" or not was:
        return verdict
    if not now:
        return replace(verdict, kind="different", text="Today's code refuses the recorded answer to its question.")
    if recorded.turn.setup.graph and was.outcome == "failed":
        if now.outcome == "failed" and matcher.value(was.message, now.message) is not None:
            return replace(verdict, kind="same", text=f"The same, and it fails as it did. {now.message}")
        if now.outcome != "failed" and _gets_past(was.step, recorded, today):
            return replace(verdict, kind="different", text=f"Today's code no longer fails this way: {was.message}")
    ran_out = now.outcome in ("stopped", "declined") or now.outcome == was.outcome == "limit"
    if recorded.turn.answered or not (today.finished or ran_out):
        return replace(verdict, kind="different", text=f"Today's code did not finish. {now.message}".strip())
    return replace(verdict, kind="same", text=f"The same, as far as the recording goes: it ended as {was.outcome}.")


def _gets_past(failed_step: str, recorded: Side, today: Side) -> bool:
    spot, end = recorded.recording.spots.get(failed_step), today.turn.end
    steps = [step for step in today.turn.steps.values() if today.recording.spots[step.id] == spot]
    return any(step.status == "done" or (end and end.step == step.id) for step in steps)
