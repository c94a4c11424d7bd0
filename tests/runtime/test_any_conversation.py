"""Any mix of replies, faults, stops and switches leaves a conversation that holds."""

import itertools
import random
from collections import Counter
from contextlib import contextmanager

import pytest

from glassloop.record.turn_commands import Stop
from glassloop.runtime.run import Run
from tests.support.chat import IMPLEMENTATIONS
from tests.support.server import calls, refuse, say

TURNS = 12


class Story:
    """Writes replies at random. Every call has its own tag, and a number of times that it may run."""

    def __init__(self, seed):
        self.dice, self.may_run = random.Random(seed), {}

    def call(self):
        tag = f"tag{len(self.may_run)}"
        name, args, self.may_run[tag] = self.dice.choice(
            [
                *[("pay", {"to": tag}, 1)] * 3,
                ("pay", {"to": tag, "fails": True}, 1),
                ("fail", {"tag": tag, "error": "TimeoutError", "times": 1}, 2),
                ("fail", {"tag": tag, "error": "ConnectionError"}, 3),
                ("fail", {"tag": tag, "error": "ToolException"}, 1),
                ("fail", {"tag": tag, "error": "KeyError"}, 1),
                ("pay", f'{{"to": "{tag}', 0),
                ("pay", {"whom": tag}, 0),
                ("steal", {"to": tag}, 0),
            ]
        )
        return name, args, self.dice.choice([tag, None, "same"])

    def replies(self):
        dice, replies = self.dice, []
        for _ in range(dice.choice([0, 1, 1, 2])):
            replies += [refuse(503)] * dice.choice([0, 0, 0, 1, 3])
            made = [self.call() for _ in range(dice.randint(1, 3))]
            replies.append(calls(*made, finish=dice.choice(["tool_calls", "length", None])))
        return [*replies, dice.choice([say("All ", "done."), say("Cut", finish=None), say(), refuse(401)])]


def tag_of(args):
    return args.get("to") or args.get("tag")


def is_about(question, request):
    return [message for message in request["messages"] if message["role"] == "user"][-1]["content"].endswith(question)


@contextmanager
def stopped_after(count, question):
    """Stops from the graph's own thread, so that the place of the stop does not depend on how fast a watcher is."""
    emit, events = Run.emit, itertools.count()

    def emit_and_stop(run, event):
        emit(run, event)
        if run.turn.question == question and next(events) == count:
            run.send(Stop())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Run, "emit", emit_and_stop)
        yield


def play_turn(chat, server, story, question):
    """Gives the turn as it stood when it ended, and the tags of the calls that nobody approved."""
    dice, unapproved = story.dice, set()
    replies = iter(story.replies())
    # By its question, since the request of a turn that was stopped may yet arrive.
    server.otherwise = lambda request: next(replies, say()) if is_about(question, request) else say()
    with_approval = {"agent": "create_agent", "middleware": ("approval",)}
    setup = dice.choice([*({"agent": name} for name in IMPLEMENTATIONS), with_approval, with_approval])
    stop_after, approves = dice.choice([dice.randrange(2, 40), None, None]), dice.random() < 0.6
    with stopped_after(stop_after, question):
        turn = chat.start(question, **setup).finish()
    while approves and (turn := chat.store.last_turn(chat.thread)).pause:
        turn = chat.answer({"decisions": [{"type": "approve"} for _ in waiting_in(turn)]})
    if turn.pause:
        unapproved = {tag_of(request["args"]) for request in waiting_in(turn)}
    return turn, unapproved


def waiting_in(turn):
    return turn.pause.interrupts[0].value["action_requests"]


@pytest.mark.parametrize("seed", range(8))
def test_any_conversation_holds(chat, server, seed):
    story, results, answers, unapproved = Story(seed), [], [], set()
    for number in range(TURNS):
        turn, declined = play_turn(chat, server, story, f"Question {number}.")
        assert turn.pause or "private words" in turn.end.traceback or not turn.end.traceback
        unapproved |= declined
        results += [made.result for made in turn.tool_calls.values() if made.message]
        answers += [reply.text for reply in turn.replies if reply.message and reply.text]

    assert chat.ask("The end.").answered
    messages = next(request["messages"] for request in server.requests if is_about("The end.", request))

    def said_by(role):
        return [message["content"] for message in messages if message["role"] == role]

    assert not server.refusals
    assert not any(b"private words" in body for body in server.bodies)
    assert "\n\n".join(said_by("user")).split("\n\n")[:-1] == [f"Question {number}." for number in range(TURNS)]
    assert Counter(results) <= Counter(said_by("tool"))
    assert Counter(answers) <= Counter(said_by("assistant"))
    runs = Counter(tag_of(args) for _, args in chat.runs)
    assert runs and runs <= Counter(story.may_run)
    assert not unapproved & runs.keys()
