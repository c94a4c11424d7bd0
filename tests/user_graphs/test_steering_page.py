"""The cards that steer a user's graph, in Chromium."""

import pytest
from playwright.sync_api import expect

from glassloop.log.repair_history import UNKNOWN
from tests.support.browser import choose, ended, node, press, send, shown
from tests.support.server import call, say
from tests.user_graphs.test_forms import GRAPHS


@pytest.fixture
def open_page(serve, page, project, model):
    return lambda graph: page.goto(serve("--graph", str(project), "--graph-name", graph).url)


def run_with(page, item):
    page.get_by_label("item").fill(item)
    page.get_by_role("button", name="Run").first.click()


def answer(page, text, card=0):
    page.get_by_label("Your answer").nth(card).fill(text)
    page.get_by_role("button", name="Answer", exact=True).nth(card).click()


def test_each_question_has_a_card_and_a_wrong_answer_can_be_given_again(open_page, page):
    open_page("order")
    run_with(page, "hat")
    shown(page, "ask_count asks")
    answer(page, "")
    shown(page, "The answer is empty")
    answer(page, "red")
    shown(page, "answered", exact=True)
    page.reload()
    expect(page.get_by_label("Your answer").first).to_have_value("red")
    answer(page, "two", card=1)
    press(page, "Retry")
    expect(page.get_by_label("Your answer")).to_have_count(1)
    answer(page, "2")
    ended(page, 2)
    for words in ("Which colour?", "red", "How many?", '"count": 2'):
        expect(page.locator(".st-key-transcript")).to_contain_text(words)


def test_a_channel_is_edited_inside_a_subgraph(open_page, page):
    open_page("basket")
    node(page, "checkout:bill").click()
    choose(page, "Breakpoint")
    press(page, "Back to the chat")
    run_with(page, "tea")
    choose(page, "Edit before it runs")
    page.get_by_label("price").fill('{"cents": 5}')
    page.get_by_label("Or an update").fill('{"extra": ["box"]}')
    press(page, "Continue")
    shown(page, "The state has no channel 'extra'")
    page.get_by_label("Or an update").fill('{"extras": ["box"]}')
    press(page, "Continue")
    shown(page, "5 with bag, box")


def test_an_edited_message_keeps_the_other_inputs(serve, page, home):
    (home / "mine.py").write_text(GRAPHS)
    page.goto(serve("--graph", "mine.py:desk").url)
    press(page, "Inputs")
    page.get_by_label("language").fill("Welsh")
    press(page, "Apply")
    shown(page, "Inputs (1 set)")
    page.keyboard.press("Escape")
    send(page, "Hello")
    ended(page)
    press(page, "Edit message")
    expect(page.get_by_label("Your message")).to_have_value("Hello")
    page.get_by_label("Your message").fill("Bye")
    page.get_by_role("button", name="Send", exact=True).click()
    shown(page, "Bye in [Welsh]")


def test_an_open_call_is_closed_and_a_message_is_edited(open_page, page, model):
    model.will(call("price", {"item": "bug"}), say("No idea."), call("price", {"item": "tea"}), say("It is 5."))
    open_page("chat")
    send(page, "A bug?")
    press(page, 'Close it as "outcome unknown"')
    shown(page, "No idea.")
    assert model.told() == [UNKNOWN]

    press(page, "Edit message")
    page.get_by_label("Your message").fill("Tea?")
    page.get_by_role("button", name="Send", exact=True).click()
    shown(page, "Run price again?")
    press(page, "Run it")
    shown(page, "It is 5.")
    ended(page)
    press(page, "Regenerate")
    shown(page, "3 / 3")
    shown(page, "Done.")
    assert model.told() == ["tea: 5"]
