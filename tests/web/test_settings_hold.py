"""No setting goes back to its default without a word."""

import re

from playwright.sync_api import expect

from tests.support.browser import at_rest, choose, ended, node, press, send, shown
from tests.support.chat import runs_in
from tests.support.server import call, say

PAUSE = "HumanInTheLoopMiddleware.after_model"


def turn_approval_on(page):
    choose(page, "Middleware")
    press(page, "Switch to create_agent")
    node(page, "model")
    choose(page, "approval")
    node(page, PAUSE)


def asks_before_paying(page, model):
    model.will(call("pay", {"to": "sam"}))
    send(page, "Pay Sam")
    shown(page, "Run pay?")
    return model.requests[-1]


def test_approval_prompt_and_tools_survive_a_reload_and_a_restart(serve, page, server, home):
    app = serve()
    page.goto(app.url)
    turn_approval_on(page)
    choose(page, "Model")
    expect(prompt := page.get_by_label("System prompt")).to_have_value(re.compile("helpful"))
    prompt.fill("Talk like a pirate.")
    prompt.press("Control+Enter")
    page.get_by_test_id("stExpander").get_by_text("Tools", exact=True).click()
    page.locator(".st-key-tool-add label").click()
    press(page, "New chat")
    at_rest(page)

    for restart in (False, True):
        page.goto("about:blank")
        if restart:
            app.kill()
            app.start()
        page.goto(app.url)
        node(page, PAUSE)
        request = asks_before_paying(page, server)
        assert request["messages"][0]["content"] == "Talk like a pirate."
        assert "add" not in [tool["function"]["name"] for tool in request["tools"]]
    assert runs_in(home) == []


def test_an_older_chats_settings_come_back_for_it_alone_and_approval_stays_on(site, page):
    send(page, "An older chat")
    ended(page)
    press(page, "New chat")
    shown(page, "Watch an agent think")
    turn_approval_on(page)
    choose(page, "logging")
    choose(page, "Model")
    page.get_by_label("System prompt").fill("Talk like a pirate.")
    press(page, "An older chat")
    shown(page, "This chat last ran with From scratch, logging off, another system prompt.")
    press(page, "Use the chat's settings")
    node(page, "agent")
    expect(page.get_by_text("This chat last ran")).to_have_count(0)
    assert "helpful" in asks_before_paying(page, site.model)["messages"][0]["content"]
    assert site.runs == []

    press(page, "New chat")
    node(page, PAUSE)
    expect(page.get_by_label("System prompt")).to_have_value("Talk like a pirate.")


def test_a_tab_that_was_already_open_asks_too(site, page):
    other = page.context.new_page()
    other.goto(site.app.url)
    turn_approval_on(other)
    shown(page, "Approval is on")
    asks_before_paying(page, site.model)
    assert site.runs == []


def test_breakpoints_and_pace_survive_a_reload(site, page):
    node(page, "tools").click()
    choose(page, "Breakpoint")
    press(page, "Full speed")
    choose(page, "Slow motion")
    page.get_by_role("button", name="Slow motion").wait_for()
    at_rest(page)
    page.reload()
    page.get_by_role("button", name="Slow motion").wait_for()
    site.model.will(call("pay", {"to": "sam"}))
    send(page, "Pay Sam")
    node(page, "tools", "paused")
    assert site.runs == []
    press(page, "Stop")


def test_compares_second_model_survives_a_reload(site, page):
    page.goto(site.app.url + "compare")
    page.get_by_role("textbox", name="Model").fill("openai:other")
    page.get_by_role("textbox", name="Model").press("Enter")
    shown(page, "create_agent, openai:other")
    page.reload()
    shown(page, "create_agent, openai:other")
    site.model.will(say("One."), say("One."))
    page.get_by_label("Question").fill("Hello")
    press(page, "Compare")
    shown(page, "Request 1 differs")
    assert sorted(request["model"] for request in site.model.requests) == ["other", "scripted"]


def test_a_field_that_the_browser_draws_late_keeps_its_value(site, page):
    delayed = []
    page.route("**/TextArea.*.js", lambda route: delayed.append(route))
    page.goto(site.app.url + "compare")
    choose(page, "Pregel")  # a rerun, before the field exists
    node(page, "agent", diagram=2)
    assert delayed
    for route in delayed:
        route.continue_()
    expect(page.get_by_label("System prompt")).to_have_value(re.compile("helpful"))


def test_approval_from_a_flag_holds_on_compare(serve, page, server, home):
    server.will(call("pay", {"to": "sam"}))
    page.goto(serve("--agent", "create_agent", "--middleware", "approval").url + "compare")
    page.get_by_label("Question").fill("Pay Sam")
    press(page, "Compare")
    shown(page, "asks before it runs this")
    assert runs_in(home) == []
    press(page, "Approve")
    shown(page, "The same 2 requests")
    assert runs_in(home) == [["pay", {"to": "sam"}]]


def test_a_lesson_applies_to_its_chat_alone_and_leaves_approval_on(site, page):
    choose(page, "Middleware")
    choose(page, "approval")
    shown(page, "Approval is on")
    page.goto(site.app.url + "learn?lesson=pii")
    press(page, "Try it in the chat")
    ended(page)
    page.reload()
    shown(page, "In this chat only: pii on")
    send(page, "Again, ada@example.com")
    ended(page, 2)
    assert "ada@example.com" not in str(site.model.requests)

    press(page, "New chat")
    node(page, "agent")
    shown(page, "Approval is on")
    site.model.will(call("pay", {"to": "sam"}))
    send(page, "Pay sam@example.com")
    shown(page, "Run pay?")
    assert site.model.requests[-1]["messages"][-1]["content"] == "Pay sam@example.com"
