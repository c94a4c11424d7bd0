"""What is shown with an answer: its maths, its cost, its export, and the input of a step that did not finish."""

import re

from playwright.sync_api import expect

from tests.support.browser import choose, ended, node, press, send, shown
from tests.support.server import call, say


def test_maths_is_drawn_with_nothing_from_another_origin_and_arithmetic_stays(site, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    site.model.will(say(r"2*3*4 costs $5 and $6, so \(x^2\) is", "\n$$\n\\frac{a}{b}\n$$"))
    send(page, "Sums")
    ended(page)
    shown(page, "2*3*4 costs $5 and $6")
    above, below = (page.locator("mfrac mi", has_text=name).bounding_box() for name in "ab")
    assert above["y"] + above["height"] <= below["y"]
    expect(page.locator("math")).to_have_count(2)
    assert not [url for url in requested if url.startswith("http") and not url.startswith(site.app.url)]


def test_a_known_model_has_a_cost_for_each_call_turn_and_chat(serve, page):
    page.goto(serve("--model", "openai:gpt-4o").url)
    send(page, "Hello")
    ended(page)
    cost = re.compile(r"est\. (under )?\$0\.0")
    expect(page.locator('[data-action="turn"]')).to_contain_text(cost)
    press(page, "This chat")
    expect(page.get_by_text("1 turn · tokens")).to_contain_text(cost)
    page.keyboard.press("Escape")
    node(page, "agent", "done").click()
    choose(page, "Reply")
    expect(page.locator(".gl-tag", has_text=cost)).to_have_count(1)


def test_an_unknown_model_has_no_cost_and_the_chat_is_exported_as_markdown(site, page):
    site.model.will(say("It is **so**."))
    send(page, "Is it?")
    ended(page)
    press(page, "This chat")
    shown(page, "1 turn · tokens")
    expect(page.get_by_text("est. ")).to_have_count(0)
    with page.expect_download() as download:
        press(page, "Export as Markdown")
    assert "> Is it?\n\n**Agent**\n\nIt is **so**.\n\n<details>" in download.value.path().read_text()


def test_a_failed_step_shows_the_users_own_line_and_its_input(site, page):
    site.model.will(call("fail", {"error": "KeyError"}))
    send(page, "Break something")
    node(page, "tools", "failed").click()
    inspector = page.locator(".st-key-inspector")
    expect(inspector.get_by_text(re.compile(r"In fail, line \d+ of .*probes.py"))).to_be_visible()
    expect(inspector.locator(".gl-message", has_text="HumanMessage")).to_contain_text("Break something")


def test_a_held_step_shows_its_input(site, page):
    node(page, "tools").click()
    choose(page, "Breakpoint")
    site.model.will(call("pay", {"to": "sam"}))
    send(page, "Pay Sam")
    node(page, "tools", "paused").click()
    expect(page.locator(".st-key-inspector .gl-message", has_text="AIMessage")).to_contain_text('pay({"to"')
    press(page, "Stop")
