"""One question for several setups. The first runs live, and the others follow it on its recording."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, takewhile
from typing import Any
from weakref import WeakValueDictionary

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import APPROVAL, title_of
from glassloop.config.errors import UsageError
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Pace, Stop
from glassloop.runtime.engine import RunControls
from glassloop.runtime.run import POLL
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import UNLISTED, Conversation, Store

from .playback.player import Player
from .playback.tape import OnMiss, ReplayTape
from .recorded_turn import RecordedTurn, read_turn
from .verdict import Side

FRAME = 0.03  # seconds between looks at running sides

_players: WeakValueDictionary[str, threading.Thread] = WeakValueDictionary()  # by the key of the side's conversation


class Comparison:
    """Each side is a conversation that no list shows. They are in the store, so the name is enough to find them."""

    def __init__(self, runner: Runner, name: str) -> None:
        self.runner, self.store, self.name = runner, runner.store, name

    @property
    def conversations(self) -> list[str]:
        return list(takewhile(self.store.find, map(self._conversation, count())))

    def start(
        self,
        question: str,
        setups: Sequence[AgentSetup],
        controls: RunControls,
        history: Sequence[Turn] = (),
        live: bool = False,
    ) -> None:
        """Replaces the comparison of this name.

        A side whose request differs stops there. It asks for itself with `live`, or if it has another model.
        If one side asks for approval, so does every side that can run tools for real.
        """
        if len(setups) < 2:
            raise UsageError("A comparison needs two sides or more. Add another.")
        for setup in setups:
            if not (engine := self.runner.engine_for(setup)).can.replay:
                raise UsageError(
                    "A graph on an Agent Server cannot be given recorded replies. Give --graph its source."
                )
            engine.describe(setup)
        controls = replace(controls, pace=Pace())  # nothing here could release a breakpoint
        self.clear()
        try:
            self._create(0, history)
            self.runner.ask(self._conversation(0), question, _to_run_live(setups[0], setups), controls)
            for number, setup in enumerate(setups[1:], 1):
                strict = not live and setup.model == setups[0].model
                self._play(number, setup if strict else _to_run_live(setup, setups), controls, history, strict)
        except BaseException:
            self.clear()
            raise

    def go_live(self, number: int, setup: AgentSetup, controls: RunControls) -> None:
        """Runs a side again, and lets it do for real what the first side's recording lacks."""
        setup = _to_run_live(setup, [side.turn.setup for side in self.sides()])
        turns = self.store.turns(conversation := self._conversation(number))
        self.runner.delete(conversation)
        self._play(number, setup, controls, turns[:-1], strict=False)

    def follow(self) -> Iterator[list[Turn]]:
        """The sides' turns, again and again, until all have ended or one waits for a person."""
        feeds = {each: feed for each in self.conversations if (feed := self.runner.follow(each))}
        while True:
            played = [self._played(number) for number in range(len(feeds))]
            for conversation, feed in feeds.items():
                if feed.turn.running:
                    feed.wait(0)
                if feed.turn.pause:  # it may have been answered since
                    feeds[conversation] = self.runner.follow(conversation) or feed
            yield (turns := [feed.turn for feed in feeds.values()])
            if all(turn.end for turn in turns) or any(t.pause and not p for t, p in zip(turns, played, strict=True)):
                return
            time.sleep(FRAME)

    def waiting(self, turns: Sequence[Turn]) -> int | None:
        """The first side whose pause only a person can answer."""
        return next((number for number, turn in enumerate(turns) if turn.pause and not self._played(number)), None)

    def answer(self, number: int, answers: dict[str, Any], model: str, controls: RunControls, pause: str = "") -> None:
        tape = ReplayTape(self._first_side(), OnMiss.RUN_IT) if number else None
        self.runner.resume(self._conversation(number), answers, model, replace(controls, tape=tape, pace=Pace()), pause)

    def stop(self) -> None:
        for conversation in reversed(self.conversations):
            self.runner.send(conversation, Stop())

    def clear(self) -> None:
        for conversation in reversed(self.conversations):
            self.runner.delete(conversation)

    def sides(self) -> list[Side]:
        feeds = [(conversation, self.runner.follow(conversation)) for conversation in self.conversations]
        turns = [(conversation, feed.turn) for conversation, feed in feeds if feed]
        titles = titles_of([turn.setup for _, turn in turns])
        return [side_of(self.store, title, *found) for title, found in zip(titles, turns, strict=True)]

    def _conversation(self, number: int) -> str:
        return f"{UNLISTED}compare {self.name} {number}"

    def _create(self, number: int, history: Sequence[Turn], parent: str = "") -> None:
        side = Conversation(self._conversation(number), "Comparison", parent=parent, parent_turn=len(history))
        self.store.create(side, [turn.events for turn in history])

    def _play(
        self, number: int, setup: AgentSetup, controls: RunControls, history: Sequence[Turn], strict: bool
    ) -> None:
        # As a fork of the first side, it asks before a repeat. A user's graph would be held, with no card to go on.
        self._create(number, history, parent="" if setup.graph else self._conversation(0))
        tape = ReplayTape(self._first_side(), OnMiss.END_TURN if strict else OnMiss.RUN_IT)
        player = Player(self.runner, self._conversation(number), tape, setup, controls)
        thread = threading.Thread(target=player.play, name="compare", daemon=True)
        _players[self.store.key(player.conversation)] = thread
        thread.start()

    def _played(self, number: int) -> bool:
        """Whether the side's pauses are still being answered from the recording."""
        thread = _players.get(self.store.key(self._conversation(number)))
        return thread is not None and thread.is_alive()

    def _first_side(self) -> Iterator[RecordedTurn]:
        """The first side's turn, again each time that it has grown."""
        leader = self._conversation(0)
        if not (feed := self.runner.follow(leader)):
            raise UsageError("This comparison is gone. Run it again.")
        start, before = feed.turn.start, self.store.before(leader, feed.turn.number)
        while feed and feed.turn.start == start:
            turn, seen = feed.turn, len(feed.turn.events)
            yield (recording := read_turn(turn, *before))
            while turn.running and len(turn.events) == seen:  # tokens add nothing to a recording
                feed.wait(POLL)
                if len(turn.events) == seen:
                    yield recording
            if turn.end and len(turn.events) == seen:
                return
            if turn.pause and len(turn.events) == seen:
                time.sleep(POLL)
                feed = self.runner.follow(leader)


