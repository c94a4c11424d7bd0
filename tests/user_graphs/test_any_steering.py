"""Any mix of approvals, edits, forks, switches, restarts and repeated commands, for built-in and users' graphs.

A tool that needs approval runs at most once for each approval, with exactly the arguments that were approved.
"""

import itertools
import json
import random
import sys
from collections import Counter
from contextlib import suppress
from functools import partial

import pytest

from glassloop.config.errors import Busy
from glassloop.log import approval
from glassloop.record.commands import Go, Pace, Stop
from glassloop.replay.fork import Changes, fork
from glassloop.replay.versions import edit_message, regenerate
from glassloop.runtime.earlier_decisions import fixed_by_approval
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import new_id
from tests.support.chat import IMPLEMENTATIONS, Chat, reach
from tests.support.server import call, say

pytestmark = pytest.mark.slow

MOVES = 40
ASKING = [{"agent": "create_agent", "middleware": ("approval",)}, {"agent": "approve", "middleware": ()}]
NOT_ASKING = [{"agent": name, "middleware": ()} for name in IMPLEMENTATIONS]


def waits(turn):
    return turn.end or turn.pause_id


class User:
    """Clicks at random, and knows for each conversation the one payment that it has allowed."""

    def __init__(self, seed, start, payments, asking, others):
        self.dice, self.start, self.payments, self.asking, self.others = (
            random.Random(seed),
            start,
            payments,
            asking,
            others,
        )
        self.chat, self.thread, self.threads = start(), new_id(), []
        self.names = (f"{self.thread}-{number}" for number in itertools.count())
        self.allowed, self.clicks, self.moves, self.paid = {}, [], Counter(), len(payments())

    def model(self, request):
        """Pays once for each question, and sometimes twice."""
        again = request["messages"][-1]["role"] == "user" or self.dice.random() < 0.2
        return (
            call("pay", {"to": next(self.names) + self.dice.choice(["", "", "!"])}, id=new_id())
            if again
            else say("Ok.")
        )

    def move(self):
        turn = self.turn()
        if not turn:
            choices = [self.ask]
        elif turn.running:
            choices = [self.go] * 5 + [self.stop, self.restart]
        elif turn.pause:
            choices = [self.decide] * 7 + [self.fork, self.restart, self.stop]
        else:
            choices = [self.fork, self.fork, self.version, self.ask if turn.answered else self.retry, self.go_back]
        chosen = self.dice.choice(choices)
        self.moves[chosen.__name__] += 1
        chosen(turn)
        self.check()
        if self.clicks and self.dice.random() < 0.5:
            before = self.waiting()
            self.dice.choice([self.clicks[-1], self.dice.choice(self.clicks)])()
            self.check()
            assert self.waiting() == before, "a repeated click did something"

    def check(self):
        self.turn()
        for to in self.payments()[self.paid :]:
            assert to == self.allowed.pop(self.thread, None), f"{to} was paid unasked"
            self.paid += 1
            self.moves["paid"] += 1

    def turn(self):
        feed = self.chat.runner.follow(self.thread)
        return feed and (feed.turn if waits(feed.turn) else reach(feed, waits))

    def waiting(self):
        return len(self.chat.store.newest(999)), (turn := self.turn()) and (turn.number, turn.pause_id, turn.end)

    def click(self, action):
        self.clicks.append(action)
        return action()

    def controls(self):
        return RunControls(self.chat.settings.server, Pace(breakpoints=self.dice.choice([(), ("tools",)])))

    def setup(self, turn=None):
        """A fork may switch to an implementation that does not ask, once the turn has a call to protect."""
        if turn and turn.setup.graph:
            return turn.setup
        choices = self.asking + (self.others if turn and turn.tool_calls else [])
        return self.chat.setup.model_copy(update=self.dice.choice(choices))

    def ask(self, turn, retry=False):
        self.allowed.pop(self.thread, None)
        question, setup = (turn.question, turn.setup) if retry else (next(self.names), self.setup())
        how, number = (self.thread, question, setup, self.controls(), retry), turn.number + 1 if turn else 0
        self.click(lambda: self.chat.runner.ask(*how, number=number))

    def retry(self, turn):
        self.ask(turn, retry=True)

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
        changes = Changes(self.setup(turn), run_again=bool(turn.decisions.reviews) and self.dice.random() < 0.3)
        self.open(lambda *how: fork(self.chat.runner, *how), turn, step, changes)

    def version(self, turn):
        if self.dice.random() < 0.5:
            self.open(lambda *how: regenerate(self.chat.runner, *how), turn, self.setup(turn))
        else:
            self.open(lambda *how: edit_message(self.chat.runner, *how), turn, next(self.names), self.setup(turn))

    def open(self, make, *how):
        self.threads.append(self.thread)
        self.thread = self.click(partial(make, self.thread, *how, self.controls(), new_id()))

    def go_back(self, turn):
        self.threads.append(self.thread)
        self.thread = self.dice.choice(self.threads)

    def restart(self, turn):
        """A held turn dies with its process, and a paused one outlives it."""
        if run := self.chat.runner.running(self.thread):
            self.allowed.pop(self.thread, None)
            run.abandon()
        self.chat = self.start()


def play(user, server):
    server.otherwise = user.model
    try:
        for _ in range(MOVES):
            user.move()
    finally:
        server.otherwise = lambda request: say("Done.")
        with suppress(Busy):
            user.chat.runner.send(user.thread, Stop())
    assert user.moves["paid"] and user.moves["decide"] and user.moves["fork"], "this seed tests too little"


@pytest.fixture(autouse=True)
def _a_fork_catches_up_however_slow_the_machine(monkeypatch):
    monkeypatch.setattr(sys.modules[fork.__module__], "CATCH_UP", 60)  # `glassloop.replay` names the function


@pytest.mark.parametrize("seed", range(6))
def test_in_built_in_graphs(chat, server, seed):
    play(User(seed, Chat, lambda: [args["to"] for _, args in chat.runs], ASKING, NOT_ASKING), server)


@pytest.mark.parametrize("seed", range(6))
def test_in_a_users_graph(local, model, project, seed):
    """A restart keeps the worker, which takes seconds to start and holds nothing from one run to the next."""
    (file := project / "payments.jsonl").touch()

    def payments():
        return [json.loads(line)["to"] for line in file.read_text().splitlines()]

    graph = ["bank", "bank_by_call", "bank_inbox"][seed % 3]
    play(User(seed, lambda: local, payments, [{"graph": graph}], []), model)
    model.refusals.clear()  # a stop leaves a call open, and nothing repairs a user's graph
