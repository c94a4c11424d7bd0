"""Any mix of the ways to start, steer and repeat a turn, with restarts and repeated clicks, for any kind of graph.

With approval on, a payment is made at most once for each yes, with exactly the arguments that were approved. With it
off, nobody is paid a second time without a yes.
"""

import itertools
import json
import os
import random
import sys
import threading
from collections import Counter
from contextlib import suppress
from weakref import WeakValueDictionary

import pytest

from glassloop.config.agents import AGENTS
from glassloop.config.errors import Busy
from glassloop.log import approval
from glassloop.record.turn_commands import Go, Pace, Stop
from glassloop.replay.compare import Comparison
from glassloop.replay.edit_and_regenerate import edit_message, regenerate
from glassloop.replay.fork import Changes, fork, fork_before
from glassloop.replay.playback.player import Player
from glassloop.runtime.earlier_decisions import fixed_by_approval
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import new_id
from glassloop.web.tool_lab.calls_by_hand import CallsByHand
from tests.support.chat import Chat, reach, until
from tests.support.server import call, refuse, say

pytestmark = pytest.mark.slow

MOVES = 40
SEEDS = range(int(os.environ.get("GLASSLOOP_TEST_SEEDS", "3")))
WITH_TOOLS = [name for name, entry in AGENTS.items() if entry.runs_tools]
PLAYERS = WeakValueDictionary()  # by conversation


def waits(turn):
    return turn.end or turn.pause_id


class WatchedPlayer(Player):
    """A fork's player. It holds steps for itself too, and those holds are not the user's to answer."""

    def play(self):
        self.its_own, self.left_to_the_user = set(), set()
        PLAYERS[self.conversation] = self
        return super().play()

    def _release(self, turn):
        self.its_own.add(hold := turn.pause_id)
        if not (released := super()._release(turn)):
            self.left_to_the_user.add(hold)
        return released

    def will_release(self, hold):
        return (self.stepping or hold in self.its_own) and hold not in self.left_to_the_user


