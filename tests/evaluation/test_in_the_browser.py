from playwright.sync_api import expect

from tests.support.browser import at_rest, choose, ended, node, press, send, shown
from tests.support.server import call, say

CASES = "input,expected,tools\nAdd,It is 5,add\n<b>Hi</b>,Hi,none\n"


def test_a_failed_case_opens_in_the_chat_and_is_forked(cases, evaluate, serve, page, server, chat):
    app = serve()
    page.goto(app.url)
    shown(page, "Watch an agent think")
    expect(page.get_by_role("link", name="Evaluations")).to_have_count(0)

    assert evaluate(cases(CASES)).status == 0
    server.will(call("add", {"a": 2, "b": 2}))
    assert evaluate(cases(CASES), "--concurrency=1").status == 1
    page.reload()
    page.get_by_role("link", name="Evaluations").click()
    shown(page, "1 of 2 cases passed")
    shown(page, "1 worse")
    expect(page.locator(".gl-case")).to_have_text(["Add", "<b>Hi</b>"])
    choose(page, "Changed")
    expect(page.locator(".gl-case")).to_have_text(["Add"])
    shown(page, 'The answer does not contain "It is 5".')

    page.locator(".gl-case").click()
    node(page, "tools", "done").click()
    choose(page, "Fork")
    page.get_by_label("Result of").fill("5")
    server.will(say("Now it is 5."))
    press(page, "Fork and run")
    shown(page, "Now it is 5.")
    assert [conversation.title for conversation in chat.store.newest(9)] == ["Fork of Add"]

    page.get_by_role("link", name="Evaluations").click()
    shown(page, "1 of 2 cases passed")
    at_rest(page)
    press(page, "Delete")
    press(page, "Delete this run")
    shown(page, "2 of 2 cases passed")
    assert len(chat.store.database.read("SELECT id FROM conversations")) == 3  # the other run's cases, and the fork


def test_a_turn_is_added_to_cases_once_and_passes_as_it_is(cases, evaluate, serve, page, home):
    page.goto(serve().url)
    send(page, "Add")
    ended(page)
    press(page, "This chat")
    choose(page, "Add to cases")
    press(page, "Add the row")
    shown(page, "Added.")
    press(page, "Add the row")
    shown(page, "The file has that row already.")
    assert (home / "cases.csv").read_text("utf-8-sig") == "input,expected,tools\nAdd,It is 5.,add\n"
    assert evaluate("cases.csv").status == 0
