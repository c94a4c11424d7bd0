"""Runs a conversation against today's code, on its recording. No request is sent, and only chosen tools run."""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import middleware_for
from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.log.events import GraphBuilt, ToolStarted
from glassloop.log.turn import Turn
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import UNLISTED, Conversation, new_id
from glassloop.user_graphs.engine import UserGraphEngine
from glassloop.workspace import Workspace

from .made_up_variables import keys_named_in, variables_for
from .matching import JsonMatcher, lenient_matcher
from .playback.player import Player
from .playback.stand_in_store import StandInStore
from .playback.tape import OnMiss, ReplayTape
from .recorded_turn import ALL_TOOLS, RecordedTurn, read_turn, read_turns, rules_for
from .scratch_workspace import UNLIMITED
from .verdict import RECORDING, TODAY, Side, Verdict, verdict_on_replay

STAND_IN = "openai:stand-in"
NO_REPLIES = "This conversation was recorded before Glassloop kept the replies that a graph of your own gets."
GOES_ON = "goes on from a checkpoint that is not in the recording. Watch the program from before that run began."
SKIPPED = "Skipped, since a node's cache answered, and the file does not hold that."


@dataclass(frozen=True)
class ReplayOptions:
    changes: Mapping[str, Any] = field(default_factory=dict)  # what to change in each turn's recorded setup
    ignore: Sequence[re.Pattern[str]] = ()
    strict: bool = False  # ignore nothing, not even the clock, and allow no harmless change
    allow_network: bool = False
    since: float = field(default_factory=time.time)  # today's code has not read the clock before this
    run_tools: Collection[str] = ()  # names, or `ALL_TOOLS`


@dataclass(frozen=True)
class CheckedTurn:
    verdict: Verdict
    sides: tuple[Side, ...] = ()  # the recording and today's run, unless the turn was skipped


def check_conversation(turns: Sequence[Turn], workspace: Workspace, options: ReplayOptions) -> list[CheckedTurn]:
    """Each turn up to the first that differs, as on a machine with no keys: those that are missing are made up.

    Today's runs are left in the workspace, so give it a scratch one.
    """
    graphs = workspace.graphs()
    graphs.make_up_variables(variables_for(turns))
    while True:
        try:
            checked = list(Replay(turns, workspace, workspace.runner(), options).check())
        except UsageError as problem:
            if graphs.make_up_variables(keys_named_in(str(problem))):
                continue
            raise
        last = checked[-1]
        if last.verdict.kind != "different" or not graphs.make_up_variables(keys_named_in(_errors_in(last))):
            return checked


def check_run_tools(names: Iterable[str], turns: Iterable[Turn]) -> None:
    """Raises `UsageError` for a tool that none of the turns called, since a misspelt name would check nothing."""
    called = {event.name for turn in turns for event in turn.events if isinstance(event, ToolStarted)}
    if unknown := [name for name in names if name not in called and name != ALL_TOOLS]:
        cure = f"Give {ALL_TOOLS}, or one of: {', '.join(sorted(called))}." if called else "Leave the option out."
        raise UsageError(f"--run-tools names {unknown[0]!r}, which no recording calls. {cure}")


