"""The ladder through the real runner, store and client, against a scripted server."""

import pytest

from glassloop.agent.middleware import MIDDLEWARE, retry
from glassloop.agent.recipes import RECIPES
from glassloop.config.agents import AGENTS
from glassloop.log.approval import approve
from glassloop.log.captions import marks
from tests.support.chat import IMPLEMENTATIONS, Chat
from tests.support.server import call, calls, refuse, say

ADD = ("add", {"a": 1, "b": 2})


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_DELAY", 0)


def under(*middleware):
    return {"agent": "create_agent", "middleware": middleware}


def nodes(turn):
    return [step.node for step in turn.steps.values()]


def notes(turn):
    return [(step.node, note.name) for step in turn.steps.values() for note in step.notes]


def everything_sent(server):
    return b"".join(server.bodies).decode()


@pytest.mark.parametrize("tools", [("add",), ()])
def test_the_five_loops_send_the_same_bytes(home, server, tools):
    sent = []
    for name in IMPLEMENTATIONS:
        server.will(calls(ADD, ("add", '{"a": 1, "b'), ("nope", {})), say("3"), say("Bye"))
        chat = Chat(thread=name)
        assert [chat.ask(text, agent=name, tools=tools).answer for text in ("Add", "Thanks")] == ["3", "Bye"]
        sent.append(server.bodies[-3:])
    assert sent == [sent[0]] * 5


@pytest.mark.parametrize("name", ["functional", "pregel"])
def test_the_lowest_rungs_show_their_steps_and_obey_the_limit(home, server, name):
    server.otherwise = lambda request: call(*ADD)
    turn = Chat("--max-model-calls", "2").ask(agent=name)
    assert turn.end.outcome == "limit"
    assert [node for node in nodes(turn) if node != "react"] == ["agent", "tools", "agent", "tools", "agent"]


@pytest.mark.parametrize("name", [recipe.name for recipe in RECIPES])
def test_a_recipe_takes_over_a_conversation_and_hands_it_back(chat, server, name):
    server.will(call(*ADD), say("3"))
    chat.ask("Add")
    turn = chat.ask("Hello", agent=name)
    assert [reply.text for reply in turn.transcript] == ["Done."]
    assert set(nodes(turn)) <= {*turn.trail.shape.nodes, *turn.trail.shape.entrypoints}
    chat.ask("Bye")
    assert [message["content"] for message in server.requests[-1]["messages"][-3:]] == ["Hello", "Done.", "Bye"]


def test_a_blocked_message_stays_blocked_under_another_implementation(chat, server):
    assert chat.ask("My password is hunter2", **under("guardrail")).answer == "The guardrail blocked that message."
    assert chat.ask("Hi", agent="pregel").answer == "Done."
    assert "hunter2" not in everything_sent(server)


def test_pii_covers_turns_that_another_implementation_ran_and_adds_nothing_to_the_chat(chat, server):
    server.will(call("pay", {"to": "ada@example.com"}), say("Paid ada@example.com"))
    chat.ask("Pay ada@example.com")
    server.bodies.clear()
    turn = chat.ask("My card is 4111111111111111", **under("pii"))
    assert [reply.text for reply in turn.transcript] == ["Done."]
    assert "ada@" not in everything_sent(server)
    assert "4111" not in everything_sent(server)


def test_a_summary_replaces_the_history_but_is_no_part_of_the_chat(chat, server):
    chat.ask("word " * 200)
    server.will(say("Many words."), say("Yes"))
    turn = chat.ask("Still there?", **under("summarization"), summarize_at=100)
    assert [reply.text for reply in turn.transcript] == ["Yes"]
    assert notes(turn) == [("SummarizationMiddleware.before_model", "summary")]
    chat.ask("And now?")
    assert "Many words." in server.requests[-1]["messages"][1]["content"]
    assert "word word" not in server.bodies[-1].decode()


def test_a_withheld_answer_is_never_the_answer_even_while_it_streams(chat, server):
    server.will(say("It is ", "top secret"))
    feed = chat.start(**under("moderation"))
    assert {feed.turn.answer for _ in feed} == {"", "This answer was withheld by moderation."}