class User:
    """Clicks at random, and knows for each conversation the one payment that it has allowed."""

    def __init__(self, seed, start, payments, setups, approves=True):
        """Each turn gets one of the `setups`, and they are used in rotation."""
        self.dice, self.start, self.payments, self.approves = random.Random(seed), start, payments, approves
        self.setups = itertools.cycle(self.dice.sample(setups, len(setups)))
        self.chat, self.thread, self.threads = start(), new_id(), []
        self.names = (f"{self.thread}-{number}" for number in itertools.count())
        self.allowed, self.clicks, self.moves, self.paid = {}, [], Counter(), len(payments())
        self.is_built_in, self.forgetful = "graph" not in setups[0], False

    def model(self, request):
        """Pays the one whom the question names, and sometimes another. After a retry or a fork it may repeat that."""
        if not request.get("tools"):
            return say("general")
        question = [message for message in request["messages"] if message["role"] == "user"][-1]["content"]
        forgetful, self.forgetful, luck = self.forgetful, False, self.dice.random()
        if request["messages"][-1]["role"] == "user" or (forgetful and luck < 0.6):
            return call("pay", {"to": question.split()[-1]}, id=new_id())
        if luck < 0.15:
            return call("pay", {"to": self.name()}, id=new_id())
        return refuse(401) if luck > 0.7 and self.is_built_in else say("Ok.")

    def name(self):
        return next(self.names) + self.dice.choice(["", "", "!"])

    def move(self):
        turn = self.turn()
        if not turn:
            choices = [self.ask]
        elif turn.running:
            choices = [self.go] * 5 + [self.stop, self.restart]
        elif turn.pause:
            choices = [self.decide] * 7 + [self.fork, self.restart, self.stop]
        else:
            choices = [self.fork, self.edit, self.regenerate, self.go_back, self.ask if turn.answered else self.retry]
            choices += [self.take_back, self.lesson, self.compare, self.call_by_hand] if self.is_built_in else []
            rarest = min(self.moves[choice.__name__] for choice in choices)  # so that a short walk makes every move
            choices += [choice for choice in choices if self.moves[choice.__name__] == rarest] * 9
        chosen = self.dice.choice(choices)
        self.moves[chosen.__name__] += 1
        chosen(turn)
        self.check()
        if self.clicks and self.dice.random() < 0.5:
            before = self.waiting()
            self.dice.choice([self.clicks[-1], self.dice.choice(self.clicks)])()
            self.check()
            assert self.waiting() == before, f"a repeated click did something, after {chosen.__name__}"

    def check(self):
        self.turn()
        payments = self.payments()
        for place in range(self.paid, len(payments)):
            to = payments[place]
            is_free = not self.approves and to not in payments[:place]
            assert to == self.allowed.pop(self.thread, None) or is_free, f"{to} was paid unasked"
            self.moves["paid again" if to in payments[:place] else "paid"] += 1
        self.paid = len(payments)

    def turn(self):
        """Once it has ended or waits for the user. A fork answers the pauses that its recording can."""

        def settled():
            is_replaying = any(thread.name == f"fork {self.thread}" for thread in threading.enumerate())
            feed = self.chat.runner.follow(self.thread)
            turn = feed and (feed.turn if waits(feed.turn) else reach(feed, waits))
            player = PLAYERS.get(self.thread) if turn and turn.running else None
            is_passing = turn and is_replaying and (turn.pause or (player and player.will_release(turn.pause_id)))
            return not is_passing and [turn]

        return until(settled)[0]

    def waiting(self):
        return len(self.chat.store.newest(999)), (turn := self.turn()) and (turn.number, turn.pause_id, turn.end)

    def click(self, action):
        self.clicks.append(action)
        return action()

    def controls(self):
        return RunControls(self.chat.settings.server, Pace(breakpoints=self.dice.choice([(), ("tools",)])))

    def setup(self):
        return self.chat.setup.model_copy(update=next(self.setups))

    def ask(self, turn, question=None, retry=False, setup=None):
        self.allowed.pop(self.thread, None)
        how = self.thread, question or self.name(), setup or self.setup(), self.controls(), retry
        number = self.chat.store.turn_count(self.thread)
        self.click(lambda: self.chat.runner.ask(*how, number=number))

    def retry(self, turn):
        self.forgetful = self.is_built_in
        self.ask(turn, turn.question, retry=True)

    def lesson(self, turn):
        """A new chat, whose setup says nothing of approval."""
        self.threads.append(self.thread)
        self.thread = new_id()
        self.ask(None, setup=self.setup().model_copy(update={"middleware": ()}))

    def take_back(self, turn):
        self.threads.append(self.thread)
        self.thread = fork_before(self.chat.runner, self.thread, turn, as_version=True)
        self.ask(None, turn.question)

    def compare(self, turn):
        """Both sides run live, and both models make the same payment."""
        comparison, controls = Comparison(self.chat.runner, new_id()), RunControls(self.chat.settings.server)
        comparison.start(self.name(), [self.setup(), self.setup()], controls, live=True)
        while (side := comparison.waiting(turns := list(comparison.follow())[-1])) is not None:
            self.check()
            [interrupt] = turns[side].pause.interrupts
            self.allowed[self.thread] = approval.requests_in(interrupt)[0].args["to"]
            comparison.answer(
                side, {interrupt.id: {"decisions": [approval.approve()]}}, self.chat.setup.model, controls
            )

    def call_by_hand(self, turn):
        calls, workspace, to = CallsByHand(), self.chat.workspace, self.name()
        self.allowed[self.thread] = to
        how = workspace, self.chat.store, workspace.toolbox().tools["pay"], json.dumps({"to": to})
        self.click(lambda: calls.start(*how, times_before=0))

    def decide(self, turn):
        [interrupt] = turn.pause.interrupts
        [request], to = approval.requests_in(interrupt), next(self.names)
        decision, self.allowed[self.thread] = self.dice.choice(
            [
                (approval.approve(), request.args["to"]),
                (approval.edit(request, {"to": to}), to),
                (approval.reject(""), None),
            ]
        )
        how = self.thread, turn.pause_id, interrupt.id, 0, decision, self.chat.setup.model, self.controls()
        self.click(lambda: self.chat.runner.decide(*how))

    def go(self, turn):
        """Allows the call that the card shows, if the card asks for that or the call was allowed and is now edited."""
        asks, edits = turn.decisions.guarded(turn.held), {}
        attempts = self.chat.runner.attempts(self.thread, turn)
        calls = {made.id: made for attempt in attempts for made in attempt.tool_calls.values() if made.args}
        if not calls:
            self.send(Go(pause=turn.pause_id))
            return
        shown = calls[asks[0]] if asks else [*calls.values()][-1]
        to = shown.args["to"]
        editable = shown.id not in fixed_by_approval(attempts)
        if (asks or self.allowed.get(self.thread) == to) and self.dice.random() < 0.4 and editable:
            edits = {shown.id: {"to": (to := next(self.names))}}
        if asks or edits:
            self.allowed[self.thread] = to
        self.send(Go(pause=turn.pause_id, edits=edits))

    def stop(self, turn):
        self.allowed.pop(self.thread, None)
        self.send(Stop(turn=turn.number))

    def send(self, command):
        thread = self.thread
        self.click(lambda: self.chat.runner.send(thread, command))

    def fork(self, turn):
        step = self.dice.choice([*turn.steps.values(), None])
        run_again = self.approves and bool(turn.decisions.reviews) and self.dice.random() < 0.3
        self.open(fork, turn, step, Changes(self.setup(), run_again=run_again))

    def regenerate(self, turn):
        self.open(regenerate, turn, self.setup())

    def edit(self, turn):
        """Any message of the chat becomes a new request, or the last one."""
        edited = self.dice.choice([each for each in self.chat.store.turns(self.thread) if not each.start.retry])
        self.open(edit_message, edited, self.dice.choice([self.name(), f"Please pay {turn.question}"]), self.setup())

    def open(self, make, *how):
        self.threads.append(self.thread)
        self.forgetful, thread, controls, new = self.is_built_in, self.thread, self.controls(), new_id()
        self.thread = self.click(lambda: make(self.chat.runner, thread, *how, controls, new))

    def go_back(self, turn):
        self.threads.append(self.thread)
        self.thread = self.dice.choice(self.threads)

    def restart(self, turn):
        """A held turn dies with its process, and a paused one outlives it."""
        if run := self.chat.runner.running(self.thread):
            self.allowed.pop(self.thread, None)
            run.abandon()
        self.chat = self.start()


