"""Compare on a user's graphs."""

import json

import pytest
from playwright.sync_api import expect

from glassloop.replay.compare import Comparison
from glassloop.replay.verdict import verdict_on
from glassloop.runtime.engine import RunControls
from tests.replay.conftest import LOOK_UP
from tests.support.browser import at_rest, ended, node, press, send, shown
from tests.support.server import say


def compare(project, *changes):
    chat = project.chat()
    comparison = Comparison(chat.runner, "test")
    comparison.start("Go", [chat.setup.model_copy(update=each) for each in changes], RunControls())
    return comparison


def verdict(comparison):
    *_, turns = comparison.follow()
    return comparison.waiting(turns) is None and verdict_on(comparison.sides())


def test_the_second_side_follows_the_first_and_is_given_its_answers(project):
    project.today(ask="Which?", prompt="It is {now}.")
    project.server.will(LOOK_UP)
    before, comparison = project.activity, compare(project, {}, {"context": '{"tone": "unused"}'})
    assert not verdict(comparison)
    comparison.answer(0, {comparison.sides()[0].turn.pause.interrupts[0].id: "That."}, "", RunControls())
    found = verdict(comparison)
    assert found.text == "The same 2 requests, 1 tool call, route and output." and found.ignored
    assert project.activity == (before[0] + 2, [*before[1], "look_up"])


def test_another_context_stops_at_its_first_difference_and_can_go_on_live(project):
    project.server.will(LOOK_UP, say("Sorry."), LOOK_UP, say("Tough."))
    before, comparison = project.activity, compare(project, {}, {"context": '{"tone": "rude"}'})
    found = verdict(comparison)
    assert (found.difference.first, found.difference.second) == ("kind", "rude")
    assert found.titles == ("shop", "shop, another context")
    comparison.go_live(1, comparison.sides()[1].turn.setup, RunControls())
    assert verdict(comparison).kind == "different" and comparison.sides()[1].turn.answer == "Tough."
    assert project.activity == (before[0] + 4, [*before[1], "look_up"])


@pytest.mark.slow
def test_the_command_compares_two_graphs_whatever_their_nodes_are_named(shop, glassloop):
    (shop / "two.py").write_text(
        "from shop import *\nready = create_agent(model)\n"
        "answer = lambda state: {'messages': model.invoke(state['messages'])}\n"
        "by_hand = StateGraph(MessagesState).add_node('answer', answer).add_edge(START, 'answer').compile()\n"
    )
    (shop / "langgraph.json").write_text(
        json.dumps({"graphs": {name: f"two.py:{name}" for name in ("ready", "by_hand")}})
    )
    status, out, _ = glassloop("compare", "Hi", "--graph", ".", "--graph-name", "ready", "--graph-name", "by_hand")
    assert (status, out) == (0, "The same 1 request and output.\n")
    status, _, errors = glassloop("compare", "Hi", "--graph", ".")
    assert status == 2 and "Give --graph-name or --context twice." in errors


def test_a_chat_is_checked_after_a_save(shop, serve, page, server):
    server.will(LOOK_UP, say("It is late."))
    page.goto(serve("--graph", ".").url)
    send(page, "Where is order 7?")
    ended(page)
    press(page, "This chat")
    press(page, "Check this chat")
    shown(page, "This chat still goes the same way, in 1 turn.")
    press(page, "Back to the chat")
    ended(page)

    (shop / "shop.py").write_text((shop / "shop.py").read_text().replace("in a shop", "in a bakery"))
    press(page, "Check this chat")
    shown(page, "Turn 1: Request 1, from the node agent, differs in the system prompt.")
    expect(page.locator("del, ins")).to_have_text(["shop", "bakery"])
    node(page, "tools", "done", diagram=0)
    assert (len(server.bodies), (shop / "ran.txt").read_text()) == (2, "look_up\n")


def test_the_page_compares_two_contexts_and_asks_the_graphs_question(shop, serve, page):
    (shop / "today.json").write_text('{"ask": "Which order?"}')
    page.goto(serve("--graph", ".").url + "compare")
    page.get_by_label("Second side").fill('{"tone": "rude"}')
    page.get_by_label("Question").fill("Where is it?")
    at_rest(page)
    press(page, "Compare")
    shown(page, "Which order?")
    page.get_by_label("Answer").fill("The red one.")
    press(page, "Answer")
    expect(page.locator("del, ins")).to_have_text(["kind", "rude"])
    page.reload()
    expect(page.locator("del, ins")).to_have_text(["kind", "rude"])