def test_logging_shows_in_the_step_that_it_wraps(chat, server):
    server.will(call(*ADD))
    turn = chat.ask(**under("logging"))
    assert notes(turn) == [("tools", "logging")]
    assert turn.trail.shape.wrappers == (("tools", "logging"),)


def test_retries_are_visible_and_not_multiplied(chat, server):
    server.will(
        refuse(503), refuse(429), calls(("fail", {"error": "TimeoutError"}), ("pay", {"to": "x", "fails": True}))
    )
    turn = chat.ask(**under("retry"))
    shown = " ".join(mark for step in turn.steps.values() for mark in marks(step))
    assert [shown.count(text) for text in ("HTTP 503", "HTTP 429", "fail, attempt")] == [1, 1, 3], shown
    assert turn.answer == "Done."
    assert len(server.requests) == 4
    assert sorted(name for name, _ in chat.runs) == ["fail", "fail", "fail", "pay"]
    assert "private words" not in everything_sent(server)


def test_a_model_that_stays_down_is_asked_three_times(chat, server):
    server.otherwise = lambda request: refuse(503)
    assert chat.ask(**under("retry")).end.outcome == "failed"
    assert len(server.requests) == 3


def test_all_middleware_work_together(chat, server):
    chat.ask("My password is hunter2")
    chat.ask("I am ada@example.com. " + "word " * 400)
    server.bodies.clear()
    server.will(say("Many words."), refuse(503), calls(("pay", {"to": "Bo"}), ADD), say("It is confidential"))
    assert chat.ask("Pay Bo", **under(*MIDDLEWARE), summarize_at=300).pause
    assert chat.runs == []
    turn = chat.answer({"decisions": [approve()]})
    assert turn.answer == "This answer was withheld by moderation."
    assert sorted(name for name, _ in chat.runs) == ["add", "pay"]
    assert "hunter2" not in everything_sent(server)
    assert "ada@" not in everything_sent(server)


def test_the_approve_recipe_waits_through_a_restart(chat, server):
    server.will(call("pay", {"to": "Bo"}))
    assert chat.ask(agent="approve").pause
    assert Chat().answer({"decisions": [approve()]}).answer == "Done."
    assert chat.runs == [["pay", {"to": "Bo"}]]


def test_the_check_recipe_shows_its_refusal_on_each_turn(home, server):
    chat = Chat("--tools", "send_email", "--agent", "check")
    for _ in range(2):
        server.will(call("send_email", {"to": "sam@example.org", "subject": "Hi", "body": "Hi"}), say("No"))
        turn = chat.ask()
    assert nodes(turn) == ["agent", "check", "agent"]
    assert [made.status for made in turn.tool_calls.values()] == ["error"]
    assert not (home / "outbox").exists()


def test_the_route_recipe_goes_inside_its_subgraph(home, server):
    server.will(say("math"), call("calculator", {"expression": "6*7"}), say("42"))
    turn = Chat("--tools", "calculator").ask(agent="route")
    assert nodes(turn) == ["router", "math", "math:model", "math:tools", "math:model"]
    assert [reply.text for reply in turn.transcript] == ["", "42"]


def test_the_grade_recipe_shows_how_many_run(chat):
    assert [len(step.beside) for step in chat.ask(agent="grade").steps.values() if step.node == "grade"] == [4] * 4


def test_the_flaky_recipe_shows_its_attempts(chat):
    fetch, _ = chat.ask(agent="flaky").steps.values()
    assert ["Injected fault" in mark for mark in marks(fetch)] == [True, True]


def test_the_cache_recipe_shows_its_hit(chat):
    turns = [chat.ask(prompt, agent="cache") for prompt in AGENTS["cache"].prompts]
    assert [[step.cached for step in turn.steps.values()] for turn in turns] == [[False, False], [True, False]]


def test_the_window_recipe_forgets_for_good(chat, server):
    for prompt in AGENTS["window"].prompts:
        assert chat.ask(prompt, agent="window").answer == "Done."
    assert "Pixel" not in server.bodies[-1].decode()
