"""Editing a message and regenerating an answer, and the clicks that must count only once."""

from itertools import pairwise

from playwright.sync_api import expect

from tests.support.browser import at_rest, choose, ended, press, send, shown
from tests.support.server import call, say


def edit(page, text, number=0):
    page.get_by_role("button", name="Edit message").nth(number).click()
    page.get_by_label("Your message").fill(text)
    page.get_by_role("button", name="Send", exact=True).dblclick()


def test_an_edited_message_is_a_version_and_the_arrows_lead_back(site, page):
    site.model.will(say("Paris."), say("Yes."), say("Rome."))
    send(page, "France?")
    ended(page)
    send(page, "Sure?")
    ended(page, 2)
    edit(page, "Italy?")
    chat = page.locator(".st-key-transcript")
    expect(chat).to_contain_text("Rome.")
    expect(chat).to_contain_text("2 / 2")
    expect(chat).not_to_contain_text("Sure?")
    assert [[m["content"] for m in request["messages"][1:]] for request in site.model.requests[2:]] == [["Italy?"]]

    page.reload()
    row = [page.get_by_label("Previous version"), shown(page, "2 / 2"), page.get_by_label("Next version")]
    boxes = [each.bounding_box() for each in (*row, page.locator(".gl-question"))]
    assert all(a["x"] + a["width"] <= b["x"] + 1 and abs(a["y"] - b["y"]) < 20 for a, b in pairwise(boxes))
    press(page, "Previous version")
    expect(chat).to_contain_text("Yes.")
    expect(page.get_by_role("button", name="Previous version")).to_be_disabled()
    expect(page.locator(".gl-chat[aria-current]")).to_have_text("Italy?")
    press(page, "This chat")
    shown(page, "I want to delete this chat, with all its 2 versions")


def test_an_empty_edit_is_refused_and_can_be_cancelled(site, page):
    send(page, "Hello")
    ended(page)
    edit(page, " ")
    shown(page, "The message is empty")
    press(page, "Cancel")
    shown(page, "Done.")
    assert len(site.model.bodies) == 1


def test_regenerate_and_edit_never_pay_again_unasked(site, page):
    site.model.will(call("pay", {"to": "Bo"}), say("Paid."), say("It is paid."), call("pay", {"to": "Cy"}))
    send(page, "Pay Bo")
    ended(page)
    page.get_by_role("button", name="Regenerate").dblclick()
    shown(page, "It is paid.")
    shown(page, "2 / 2")
    ended(page)
    edit(page, "Pay Cy")
    shown(page, "Run pay again?")
    assert site.runs == [["pay", {"to": "Bo"}]]
    press(page, "Run it")
    shown(page, "paid Cy")


def test_the_second_half_of_a_double_click_does_not_answer_the_next_card(site, page):
    press(page, "Full speed")
    choose(page, "Step by step")
    site.model.will(call("add", {"a": 1, "b": 2}))
    send(page, "Add")
    press(page, "Next step")
    shown(page, "Paused before tools")
    at_rest(page)
    page.get_by_role("button", name="Next step").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.locator(".gl-step").first.click()  # a later click has been dealt with
    shown(page, "Back to the chat")
    press(page, "Stop")
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    assert site.runs == []


def test_a_double_click_takes_one_step_and_makes_one_fork(site, page):
    press(page, "Full speed")
    choose(page, "Step by step")
    site.model.will(call("add", {"a": 1, "b": 2}, id="sum"))
    send(page, "Add")
    page.get_by_role("button", name="Next step").dblclick()
    shown(page, "Paused before tools")
    at_rest(page)
    assert site.runs == []
    press(page, "Run to the end")
    ended(page)

    page.locator(".gl-step").nth(1).click()
    choose(page, "Fork")
    page.get_by_label("Result of").fill("4")
    page.get_by_role("button", name="Fork and run").dblclick()
    shown(page, "Paused before tools")  # the fork keeps the pace
    press(page, "Run to the end")
    shown(page, "result edited")
    ended(page)
    assert (len(site.model.bodies), site.model.told(), len(site.runs)) == (3, ["4"], 1)
