"""The chat page in windows of other sizes, and the small things that make it comfortable."""

from threading import Event

from playwright.sync_api import expect

from tests.support.browser import at_rest, choose, ended, node, press, send, shown
from tests.support.chat import until
from tests.support.server import call, say


def test_the_busy_notice_goes_when_the_other_turn_ends_and_the_message_stays(site, page):
    site.model.will(say("Working", finish := Event()))
    send(page, "First")
    shown(page, "Working")
    send(page, "Second")
    notice = shown(page, "busy with another turn")
    finish.set()
    expect(notice).to_have_count(0)
    expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("Second")


def test_the_parts_stay_clear_of_each_other_as_the_window_narrows(site, page):
    send(page, "Find me on a phone")
    ended(page)
    left, right = page.locator(".st-key-left"), page.locator(".st-key-right")
    page.set_viewport_size({"width": 820, "height": 900})
    until(lambda: right.bounding_box()["y"] >= left.bounding_box()["y"] + left.bounding_box()["height"])

    page.get_by_test_id("stSidebar").hover()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
    opener = page.get_by_test_id("stExpandSidebarButton")
    opener.hover()  # waits for the sidebar to stop sliding
    switch = page.get_by_test_id("stButtonGroup").first
    assert switch.bounding_box()["x"] >= opener.bounding_box()["x"] + opener.bounding_box()["width"]

    page.set_viewport_size({"width": 390, "height": 720})
    until(lambda: page.locator(".st-key-transcript").locator("..").bounding_box()["height"] > 420)
    assert min(opener.bounding_box()[side] for side in ("width", "height")) >= 44
    assert switch.bounding_box()["x"] >= opener.bounding_box()["x"] + opener.bounding_box()["width"]
    opener.click()
    page.locator(".gl-chat", has_text="Find me on a phone").click()
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    opener.click()
    press(page, "New chat")
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")


def test_an_open_inspector_follows_the_scrubber(site, page):
    site.model.will(call("add", {"a": 1, "b": 2}), say("Three"))
    send(page, "Add")
    ended(page)
    page.locator(".gl-step").first.click()
    title = page.locator(".st-key-inspector h2")
    expect(title).to_have_text("agent")
    at_rest(page)
    choose(page, "Scrub")
    node(page, "tools", "idle")
    expect(title).to_have_text("agent")
    page.get_by_role("slider").press("ArrowRight")
    node(page, "tools", "active")
    expect(title).to_have_text("tools")


def test_an_answer_and_its_code_block_can_be_copied(site, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    answer = 'Try **"this"** & <that>:\n\n```python\nx = 1 < 2\n```'
    site.model.will(say(answer))
    send(page, "Code")
    ended(page)
    for place, copied in [(".gl-footer", answer), (".gl-copyable", "x = 1 < 2\n")]:
        button = page.locator(f".st-key-transcript {place} [data-copy]")
        button.click()
        expect(button).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == copied