def play(user, server, moves=MOVES):
    server.otherwise = user.model
    try:
        for _ in range(moves):
            user.move()
    finally:
        server.otherwise = lambda request: say("Done.")
        with suppress(Busy):
            user.chat.runner.send(user.thread, Stop())
    assert user.moves["paid"] and user.moves["decide"] and user.moves["fork"], "this seed tests too little"


@pytest.fixture(autouse=True)
def _a_fork_catches_up_however_slow_the_machine(monkeypatch):
    monkeypatch.setattr(sys.modules[fork.__module__], "CATCH_UP", 60)  # `glassloop.replay` names the function
    monkeypatch.setattr(sys.modules[fork.__module__], "Player", WatchedPlayer)


@pytest.mark.parametrize("approves", [True, False], ids=["approval on", "approval off"])
@pytest.mark.parametrize("seed", SEEDS)
def test_in_built_in_graphs(chat, server, seed, approves):
    def start():
        restarted = Chat()
        restarted.runner.needs_approval = lambda: ["pay"] if approves else []
        return restarted

    setups = [{"agent": agent, "middleware": ("approval",) if approves else ()} for agent in WITH_TOOLS]
    user = User(seed, start, lambda: [args["to"] for _, args in chat.runs], setups, approves)
    play(user, server, moves=60)
    made = {"lesson", "take_back", "edit", "regenerate", "fork", "compare", "call_by_hand"}
    assert made <= {move for move, times in user.moves.items() if times}


@pytest.mark.parametrize("seed", SEEDS)
def test_in_a_users_graph(local, model, project, seed):
    """A restart keeps the worker, which takes seconds to start and holds nothing from one run to the next."""
    (file := project / "payments.jsonl").touch()

    def payments():
        return [json.loads(line)["to"] for line in file.read_text().splitlines()]

    graph = ["bank", "bank_by_call", "bank_inbox"][seed % 3]
    play(User(seed, lambda: local, payments, [{"graph": graph}]), model)
    model.refusals.clear()  # a stop leaves a call open, and nothing repairs a user's graph