def asks_for_approval(setup: AgentSetup) -> bool:
    return not setup.graph and (APPROVAL in setup.middleware or setup.agent == "approve")


def approval_first(setups: Sequence[AgentSetup]) -> list[AgentSetup]:
    """The first side is the one whose tools really run, so it is best one that asks, if any does."""
    return sorted(setups, key=lambda setup: not asks_for_approval(setup))


def _to_run_live(setup: AgentSetup, sides: Sequence[AgentSetup]) -> AgentSetup:
    if asks_for_approval(setup) or not any(map(asks_for_approval, sides)):
        return setup
    return setup.model_copy(update={"middleware": (*setup.middleware, APPROVAL)})


def side_of(store: Store, title: str, conversation: str, turn: Turn) -> Side:
    return Side(title, conversation, read_turn(turn, *store.before(conversation, turn.number)))


def fork_and_original(store: Store, fork: str) -> list[Side]:
    """The forked turn in both conversations, the original's first."""
    if not (found := store.find(fork)) or not found.parent:
        raise UsageError("There is no such fork. It may have been deleted.")
    sides = []
    for title, conversation in (("Original", found.parent), ("Fork", fork)):
        if not (turns := store.turns(conversation, found.parent_turn, found.parent_turn)):
            raise UsageError("The original of this fork has been deleted, so there is nothing to compare it with.")
        sides.append(side_of(store, f"{title}: {title_of(turns[0].setup)}", conversation, turns[0]))
    return sides


def titles_of(setups: Sequence[AgentSetup]) -> list[str]:
    """Each names its implementation or graph, and whatever else sets it apart."""
    titles: list[str] = []
    for setup in setups:
        title = " + ".join([title_of(setup), *setup.middleware])
        if len({each.model for each in setups}) > 1:
            title += f", {setup.model}"
        if setup.system_prompt != setups[0].system_prompt:
            title += ", another prompt"
        if setup.graph == setups[0].graph and setup.context != setups[0].context:
            title += ", another context"
        titles.append(f"{title} ({len(titles) + 1})" if title in titles else title)
    return titles