class Replay:
    """Today's turns go into a conversation that no list shows. Closing deletes it."""

    def __init__(self, turns: Sequence[Turn], workspace: Workspace, runner: Runner, options: ReplayOptions) -> None:
        self.turns, self.workspace, self.runner, self.options = turns, workspace, runner, options
        self.recorded_turns = list(read_turns(turns, options.run_tools))
        self.conversation = f"{UNLISTED}replay {new_id()}"
        lenient = lenient_matcher(self.recorded_turns, options.since, patterns=options.ignore, source=self._source)
        self.matcher = JsonMatcher(None) if options.strict else lenient
        self._store = StandInStore([memory.use for recorded in self.recorded_turns for memory in recorded.memories])
        self._origins: dict[str, str] = {}

    def check(self) -> Iterator[CheckedTurn]:
        """Each turn in order, up to the first that differs."""
        for recorded in self.recorded_turns:
            yield (checked := self.check_turn(recorded))
            if checked.verdict.kind == "different":
                return

    def check_turn(self, recorded: RecordedTurn) -> CheckedTurn:
        turn, rules = recorded.turn, recorded.rules
        if recorded.lacks_replies:
            raise UsageError(f"{NO_REPLIES} Have the conversation again, or give --update.")
        if recorded.program_calls and recorded.program_calls[0].resumes and not turn.start.retry:
            raise UsageError(f"Turn {turn.number + 1} {GOES_ON}")
        if rules.has_whole_state and any(step.cached for step in turn.steps.values()):
            self.go_on_from_recorded(turn)
            return CheckedTurn(Verdict("undecided", SKIPPED))
        runner, setup = self.runner, self.setup_for(turn)
        if rules.has_boundaries:
            runner, setup = self._runner_with_stand_in(recorded), setup.model_copy(update={"model": STAND_IN})
        runner.engine_for(setup).describe(setup)
        # A turn that is cut short needs the checkpoint of its last step, for the next turn to start from.
        controls = RunControls(
            streams=recorded.was_streamed, saves_each_step=not turn.answered, asks_before_repeats=False
        )
        again = Player(runner, self.conversation, self.tape_for(recorded), setup, controls).play()
        today = read_turn(again, *runner.store.before(self.conversation, again.number), self.options.run_tools)
        sides = Side(RECORDING, "", recorded), Side(TODAY, self.conversation, today)
        verdict = verdict_on_replay(*sides, self.matcher, self.options.strict)
        if rules.has_whole_state and not turn.answered and verdict.kind != "different":
            self.go_on_from_recorded(turn)  # where it was cut short was chance
        return CheckedTurn(verdict, sides)

    def setup_for(self, recorded: Turn) -> AgentSetup:
        changes = dict(self.options.changes)
        graph, context = changes.pop("graph", ""), changes.pop("context", recorded.setup.context)
        if rules_for(recorded.setup).has_boundaries:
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

    def tape_for(self, recorded: RecordedTurn, on_miss: OnMiss = OnMiss.END_TURN) -> ReplayTape:
        return ReplayTape(
            [recorded], on_miss, self.matcher, store=self._store, allow_network=self.options.allow_network
        )

    def go_on_from_recorded(self, turn: Turn) -> None:
        """Makes the recorded history, up to the end of this turn, that of today's conversation."""
        self.close()
        self.conversation = f"{UNLISTED}replay {new_id()}"
        history = [each.events for each in self.turns[: turn.number + 1]]
        self.runner.store.create(Conversation(self.conversation, ""), history)

    def close(self) -> None:
        self.runner.delete(self.conversation)

    def _source(self) -> str:
        """Of the loaded graphs, with their prompts. `.env` is left out, as it differs from machine to machine."""
        files = (file for file in self.workspace.graphs().source_files() if ".env" not in file.name and file.is_file())
        return " ".join(file.read_text(errors="replace") for file in files)

    def _runner_with_stand_in(self, recorded: RecordedTurn) -> Runner:
        from glassloop.runtime.builtin_engine import (
            BuiltInEngine,  # these load LangChain, which a user's graph has elsewhere
        )

        from .playback.stand_in_model import stand_in_for

        model, limits, end = stand_in_for(recorded, self._origins), Limits(**UNLIMITED), recorded.turn.end
        if end and end.outcome == "limit":
            limits = limits.model_copy(update={"max_model_calls": len(recorded.requests)})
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


def _errors_in(checked: CheckedTurn) -> str:
    """The text of today's errors. A node may have caught one that a tool raised."""
    today = checked.sides[1].turn
    errors = [call.error for call in today.tool_calls.values()]
    return " ".join([*errors, today.end.message if today.end and today.end.outcome == "failed" else ""])
