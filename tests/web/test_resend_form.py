"""A request is edited in the inspector and sent again, and the conversation stays as it was."""

import re

from playwright.sync_api import expect

from tests.support.browser import choose, ended, node, press, send, shown
from tests.support.server import say


def open_resend(page):
    send(page, "Name a colour")
    ended(page)
    node(page, "agent", "done").click()
    choose(page, "Resend")
    expect(request := page.get_by_label("Edit the request")).to_have_value(re.compile("Name a colour"))
    return request


def test_the_two_replies_stand_side_by_side_and_the_chat_is_untouched(site, page):
    site.model.will(say("Red."), say("Pear."))
    request = open_resend(page)
    original = request.input_value()
    assert original.count("\n") < 20 and request.bounding_box()["height"] > 300
    request.fill(original[:-5])
    page.get_by_role("button", name="Send", exact=True).click()
    shown(page, "The request is not JSON")
    request.fill(original.replace("a colour", "a fruit"))
    page.get_by_label("Send it to").fill("openai:other")
    page.get_by_role("button", name="Send", exact=True).dblclick()
    left, right = shown(page, "Red.").bounding_box(), shown(page, "Pear.").bounding_box()
    assert left["x"] + left["width"] <= right["x"]
    press(page, "Back to the chat")
    shown(page, "Name a colour")
    expect(page.get_by_text("Pear.")).to_have_count(0)
    asked = [(request["model"], request["messages"][-1]["content"]) for request in site.model.requests]
    assert asked == [("scripted", "Name a colour"), ("other", "Name a fruit")]


def test_the_bodys_model_is_used_and_a_reply_can_be_replaced_or_stopped(site, page, silence):
    site.model.will(say("Red."), say("Slow one", silence), say("Slow two", silence))
    request = open_resend(page)
    original, button = request.input_value(), page.get_by_role("button", name="Send", exact=True)
    for model, said in (("first", "Slow one"), ("second", "Slow two")):
        request.fill(original.replace('"scripted"', f'"{model}"'))
        button.click()
        shown(page, said)
    press(page, "Stop")
    shown(page, "You stopped it.")
    page.get_by_label("Send it to").fill("openai:third")
    page.keyboard.press("Enter")
    shown(page, "The request names the model second, and the field under it openai:third.")
    assert [request["model"] for request in site.model.requests] == ["scripted", "first", "second"]


def test_a_visitor_keeps_to_the_servers_model_and_quota(serve, page, server):
    page.goto(serve("--trusted-network", "--max-turns-per-minute", "1").url)
    open_resend(page)
    expect(page.get_by_label("Send it to")).to_be_disabled()
    page.get_by_role("button", name="Send", exact=True).click()
    shown(page, "limit here of 1 turn a minute")
    assert len(server.bodies) == 1
